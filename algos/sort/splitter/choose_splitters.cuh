// The first kernel of a level: a block for each segment finds the segment's place and size, bookmarks its
// tiles, and sorts a random sample of its keys to choose its splitters.
#pragma once

#include "core/counting.cuh"
#include "primitives/splitters.cuh"
#include "sort/splitter/levels.cuh"

namespace sortlab {
namespace {

// With so many samples for each bucket, a bucket's size has a standard deviation of an eighth.
constexpr u32 OVERSAMPLING = 64;

// Finds a segment's place and size. Each thread keeps a consecutive share of its runs.
struct OwnRuns {
  Column column;
  u32 first_tile, end_tile, before;

  template <int WARPS>
  DEVICE Segment measure(u32 (&warp_totals)[2][WARPS]) {
    const u32 each = ceil_div(column.tiles, WARPS * WARP);
    first_tile = minimum(threadIdx.x * each, column.tiles);
    end_tile = minimum(first_tile + each, column.tiles);
    u32 starts = 0, ends = 0;
    for (u32 tile = first_tile; tile < end_tile; ++tile) {
      starts += column.start(tile);
      ends += column.end(tile);
    }
    const Sums<u32> sizes = wide_block_sums(ends - starts, warp_totals[0]);
    before = sizes.before;
    return {column.first_item + wide_block_sums(starts, warp_totals[1]).total, sizes.total};
  }

  // Writes the bookmarks that fall into these runs, and calls take(i, from) for the samples that do.
  template <class Take>
  DEVICE void walk(RandomSample sample, u32 tile_items, Bookmark *bookmarks, Take take) const {
    u32 position = before, marked = ceil_div(before, tile_items), next = sample.first_from(before);
    for (u32 tile = first_tile; tile < end_tile; ++tile) {
      const u32 start = column.start(tile), end = position + column.end(tile) - start;
      for (; marked * tile_items < end; ++marked)
        bookmarks[marked] = {tile, position};
      for (; next < sample.size && sample.place(next) < end; ++next)
        take(next, column.first_item + tile * column.tile_items + start + sample.place(next) - position);
      position = end;
    }
  }
};

template <class Sorter, class Order = typename Sorter::Order>
__global__ void __launch_bounds__(Sorter::THREADS, 2)
    choose_splitters(Level parent, Level level, const typename Order::Key *keys, u32 n, Order order, u32 seed,
                     sortlab_tally *tally) {
  Counter count(tally);
  SHARED(u32[2][Sorter::THREADS / WARP], warp_totals);
  Sorter &sorter = dynamic_shared<Sorter>();
  let_next_kernel_start();
  wait_for_previous_kernel();

  // Find the segment.
  const u32 index = blockIdx.x;
  Segment segment = {index * n, n};
  OwnRuns runs = {};
  if (parent.segments) {
    const u32 parent_index = index / parent.fan_out;
    runs.column = parent.column(parent_index, parent.segments[parent_index], index % parent.fan_out);
    segment = runs.measure(warp_totals);
    segment.parent_tiles = runs.column.tiles;
  }
  const u32 buckets =
      level.bucket_items ? minimum(ceil_div(segment.size, level.bucket_items), level.fan_out) : level.fan_out;
  segment.buckets = u16(buckets);

  if (segment.size > 0) {
    // Load the sample, in the order of its positions.
    const u32 each = minimum(Sorter::CAPACITY / buckets, OVERSAMPLING);
    const RandomSample sample(each * buckets, segment.size, seed + index * Sorter::CAPACITY);
    const auto take = [&](u32 i, u32 from) { copy_item_async(sorter.stage.keys + i, keys + from); };
    if (parent.segments)
      runs.walk(sample, level.tile_items, level.bookmarks + level.first_tile(index, segment), take);
    for (u32 i = threadIdx.x; !parent.segments && i < sample.size; i += Sorter::THREADS)
      take(i, segment.start + sample.place(i));
    wait_for_async_copies();
    __syncthreads();

    // Sort it, and keep evenly spaced keys with their positions. If few samples equal a splitter, it does no
    // harm that all equal keys go to its right.
    sorter.sort(order, int(sample.size), count);
    bool is_tied = false;
    if (const u32 place = threadIdx.x * each; threadIdx.x > 0 && threadIdx.x < buckets) {
      const u64 at = u64(index) * level.fan_out + threadIdx.x;
      const auto rank = order.rank(sorter.stage.key_at(int(place)));
      static_cast<typename Order::Rank *>(level.splitter_ranks)[at] = rank;
      level.splitter_positions[at] = sample.place(sorter.stage.order[place]);
      is_tied = !count(order.less(order.rank(sorter.stage.key_at(int(place - each / 8))), rank));
    }
    segment.has_ties = __syncthreads_or(is_tied);
  }
  if (threadIdx.x == 0) {
    level.segments[index] = segment;
    if (parent.segments)
      level.bookmarks[level.first_tile(index, segment) + level.tiles(segment)] = {segment.parent_tiles - 1};
  }
}

} // namespace
} // namespace sortlab
