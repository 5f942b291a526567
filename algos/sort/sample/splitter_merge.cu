// splitter_sort as a pure comparison sort: a block sorts each sample and each bucket by merging. Keys meet
// only the comparator, so it also serves the table comparator and users' keys. A merge sort would pass over
// the data once for each doubling of its runs; this passes over it two to four times.
//
// Cost: the reads, writes and bound of splitter_sort, and about log2(n) + 8 comparisons a key.
#include "core/input/table_keys.cuh"
#include "device/prefer_l1.cuh"
#include "device/splitters/plan.cuh"

namespace sortlab {
namespace {

template <class Order>
using Plan = SplitterPlan<BucketMergeSort<Order>>;

constexpr int64_t EDGES[] = {SHORTEST_SPLIT_ROW, Plan<TableOrder>::CAPACITY, 0};

bool supports(const Problem *p) {
  return with_table_or_order<u32, u64>(*p, {},
                                       [&](auto order) { return Plan<decltype(order)>::supports(*p); });
}

size_t scratch_bytes(const Problem *p) {
  return with_table_or_order<u32, u64>(*p, {},
                                       [&](auto order) { return Plan<decltype(order)>::scratch_bytes(*p); });
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  check_table_keys(p, b, stream);
  return with_table_or_order<u32, u64>(p, b, [&](auto order) {
    // A bucket's entries of the table then stay in L1, where two blocks would evict each other's.
    if constexpr (std::is_same_v<decltype(order), TableOrder>)
      prefer_l1(sort_buckets<BucketMergeSort<TableOrder>>);
    return sort_by_splitters<BucketMergeSort<decltype(order)>>(p, b, order, stream);
  });
}

} // namespace

SORTLAB_VARIANT(sort, splitter_merge) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "splitter_merge",
    .summary =
        "a stable sample sort by comparisons alone: random splitters, then a merge sort of each bucket",
    .serves =
        "rows above 4096 with up to 3 * 2^30 keys of 32 or 64 bits in all, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT |
                SORTLAB_ANY_KEY,
    .configs = SPLITTER_CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
