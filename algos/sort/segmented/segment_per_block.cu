// A plain segmented sort, to learn from: a block takes one segment at a time, and merge-sorts its positions
// in global memory. In a round, each item finds its new place by a binary search in the neighbouring run.
//
// Cost: about log2(n)^2 / 2 comparisons an item in a segment of n. A short segment leaves most of its block
// idle, and a long one most of the GPU; segmented_classes mends both.
#include "core/input/table_keys.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/ranges.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 128, BLOCKS_PER_SM = 16;

// Merges neighbouring runs of `run` positions. On a tie the left run goes first, which keeps the sort stable.
template <class Less>
DEVICE void merge_runs(const u32 *from, u32 *to, i64 length, i64 run, Less less) {
  for (i64 i = thread_index(); i < length; i += THREADS) {
    const i64 own_run = i & -run, other_run = minimum(own_run ^ run, length);
    const bool is_left = own_run < other_run;
    const i64 passed = first_where(other_run, minimum(other_run + run, length), [&](i64 other) {
      return is_left ? !less(from[other], from[i]) : less(from[i], from[other]);
    });
    to[minimum(own_run, other_run) + (i - own_run) + (passed - other_run)] = from[i];
  }
}

template <class Order>
__global__ void __launch_bounds__(THREADS) sort_segments(RangeJob<Order> job, u32 *first, u32 *second) {
  Counter count(job.tally);
  for (i64 segment = blockIdx.x; segment < job.ranges.count; segment += gridDim.x) {
    const ItemRange range = job.ranges[segment];
    // Bad offsets can make segments overlap, and a position may then be another segment's.
    const auto inside = [&](u32 position) { return minimum(i64(position), range.length - 1); };
    const auto rank_at = [&](u32 position) {
      return job.order.rank(job.load(range.begin + inside(position)));
    };
    const auto less = [&](u32 a, u32 b) { return count(job.order.less(rank_at(a), rank_at(b))); };

    // Each position starts as a run of its own, and each round doubles the runs.
    u32 *sorted = first + range.begin, *spare = second + range.begin;
    for (i64 i = thread_index(); i < range.length; i += THREADS)
      sorted[i] = u32(i);
    for (i64 run = 1; run < range.length; run *= 2) {
      __syncthreads();
      merge_runs(sorted, spare, range.length, run, less);
      exchange(sorted, spare);
    }

    // Fetch the key and the value of each position.
    if (range.length > 1)
      __syncthreads();
    for (i64 i = thread_index(); i < range.length; i += THREADS)
      job.store(range.begin, i, inside(sorted[i]), job.load(range.begin + inside(sorted[i])));
  }
}

bool supports(const Problem *p) { return sortlab_is_segmented(p) && p->n <= UINT32_MAX; }

size_t scratch_bytes(const Problem *p) { return 2 * sizeof(u32) * p->n; }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  check_table_keys(p, b, stream);
  u32 *positions = static_cast<u32 *>(b.scratch);
  return with_table_or_order<u32, u64, u128>(p, b, [&](auto order) {
    const Grid grid = {minimum(p.segments, i64(BLOCKS_PER_SM) * multiprocessors()), THREADS};
    launch(sort_segments<decltype(order)>, grid, stream, {p, b, order}, positions, positions + p.n);
    return took("block_per_segment");
  });
}

} // namespace

SORTLAB_VARIANT(sort,
                segment_per_block) = make_segmented_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "segment_per_block",
    .summary = "a block merge-sorts each segment in global memory",
    .serves = "segments of fewer than 2^32 items in all, every key and value type, and the table comparator",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT |
                SORTLAB_ANY_KEY,
});

} // namespace sortlab
