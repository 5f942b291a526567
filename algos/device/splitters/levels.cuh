// What the kernels of a sample sort share. A level splits each of its segments into buckets, which are the
// next level's segments; the first level's are the rows. A level never gathers a bucket in memory. It only
// groups each tile of a segment by bucket, so a bucket is one run from each of those tiles, in their order.
#pragma once

#include "core/digits.cuh"
#include "core/variant.cuh"
#include "device/gate.cuh"
#include "device/splitters/move.cuh"

namespace sortlab {
namespace {

constexpr int MOST_FAN_OUT = RADIX, MOST_BATCHED_RUNS = 256;

// Where a tile's items start among the runs of its segment: in which of the parent's tiles, and after how
// many items from the tiles before that.
struct Bookmark {
  u32 parent_tile, before;
};

// The runs of one bucket: run t lies between starts[t * stride] and the next entry, in tile t.
struct Column {
  const u16 *starts;
  u32 stride, tiles, first_item, tile_items;
  u32 batch;   // how many runs are looked up at once
  u32 padding; // named, so that a copy reads no unwritten memory

  DEVICE u32 start(u32 tile) const { return starts[u64(tile) * stride]; }
  DEVICE u32 end(u32 tile) const { return starts[u64(tile) * stride + 1]; }
};

struct Segment {
  static constexpr int FRACTION_BITS = 20;

  Column column;   // where its items are; without `starts`, in a row of the input
  u32 start, size; // of its items, once the level has written them
  u32 first_tile, tiles, buckets, padding;
  u64 tiles_a_round; // with a fraction

  DEVICE u32 tiles_before(u32 round) const { return u32(tiles_a_round * round >> FRACTION_BITS); }
};

struct Level {
  Segment *segments; // null if there is no such level
  void *splitter_ranks;
  u32 *splitter_positions; // both [segment][fan_out], from 1
  Bookmark *bookmarks;     // [tile]
  u16 *starts;             // [tile][fan_out + 1]
  u32 segment_count, fan_out, samples_a_bucket, tile_items, batch;
  u32 rounds; // the blocks that share a segment's tiles

  // Only on the last level, where a segment gets as many buckets as it needs for this mean size.
  u32 bucket_items;
  Column *bucket_columns; // those without tiles stand for no bucket

  // For segment_count, fan_out and so many tiles.
  template <class Key>
  void take_tables(i64 tiles, ScratchCutter &cutter) {
    segments = cutter.take<Segment>(segment_count);
    splitter_ranks = cutter.take<Key>(i64(segment_count) * fan_out);
    splitter_positions = cutter.take<u32>(i64(segment_count) * fan_out);
    starts = cutter.take<u16>(tiles * (fan_out + 1));
  }

  DEVICE Column column(const Segment &segment, u32 bucket) const {
    const u16 *first = starts + u64(segment.first_tile) * (fan_out + 1) + bucket;
    return {first, fan_out + 1, segment.tiles, segment.start, tile_items, batch, 0};
  }
};

} // namespace
} // namespace sortlab
