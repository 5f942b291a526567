// The fastest of our stable sorts for the problem, by thresholds measured on an H100.
//
// Cost: that of the sort that `path` names.
#include "common/variant.cuh"

SORTLAB_USES(sort, bitonic_packed);
SORTLAB_USES(sort, bitonic_prefix);
SORTLAB_USES(sort, merge_sort_skip);
SORTLAB_USES(sort, radix_one_pass);
SORTLAB_USES(sort, rank_sort);

namespace {

constexpr int64_t PACKED_UP_TO = 16;
constexpr int64_t EDGES[] = {PACKED_UP_TO, 4096, 0};

// Counting pays while all its blocks run at once and none runs for long.
bool is_latency_bound(const Problem &p) {
  const i64 blocks = p.rows * ceil_div(p.n, 32);
  return blocks <= 512 && blocks * p.n <= 1 << 19;
}

// A merge round costs about two thirds of a radix pass, and the tile sort about two rounds.
bool merging_is_cheaper(const Problem &p) {
  const int bits = p.has_bit_range ? p.end_bit - p.begin_bit : 8 * sortlab_key_bytes(p.key);
  return 2 * (2 + log2_ceil(ceil_div(p.n, 4352))) < 3 * ceil_div(bits, 8);
}

const sortlab_variant &choose(const Problem &p) {
  const struct {
    bool wanted;
    const sortlab_variant &variant;
  } preferences[] = {{is_latency_bound(p), rank_sort},
                     {p.n <= PACKED_UP_TO, bitonic_packed},
                     {true, bitonic_prefix},
                     {merging_is_cheaper(p), merge_sort_skip},
                     {true, radix_one_pass}};
  for (const auto &preference : preferences)
    if (preference.wanted && preference.variant.supports(&p))
      return preference.variant;
  return merge_sort_skip;
}

bool supports(const Problem *p) { return p->config == 0 && choose(*p).supports(p); }

size_t scratch_bytes(const Problem *p) { return choose(*p).scratch_bytes(p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return delegate(choose(p), p, b, stream);
}

} // namespace

SORTLAB_VARIANT(sort, auto) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "auto",
    .summary = "the fastest of our stable sorts for the case",
    .serves = "every sort",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<supports, scratch_bytes, enqueue>,
};
