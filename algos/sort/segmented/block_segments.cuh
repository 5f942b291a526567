// Segments that fill much of a block's shared memory get a block each, which sorts them by interpolation.
//
// Cost: one read and one write, and that of block/interpolation_sort.cuh.
#pragma once

#include "block/interpolation_sort.cuh"
#include "device/splitters/move.cuh"
#include "sort/segmented/class_turn.cuh"
#include "sort/segmented/medium_segments.cuh"

namespace sortlab {
namespace {

// Below this, too many of the block's threads would be idle.
constexpr int BLOCK_SEGMENTS_ABOVE = 2048;

// Not inlined, or its addresses would be computed ahead of the loop below, and spill.
template <class Order>
__device__ __attribute__((noinline)) void sort_in_block(const Move<typename Order::Key> &whole,
                                                        const Order &order, ListedSegment segment) {
  auto &sorter = dynamic_shared<LargeInterpolationSort<Order>>();
  const auto for_each_item = [&](auto visit) {
    for (int slot = thread_index(); slot < segment.length(); slot += sorter.THREADS)
      visit(slot, slot);
  };
  for_each_item([keys = whole.keys_in + segment.begin(), &sorter](int slot, int) {
    copy_item_async(sorter.tile.keys + slot, keys + slot);
  });
  wait_for_async_copies();
  __syncthreads();

  Counter uncounted(nullptr);
  sorter.sort(Order(order), segment.length(), uncounted);

  const auto move = whole.from_item(segment.begin());
  if (move.bytes_in == 4)
    for_each_item([&](int slot, int) {
      copy_item_async(sorter.tile.spare + slot, static_cast<const u32 *>(move.values_in) + slot);
    });
  move.write(sorter.tile, segment.length(), 0, 0, for_each_item);
}

template <class Order>
__global__ void __launch_bounds__(LargeInterpolationSort<Order>::THREADS, 2)
    sort_in_blocks(const __grid_constant__ Move<typename Order::Key> move,
                   const __grid_constant__ Order order, const ListedSegment *list, const u32 *count,
                   ClassTurn turn) {
  const u32 listed = turn.begin() ? *count : 0;
  NO_UNROLL
  for (u32 i = blockIdx.x; i < listed; i += gridDim.x) {
    const ListedSegment segment = list[i];
    if (threadIdx.x == 0 && move.bytes_in > 0)
      prefetch(move.from_item(segment.begin()).values_in, segment.length() * move.bytes_in);
    sort_in_block(move, order, segment);
    __syncthreads();
  }
  turn.end();
}

// The longest segment that a block can take, or 0 for none.
template <class Key>
int longest_for_block(const Problem &p) {
  if constexpr (sizeof(Key) <= 8) {
    using Sorter = LargeInterpolationSort<Order<Key, Kind::EITHER>>;
    if (sortlab_key_bytes(p.key) == sizeof(Key) && p.value != SORTLAB_VALUE_RECORD &&
        sizeof(Sorter) <= shared_memory_limit())
      return Sorter::CAPACITY;
  }
  return 0;
}

// A few blocks for each place on the GPU, so that those with short segments make way early.
template <class Order>
void launch_block_segments(const Problem &p, const Buffers &b, Order order, const ListedSegment *list,
                           const u32 *count, ClassTurn &turn, Stream stream) {
  using Key = typename Order::Key;
  constexpr i64 BLOCKS_PER_SM = 4;
  const i64 blocks =
      minimum(BLOCKS_PER_SM * multiprocessors(), minimum(p.n / (BLOCK_SEGMENTS_ABOVE + 1), p.segments));
  if constexpr (sizeof(Key) <= 8)
    if (blocks > 0)
      launch(sort_in_blocks<Order>,
             {blocks, LargeInterpolationSort<Order>::THREADS, sizeof(LargeInterpolationSort<Order>),
              turn.next_may_overlap()},
             stream, Move<Key>::of(p, b), order, list, count, turn);
}

} // namespace
} // namespace sortlab
