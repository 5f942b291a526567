// The first kernel of a level: a block for each segment finds the segment's place and size, bookmarks its
// tiles, and sorts a random sample of its keys to choose its splitters.
#pragma once

#include "core/counting.cuh"
#include "device/splitters/levels.cuh"
#include "primitives/splitters.cuh"
#include "primitives/staging.cuh"

namespace sortlab {
namespace {

// Finds a segment's place and size. Each thread keeps a consecutive share of its runs.
struct OwnRuns {
  Column column;
  u32 first_tile, end_tile, before;

  template <int WARPS>
  DEVICE void measure(Segment &segment, u32 (&warp_totals)[2][WARPS]) {
    const u32 each = ceil_div(column.tiles, WARPS * WARP);
    first_tile = minimum(threadIdx.x * each, column.tiles);
    end_tile = minimum(first_tile + each, column.tiles);
    u32 starts = 0, ends = 0;
    for (u32 tile = first_tile; tile < end_tile; ++tile) {
      starts += column.start(tile);
      ends += column.end(tile);
    }
    const Sums<u32> sizes = block_sums(ends - starts, warp_totals[0]);
    before = sizes.before;
    segment.start = column.first_item + block_sums(starts, warp_totals[1]).total;
    segment.size = sizes.total;
  }

  // Writes the bookmarks that fall into these runs, and calls take(i, from) for the samples that do.
  template <class Take>
  DEVICE void walk(RandomSample sample, u32 tile_items, Bookmark *bookmarks, Take take) const {
    u32 position = before, marked = ceil_div(before, tile_items), next = sample.first_from(before);
    u32 place = sample.place(next);
    for (u32 tile = first_tile; tile < end_tile; ++tile) {
      const u32 start = column.start(tile), end = position + column.end(tile) - start;
      for (; marked * tile_items < end; ++marked)
        bookmarks[marked] = {tile, position};
      for (; next < sample.size && place < end; place = sample.place(++next))
        take(next, column.first_item + tile * column.tile_items + start + place - position);
      position = end;
    }
  }
};

// Tiles and buckets are numbered without a scan, from where their segment starts. Each earlier segment adds
// two to a tile's number, for its partial tile and its last bookmark, and one to a bucket's, for its last
// bucket.
DEVICE void lay_out(const Level &level, u32 index, Segment &segment) {
  segment.first_tile = segment.start / level.tile_items + 2 * index;
  segment.tiles = ceil_div(segment.size, level.tile_items);
  segment.tiles_a_round = ceil_div(u64(segment.tiles) << Segment::FRACTION_BITS, level.rounds);
  segment.buckets = level.fan_out;
  if (level.bucket_columns) {
    segment.buckets = minimum(ceil_div(segment.size, level.bucket_items), level.fan_out);
    const u32 before = segment.start / level.bucket_items;
    for (u32 i = threadIdx.x; before + i <= (segment.start + segment.size) / level.bucket_items;
         i += blockDim.x)
      level.bucket_columns[index + before + i] = i < segment.buckets ? level.column(segment, i) : Column{};
  }
  if (threadIdx.x == 0) {
    level.segments[index] = segment;
    if (segment.column.starts)
      level.bookmarks[segment.first_tile + segment.tiles] = {segment.column.tiles - 1};
  }
}

// Writes the splitters of the segment with this index. `runs` matters only if the segment has a column.
template <class Sorter, class Order = typename Sorter::Order>
DEVICE void choose_from_sample(Sorter &sorter, const Level &level, u32 index, const Segment &segment,
                               const OwnRuns &runs, const typename Order::Key *keys, const Order &order,
                               u32 seed, Counter &count) {
  // Load the sample, in the order of its positions.
  const u32 buckets = segment.buckets, each = minimum(Sorter::CAPACITY / buckets, level.samples_a_bucket);
  const RandomSample sample(each * buckets, segment.size, seed + index * Sorter::CAPACITY);
  const auto take = [&](u32 i, u32 from) { stage_item(sorter.tile.keys + i, keys + from); };
  if (segment.column.starts)
    runs.walk(sample, level.tile_items, level.bookmarks + segment.first_tile, take);
  for (u32 i = threadIdx.x; !segment.column.starts && i < sample.size; i += Sorter::THREADS)
    take(i, segment.start + sample.place(i));
  wait_for_async_copies();
  __syncthreads();

  // Sort it, and keep evenly spaced keys with their positions. If few samples equal a splitter, it does no
  // harm that all equal keys go to its right, which a position of 0 says.
  sorter.sort(order, int(sample.size), count);
  if (const u32 place = threadIdx.x * each; threadIdx.x > 0 && threadIdx.x < buckets) {
    const u64 at = u64(index) * level.fan_out + threadIdx.x;
    const auto rank = order.rank(sorter.tile.key_at(int(place)));
    const bool is_tied = !count(order.less(order.rank(sorter.tile.key_at(int(place - each / 8))), rank));
    static_cast<typename Order::Rank *>(level.splitter_ranks)[at] = rank;
    level.splitter_positions[at] = is_tied ? sample.place(sorter.tile.order[place]) : 0;
  }
}

template <class Sorter, class Order = typename Sorter::Order>
__global__ void __launch_bounds__(Sorter::THREADS, 2)
    choose_splitters(Gate gate, Level parent, Level level, const typename Order::Key *keys, u32 n,
                     Order order, u32 seed, sortlab_tally *tally) {
  SHARED(u32[2][Sorter::THREADS / WARP], warp_totals);
  Sorter &sorter = dynamic_shared<Sorter>();
  Counter count(tally);
  if (!gate.lets_in())
    return;

  // Find the segment.
  const u32 index = blockIdx.x;
  Segment segment = {.start = index * n, .size = n};
  segment.column.first_item = segment.start;
  OwnRuns runs = {};
  if (parent.segments) {
    runs.column = segment.column =
        parent.column(parent.segments[index / parent.fan_out], index % parent.fan_out);
    runs.measure(segment, warp_totals);
  }
  lay_out(level, index, segment);
  if (segment.size > 0)
    choose_from_sample(sorter, level, index, segment, runs, keys, order, seed, count);
}

} // namespace
} // namespace sortlab
