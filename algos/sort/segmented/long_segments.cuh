// Long segments are cut into tiles, and get a one-pass LSD radix sort, all at once. Only the device knows how
// many tiles there are, so each kernel has a fixed number of blocks, which work through a table of tiles.
//
// Cost: one read of the keys, then one read and one write of keys and values for each 8 bits in which the
// keys of some long segment differ.
#pragma once

#include "device/radix/one_pass.cuh"
#include "primitives/ranges.cuh"
#include "sort/segmented/class_turn.cuh"

namespace sortlab {
namespace {

struct LongTile {
  ItemRange segment;
  u32 histogram, index; // the segment's number among the long ones, and the tile's in the segment
};

// Zeroed before each call.
struct LongCounters {
  u64 listed;         // segments in the high half, and tiles in the low
  u32 varying;        // a bit for each digit that differs within a segment
  u32 has_bad_offset; // then segments may overlap, and no list is usable
  u32 tickets[sizeof(u128)];
};

struct LongSegments {
  LongCounters *counters;
  LongTile *tiles;
  u64 *histograms;  // [segment][pass][digit]
  Offsets statuses; // [tile][digit]
  void *keys, *values;
  u64 *spill; // null, since the outputs also hold other segments
  i64 above, most_segments, most_tiles;
  int tile_items, passes;

  DEVICE u32 tile_count() const { return u32(counters->listed) * (counters->has_bad_offset == 0); }

  // By a whole warp: for each lane's segment that is long, lists its tiles and clears its histograms.
  DEVICE void add(ItemRange range) const {
    const u32 own_tiles = range.length > above ? u32(ceil_div(range.length, tile_items)) : 0;
    const u64 own_start = own_tiles > 0 ? atomicAdd(&counters->listed, u64(1) << 32 | own_tiles) : 0;
    // Only segments that overlap, through bad offsets, can run out of room.
    const bool has_room =
        i64(own_start >> 32) < most_segments && i64(u32(own_start)) + own_tiles <= most_tiles;
    for (u32 lanes = __ballot_sync(ALL_LANES, own_tiles > 0 && has_room); lanes != 0; lanes &= lanes - 1) {
      const auto of_lane = [&](auto own) { return __shfl_sync(ALL_LANES, own, __ffs(lanes) - 1); };
      const ItemRange segment = {of_lane(range.begin), of_lane(range.length)};
      const u64 start = of_lane(own_start), histogram = start >> 32;
      for (u32 index = lane_index(), count = of_lane(own_tiles); index < count; index += WARP)
        tiles[u32(start) + index] = {segment, u32(histogram), index};
      auto *chunks = reinterpret_cast<Chunk *>(histograms + histogram * passes * RADIX);
      for (int i = lane_index(); i < passes * RADIX / 2; i += WARP)
        chunks[i] = {};
    }
  }
};

// Each block takes neighbouring tiles, and adds its counts to a segment's histograms when it leaves the
// segment.
template <class Order>
__global__ void __launch_bounds__(COUNT_THREADS)
    count_long_digits(RadixPass<Order> first, LongSegments list, ClassTurn turn) {
  using Key = typename Order::Key;
  SHARED(u32[sizeof(Key) * RADIX], counts);
  turn.begin();
  const u32 begin = u32(u64(list.tile_count()) * blockIdx.x / gridDim.x);
  const u32 end = u32(u64(list.tile_count()) * (blockIdx.x + 1) / gridDim.x);

  for (u32 tile = begin; tile < end;) {
    const LongTile own = list.tiles[tile];
    const i64 start = i64(own.index) * list.tile_items;
    const i64 most = minimum(i64(end - tile), MOST_COUNTED_AT_ONCE / list.tile_items) * list.tile_items;
    const int items = int(minimum(own.segment.length - start, most)),
              tiles = ceil_div(items, list.tile_items);

    // Clear the look-back statuses of these tiles, and count their digits.
    for (int i = thread_index(); i < tiles * RADIX; i += COUNT_THREADS)
      list.statuses.set(i64(tile) * RADIX + i, 0);
    const Key *keys = first.keys_in + own.segment.begin;
    DigitHistograms<COUNT_THREADS>{counts, first.bit, list.passes, 1}.add(
        first.order, keys + start, items, keys[0], [](auto) { return true; },
        list.histograms + i64(own.histogram) * list.passes * RADIX, &list.counters->varying);
    tile += tiles;
  }
  turn.end();
}

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    scatter_long_digit(PassBuffers<typename Tile::Order> buffers, int bit, int pass, LongSegments list) {
  follow_previous_kernel();

  // Skip the pass if no segment's keys differ in its digit. If they differ in none, the first pass copies
  // them.
  const u32 wanted = maximum(list.counters->varying, 1U), tiles = list.tile_count();
  if ((wanted >> pass & 1) == 0 || blockIdx.x >= tiles)
    return;
  const int left = __popc(wanted >> pass), done = __popc(wanted) - left;

  for_drawn_tiles(&list.counters->tickets[pass], tiles, [&](u32 tile) {
    const LongTile own = list.tiles[tile];
    scatter_tile<Tile>(
        buffers.pick(bit, done, left), TileOfRow{own.segment.begin, own.segment.length, own.index},
        list.histograms + (i64(own.histogram) * list.passes + pass) * RADIX, list.statuses, done, tile);
  });
}

// For the segments of more than `above` items. An empty bit range still gets one pass, which copies. With
// more passes, the caller must set `keys` and `values`.
inline LongSegments plan_long_segments(const Problem &p, i64 above, ScratchCutter &cutter) {
  const i64 most_segments = minimum(p.n / (above + 1), p.segments);
  LongSegments list = {};
  list.above = above;
  list.most_segments = most_segments;
  list.passes = maximum(radix_passes(p), 1);
  list.tile_items = with_radix_tile(p, [](auto tile, auto) { return decltype(tile)::type::TILE; });
  list.statuses = Offsets::for_problem(p);
  if (most_segments == 0)
    return list;
  list.most_tiles = p.n / list.tile_items + most_segments;
  list.tiles = cutter.take<LongTile>(list.most_tiles);
  list.histograms = cutter.take<u64>(most_segments * list.passes * RADIX);
  list.statuses.memory = cutter.take<char>(list.statuses.bytes(list.most_tiles * RADIX));
  return list;
}

inline void sort_long_segments(const Problem &p, const Buffers &b, const LongSegments &list, ClassTurn turn,
                               Stream stream) {
  with_radix_tile(p, [&](auto tile, auto order) {
    using Tile = typename decltype(tile)::type;
    const auto blocks = [&](int per_sm) { return minimum(list.most_tiles, i64(per_sm) * multiprocessors()); };
    auto buffers = plan_buffers<Tile>(p, b, list, order);
    const int first_bit = buffers.ways[0][0].bit = radix_passes(p) > 0 ? first_sorted_bit(p) : 0;
    launch(count_long_digits<decltype(order)>,
           {blocks(COUNT_BLOCKS_PER_SM), COUNT_THREADS, 0, turn.next_may_overlap()}, stream,
           buffers.ways[0][0], list, turn);
    for (int pass = 0; pass < list.passes; ++pass)
      launch(scatter_long_digit<Tile>, {blocks(Tile::BLOCKS_PER_SM), Tile::THREADS, sizeof(Tile), true},
             stream, buffers, first_bit + pass * RADIX_BITS, pass, list);
  });
}

} // namespace
} // namespace sortlab
