// The fastest of our stable sorts for the problem, by the tuned table, or else by thresholds measured on an
// H100.
//
// Cost: that of the sort that `path` names.
#include "core/digits.cuh"
#include "core/order.cuh"
#include "core/tuning.cuh"
#include "device/copy_rows.cuh"

namespace sortlab {

SORTLAB_USES(sort, bitonic_packed);
SORTLAB_USES(sort, bitonic_prefix);
SORTLAB_USES(sort, block_radix);
SORTLAB_USES(sort, by_sample);
SORTLAB_USES(sort, byte_radix);
SORTLAB_USES(sort, counting_rows_16);
SORTLAB_USES(sort, counting_sort);
SORTLAB_USES(sort, counting_sort_16);
SORTLAB_USES(sort, merge_sort_multiway);
SORTLAB_USES(sort, merge_sort_skip);
SORTLAB_USES(sort, radix_in_cache);
SORTLAB_USES(sort, radix_msd);
SORTLAB_USES(sort, radix_msd_stable);
SORTLAB_USES(sort, radix_one_pass);
SORTLAB_USES(sort, rank_sort);
SORTLAB_USES(sort, sample_sort);
SORTLAB_USES(sort, segment_per_block);
SORTLAB_USES(sort, segmented_classes);
SORTLAB_USES(sort, splitter_merge);
SORTLAB_USES(sort, splitter_sort);
SORTLAB_USES(sort, warp_merge_skip);

namespace {

constexpr int64_t PACKED_UP_TO = 16, COUNTING_ABOVE = 1024, LONGEST_SHORT_ROW = 4096, MERGE_TILE = 4352;
constexpr int64_t BYTE_RADIX_ABOVE = 160, HISTOGRAM_FROM = 1 << 19, FEW_PASSES_ABOVE = 1 << 17,
                  CHOOSING_ABOVE = 1 << 21;
constexpr int64_t TABLE_SPLITTERS_FROM = 1 << 19, STABLE_MSD_FROM = 1 << 24;
constexpr int64_t EDGES[] = {PACKED_UP_TO, LONGEST_SHORT_ROW, 2 * MERGE_TILE, 0};

// rank_sort is the fastest while all its blocks are resident at once and none runs for long.
bool is_latency_bound(const Problem &p) {
  constexpr i64 RESIDENT_BLOCKS = 512, MOST_KEYS_READ = 1 << 19;
  const i64 blocks = p.rows * ceil_div(p.n, WARP);
  return blocks <= RESIDENT_BLOCKS && (p.rows == 1 || blocks * p.n <= MOST_KEYS_READ);
}

// A radix sort has many launches and a histogram for each row, so a few merge rounds can beat it. They
// cost far more with values or wide keys, where the tile sort must carry positions.
bool merging_is_cheaper(const Problem &p) {
  if (radix_passes(p) <= 2)
    return false;
  if (sortlab_key_bytes(p.key) == 4)
    return p.n <= 2 * MERGE_TILE;
  return p.value == SORTLAB_VALUE_NONE && !sortlab_key_is_float(p.key) && p.n <= 16 * MERGE_TILE;
}

// A single radix pass in one block beats the largest sorting networks.
bool is_long_row_of_one_digit(const Problem &p) {
  return radix_passes(p) == 1 && p.n > LONGEST_SHORT_ROW / 2;
}

// Below these sizes, skewed keys would lose too much time in radix_msd's kernels before its fallback starts.
// Wide keys come here only on a GPU whose shared memory is too small for splitter_sort.
bool msd_pays(const Problem &p) { return p.n >= (sortlab_key_bytes(p.key) == 8 ? 1 << 20 : 1 << 22); }

// A level and a finish cost about as much as three radix passes, and a second level as much as a fourth. For
// one short array, sample_sort has fewer launches, and without values it also copes better with clusters.
bool splitters_pay(const Problem &p) {
  constexpr i64 ONE_BLOCK = 7680, ONE_LEVEL = 650000, WIDE_PAIRS_ABOVE = 800000, WIDE_KEYS_ABOVE = 5 << 18;
  if (p.rows > 1)
    return radix_passes(p) >= (p.n <= ONE_BLOCK ? 2 : p.n <= ONE_LEVEL ? 4 : 5);
  return radix_passes(p) > 4 && p.n > (p.value == SORTLAB_VALUE_NONE ? WIDE_KEYS_ABOVE : WIDE_PAIRS_ABOVE);
}

// One counting pass beats two radix passes if a row is one tile, or if its keys fill few pages of counters.
// Real bf16 keys do, since they use few of their 256 exponents.
bool one_pass_pays(const Problem &p) {
  constexpr i64 SHORTEST = 1 << 14, ONE_TILE = 1 << 15, FEWEST_ITEMS = 1 << 20;
  return p.value != SORTLAB_VALUE_NONE && p.n >= SHORTEST && sortlab_items(&p) >= FEWEST_ITEMS &&
         (p.n <= ONE_TILE || p.key == SORTLAB_BF16);
}

// Beyond one tile for each multiprocessor, a look-back is faster. With three or four digits, sample_sort is
// faster on short arrays of smooth keys, by about as much as it is slower on skewed ones.
bool cache_pays(const Problem &p) {
  constexpr i64 ONE_TILE_EACH = 1200000;
  const int few_digits = sortlab_key_bytes(p.key) == 8 ? 3 : 2;
  return p.n <= ONE_TILE_EACH && radix_passes(p) <= (p.n > FEW_PASSES_ABOVE ? 4 : few_digits);
}

// The first variant of the list that is wanted and supports the problem.
const sortlab_variant &by_rule(const Problem &p) {
  const struct {
    bool wanted;
    const sortlab_variant &variant;
  } preferences[] = {
      {p.n > COUNTING_ABOVE, counting_sort},
      {p.n > BYTE_RADIX_ABOVE, byte_radix},
      {is_latency_bound(p), rank_sort},
      {p.n <= PACKED_UP_TO, bitonic_packed},
      {is_long_row_of_one_digit(p), block_radix},
      {true, bitonic_prefix},
      {p.n >= HISTOGRAM_FROM, counting_sort_16},
      {one_pass_pays(p), counting_rows_16},
      {p.n > LONGEST_SHORT_ROW && cache_pays(p), radix_in_cache},
      {p.comparator == SORTLAB_COMPARE_TABLE && p.n >= TABLE_SPLITTERS_FROM, splitter_merge},
      {splitters_pay(p) && p.n > CHOOSING_ABOVE, by_sample},
      {splitters_pay(p), splitter_sort},
      {radix_passes(p) > (p.n > FEW_PASSES_ABOVE || sortlab_key_bytes(p.key) == 8 ? 3 : 2), sample_sort},
      {msd_pays(p), radix_msd},
      {p.n >= STABLE_MSD_FROM, radix_msd_stable},
      {merging_is_cheaper(p), merge_sort_skip},
      {true, radix_one_pass},
  };
  for (const auto &preference : preferences)
    if (preference.wanted && Delegate{preference.variant}.supports(p))
      return preference.variant;
  return merge_sort_skip;
}

// A line of the tuned table also applies to sizes below the one measured. It is overruled where that would
// make short rows need scratch, which `auto` promises they do not.
Delegate choose(const Problem &p) {
  if (sortlab_is_segmented(&p))
    return {Delegate{segmented_classes}.supports(p) ? segmented_classes : segment_per_block};
  const sortlab_variant &ruled = by_rule(p);
  const Delegate tuned =
      choose_from(ruled, p,
                  {&bitonic_packed, &bitonic_prefix, &block_radix, &by_sample, &byte_radix, &counting_sort,
                   &merge_sort_multiway, &merge_sort_skip, &radix_in_cache, &radix_msd, &radix_one_pass,
                   &rank_sort, &sample_sort, &splitter_sort, &warp_merge_skip});
  const bool overreaches = &tuned.variant != &ruled && p.n <= LONGEST_SHORT_ROW && tuned.scratch_bytes(p) > 0;
  return overreaches ? Delegate{ruled} : tuned;
}

bool supports(const Problem *p) { return p->config == 0 && choose(*p).supports(*p); }

size_t scratch_bytes(const Problem *p) { return choose(*p).scratch_bytes(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const bool is_copy = p.n == 1 && p.rows > 1 && p.comparator == SORTLAB_COMPARE_KEYS && !is_latency_bound(p);
  return is_copy ? copy_rows(p, b, stream) : choose(p).run(p, b, stream);
}

} // namespace

SORTLAB_VARIANT(sort, auto) = make_segmented_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary = "the fastest of our stable sorts for the case",
    .serves = "every sort, of rows or of segments",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
});

} // namespace sortlab
