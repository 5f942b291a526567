// Segments of up to 100 buckets get one level of splitter_sort. Only the device knows how many there are, so
// each of the three kernels has a fixed number of blocks, which work through a list: of the segments, of
// their tiles, and of their buckets.
//
// Cost: two reads and two writes, and on any input the bound of sort/sample/splitter_sort.cu.
#pragma once

#include "block/interpolation_sort.cuh"
#include "device/splitters/plan.cuh"
#include "sort/segmented/class_turn.cuh"
#include "sort/segmented/medium_segments.cuh"

namespace sortlab {
namespace {

// Zeroed before each call.
struct SplitCounters {
  u32 tiles, buckets;
};

struct SplitSegments {
  const ListedSegment *list;
  const u32 *count;
  SplitCounters *counters;
  u32 *segment_of_tile;
  Level level;
};

// Not inlined, or its addresses would be computed ahead of the loop below, and spill.
template <class Order>
__device__ __attribute__((noinline)) void choose_for_segment(const SplitSegments &split, u32 index,
                                                             const typename Order::Key *keys, Order order,
                                                             u32 seed) {
  SHARED(SplitCounters, before);
  auto &sorter = dynamic_shared<LargeInterpolationSort<Order>>();
  const Level &level = split.level;

  // Reserve the segment's tiles and buckets, and list them.
  Segment segment = {.start = u32(split.list[index].begin()), .size = u32(split.list[index].length())};
  segment.column.first_item = segment.start;
  segment.tiles = ceil_div(segment.size, level.tile_items);
  segment.buckets = ceil_div(segment.size, level.bucket_items);
  if (threadIdx.x == 0)
    before = {atomicAdd(&split.counters->tiles, segment.tiles),
              atomicAdd(&split.counters->buckets, segment.buckets)};
  __syncthreads();
  segment.first_tile = before.tiles;
  if (threadIdx.x == 0)
    level.segments[index] = segment;
  if (threadIdx.x < segment.tiles)
    split.segment_of_tile[segment.first_tile + threadIdx.x] = index;
  if (threadIdx.x < segment.buckets)
    level.bucket_columns[before.buckets + threadIdx.x] = level.column(segment, threadIdx.x);

  Counter uncounted(nullptr);
  choose_from_sample(sorter, level, index, segment, {}, keys, order, seed, uncounted);
}

template <class Order>
__global__ void __launch_bounds__(LargeInterpolationSort<Order>::THREADS, 2)
    choose_for_segments(const __grid_constant__ SplitSegments split, const typename Order::Key *keys,
                        Order order, u32 seed, ClassTurn turn) {
  const u32 listed = turn.begin() ? *split.count : 0;
  NO_UNROLL
  for (u32 index = blockIdx.x; index < listed; index += gridDim.x) {
    choose_for_segment(split, index, keys, order, seed);
    __syncthreads();
  }
  turn.end();
}

template <class Order>
__global__ void __launch_bounds__(Grouper<Order>::THREADS, 2)
    group_segments(SplitSegments split, Move<typename Order::Key> move, Order order) {
  follow_previous_kernel();
  Counter uncounted(nullptr);
  NO_UNROLL
  for (u32 tile = blockIdx.x; tile < split.counters->tiles; tile += gridDim.x) {
    const u32 index = split.segment_of_tile[tile];
    Segment segment = split.level.segments[index];
    segment.column.starts = nullptr; // known here, so that the code for later levels drops out
    dynamic_shared<Grouper<Order>>().move_tile(split.level, index, segment, tile - segment.first_tile, move,
                                               order, uncounted);
  }
}

// Not inlined, for the same reason.
template <class Order>
__device__ __attribute__((noinline)) void
finish_bucket(const Column *column, const Move<typename Order::Key> &move, const Order &order) {
  auto &own = dynamic_shared<Finisher<LargeInterpolationSort<Order>>>();
  own.finish(*column, own.measure(*column), move, order, LargeInterpolationSort<Order>::CAPACITY, nullptr);
}

template <class Order>
__global__ void __launch_bounds__(LargeInterpolationSort<Order>::THREADS, 2)
    finish_segments(SplitSegments split, const __grid_constant__ Move<typename Order::Key> move,
                    const __grid_constant__ Order order) {
  follow_previous_kernel();
  NO_UNROLL
  for (u32 bucket = blockIdx.x; bucket < split.counters->buckets; bucket += gridDim.x) {
    finish_bucket(split.level.bucket_columns + bucket, move, order);
    __syncthreads();
  }
}

// This config samples only one key for each bucket, so that some buckets overflow a block and `verify` runs
// the fallback for them.
constexpr sortlab_config SPLIT_CONFIGS[] = {{"overflow", 0, 0}, {}};

// The host's side, for keys of 4 or 8 bytes.
template <class Order>
struct SplitPlan {
  using Key = typename Order::Key;
  using Sorter = LargeInterpolationSort<Order>;
  using Sizes = SplitterPlan<Sorter>;
  static constexpr int LONGEST = Sizes::ROOMY_FAN_OUT * Sizes::BUCKET_ITEMS;

  // Two radix passes would be faster.
  static bool serves(const Problem &p) {
    return p.n > Sorter::CAPACITY && p.n <= Sizes::MOST_ITEMS && radix_passes(p) > 2 &&
           Sizes::fits_shared_memory();
  }

  static void take_scratch(const Problem &p, SplitSegments &split, ScratchCutter &cutter) {
    const i64 segments = minimum(p.n / (Sorter::CAPACITY + 1), p.segments);
    Level &level = split.level;
    level.segment_count = u32(segments);
    level.fan_out = Sizes::ROOMY_FAN_OUT;
    level.samples_a_bucket = p.config == 0 ? Sizes::FINE_SAMPLES : 1;
    level.tile_items = Grouper<Order>::CAPACITY;
    level.batch = p.config == 0 ? MOST_BATCHED_RUNS : Sizes::TINY_BATCH;
    level.bucket_items = Sizes::BUCKET_ITEMS;
    const i64 tiles = p.n / level.tile_items + segments;
    split.segment_of_tile = cutter.take<u32>(tiles);
    level.take_tables<Key>(tiles, cutter);
    level.bucket_columns = cutter.take<Column>(p.n / level.bucket_items + segments);
  }

  // It waits for the survey alone, so the other classes can run beside it.
  static void launch_choice(const Problem &p, const Buffers &b, const SplitSegments &split, Order order,
                            ClassTurn &turn, Stream stream) {
    launch(choose_for_segments<Order>,
           {minimum(i64(2) * multiprocessors(), split.level.segment_count), Sorter::THREADS, sizeof(Sorter),
            turn.next_may_overlap()},
           stream, split, static_cast<const Key *>(b.keys_in), order, p.seed, turn);
  }

  // Between the two kernels, the items lie in `keys` and `values`.
  static void launch_moves(const Problem &p, const Buffers &b, const SplitSegments &split, Order order,
                           void *keys, void *values, Stream stream) {
    const Move<Key> whole = Move<Key>::of(p, b), first = whole.as_far_as(static_cast<Key *>(keys), values);
    const i64 blocks = minimum(i64(2) * multiprocessors(), 2 * ceil_div(p.n, Sizes::BUCKET_ITEMS));
    launch(group_segments<Order>, {blocks, Sorter::THREADS, sizeof(Grouper<Order>), true}, stream, split,
           first, order);
    launch(finish_segments<Order>, {blocks, Sorter::THREADS, sizeof(Finisher<Sorter>), true}, stream, split,
           whole.after(first), order);
  }
};

} // namespace
} // namespace sortlab
