// The fastest of our stable sorts for the problem, by thresholds measured on an H100.
//
// Cost: that of the sort that `path` names.
#include "common/variant.cuh"

SORTLAB_USES(sort, bitonic_packed);
SORTLAB_USES(sort, bitonic_prefix);
SORTLAB_USES(sort, rank_sort);

namespace {

constexpr int64_t PACKED_UP_TO = 16;
constexpr int64_t EDGES[] = {PACKED_UP_TO, 4096, 0};

// Counting pays while all its blocks run at once and none runs for long.
bool is_latency_bound(const Problem &p) {
  const i64 blocks = p.rows * ceil_div(p.n, 32);
  return blocks <= 512 && blocks * p.n <= 1 << 19;
}

const sortlab_variant &choose(const Problem &p) {
  if (is_latency_bound(p) && rank_sort.supports(&p))
    return rank_sort;
  return p.n <= PACKED_UP_TO && bitonic_packed.supports(&p) ? bitonic_packed : bitonic_prefix;
}

bool supports(const Problem *p) { return p->config == 0 && choose(*p).supports(p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) { return delegate(choose(p), p, b, stream); }

} // namespace

SORTLAB_VARIANT(sort, auto) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "auto",
    .summary = "the fastest of our stable sorts for the case",
    .serves = "rows of up to 4096, every key and value type",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue>,
};
