// The host's side of a sample sort with any block sort: how many levels and buckets, their scratch, and the
// launches.
#pragma once

#include "block/merge_sort.cuh"
#include "device/splitters/choose_splitters.cuh"
#include "device/splitters/group_tiles.cuh"
#include "device/splitters/sort_buckets.cuh"

namespace sortlab {
namespace {

constexpr int64_t SHORTEST_SPLIT_ROW = 4097;

// These let the suite reach, with small arrays, what only huge or unlucky ones would.
enum { DEEP_CONFIG = 1, OVERFLOW_CONFIG };
constexpr sortlab_config SPLITTER_CONFIGS[] = {{"deep", 0, 0}, {"overflow", 0, 0}, {}};

template <class Sorter>
struct SplitterPlan {
  using Order = typename Sorter::Order;
  using Key = typename Order::Key;
  static constexpr int MOST_LEVELS = 3;
  static constexpr i64 MOST_ITEMS = i64(3) << 30; // places have 32 bits, with room to spare
  static constexpr u32 CAPACITY = Sorter::CAPACITY, TINY_CAPACITY = minimum(2048U, CAPACITY / 2),
                       TINY_BATCH = 2;
  static constexpr u32 BUCKET_ITEMS = CAPACITY * 58 / 100;
  // The last level needs enough samples for each bucket, and room for segments that are larger than planned.
  static constexpr u32 MOST_LAST_FAN_OUT = CAPACITY > 8192 ? 190 : 150;
  // A bucket's size has a relative standard deviation of 1 / sqrt(samples). The levels before the last may be
  // rough if it has room to make up for them. One block sorts a segment's sample, so a single level is
  // narrow.
  static constexpr u32 FINE_SAMPLES = 64, ROUGH_SAMPLES = 16, ROOMY_FAN_OUT = 100;

  int level_count = 0;
  Level levels[MOST_LEVELS] = {};
  i64 finishers; // blocks
  Key *keys = nullptr;
  void *values = nullptr;
  int carried_bytes; // of a value between the levels
  size_t bytes;

  static bool fits_shared_memory() {
    return maximum(sizeof(Grouper<Order>), sizeof(Finisher<Sorter>)) <= shared_memory_limit();
  }

  static bool supports(const Problem &p) {
    // A tile keeps places and values in the room of its keys, which takes keys of 4 bytes or more.
    return sortlab_key_width(&p) == sizeof(Key) && sizeof(Key) >= 4 && p.value != SORTLAB_VALUE_RECORD &&
           p.n >= SHORTEST_SPLIT_ROW && sortlab_items(&p) <= MOST_ITEMS && p.config <= OVERFLOW_CONFIG &&
           fits_shared_memory();
  }

  static size_t scratch_bytes(const Problem &p) { return supports(p) ? SplitterPlan(p, nullptr).bytes : 0; }

  // The least fan-out that gives so many buckets in so many levels.
  static u32 root(i64 buckets, int levels) {
    u32 fan_out = 1;
    while (i64(fan_out) * (levels > 1 ? fan_out : 1) * (levels > 2 ? fan_out : 1) < buckets)
      ++fan_out;
    return fan_out;
  }

  // Tiles are as large as they can be, unless that leaves the GPU idle. A segment gets tiles of equal size,
  // and no more than fit a RunTable.
  static u32 tile_items(const Problem &p, i64 segment_items) {
    using Tile = Grouper<Order>;
    constexpr i64 STEP = Tile::GROUP * Tile::THREADS, USUAL_RUNS = 200, USUAL_RESIDENT_BLOCKS = 264;
    const i64 to_fill = maximum(sortlab_items(&p) / USUAL_RESIDENT_BLOCKS, segment_items / USUAL_RUNS);
    const i64 most = minimum(round_up(maximum(to_fill, 1), STEP), Tile::CAPACITY);
    return u32(minimum(round_up(ceil_div(segment_items, ceil_div(segment_items, most)), STEP), most));
  }

  SplitterPlan(const Problem &p, void *scratch)
      : carried_bytes(p.value == SORTLAB_VALUE_U64    ? 8
                      : p.value == SORTLAB_VALUE_NONE ? 0
                                                      : 4) {
    const i64 items = sortlab_items(&p);
    const u32 bucket_items = p.config == DEEP_CONFIG ? u32(minimum(p.n / 8, BUCKET_ITEMS)) : BUCKET_ITEMS;
    i64 buckets = ceil_div(p.n, bucket_items);
    if (p.config == DEEP_CONFIG)
      level_count = MOST_LEVELS;
    else if (p.n > CAPACITY)
      level_count = buckets <= ROOMY_FAN_OUT ? 1 : buckets <= MOST_LAST_FAN_OUT * MOST_FAN_OUT ? 2 : 3;

    ScratchCutter cutter = {scratch};
    i64 segments = finishers = p.rows, segment_items = p.n;
    for (int index = 0; index < level_count; ++index) {
      Level &level = levels[index];
      const int left = level_count - index;
      u32 fan_out = root(buckets, left);
      // Widen the level before the last by a quarter, so that the last needs smaller samples. Then round up
      // to a power of two, since a search tree of that depth costs no more.
      if (left == 2 && p.config != DEEP_CONFIG)
        fan_out = minimum(1U << log2_ceil(fan_out + fan_out / 4), MOST_FAN_OUT);
      buckets = ceil_div(buckets, fan_out);
      level.segment_count = u32(segments);
      level.tile_items = tile_items(p, segment_items);
      level.batch = p.config == 0 ? MOST_BATCHED_RUNS : TINY_BATCH;
      level.fan_out = fan_out;
      level.samples_a_bucket =
          left > 1 && root(buckets, left - 1) <= ROOMY_FAN_OUT ? ROUGH_SAMPLES : FINE_SAMPLES;
      level.rounds = u32(ceil_div(segment_items, level.tile_items));
      level.rounds += index > 0 ? level.rounds / 3 : 0; // segments vary, and most get a block for each tile
      if (left == 1) {
        level.fan_out = index > 0 ? minimum(5 * fan_out / 2, MOST_FAN_OUT) : fan_out;
        level.bucket_items = bucket_items;
        finishers = items / bucket_items + segments;
        level.bucket_columns = cutter.take<Column>(finishers);
      }
      const i64 tiles = items / level.tile_items + 2 * segments;
      level.take_tables<Key>(tiles, cutter);
      level.bookmarks = cutter.take<Bookmark>(index > 0 ? tiles : 0);
      segments *= fan_out;
      segment_items = ceil_div(segment_items, fan_out);
    }
    if (level_count > 0) {
      keys = cutter.take<Key>(items);
      values = cutter.take<char>(items * carried_bytes);
    }
    bytes = cutter.used;
  }
};

template <class Sorter>
sortlab_result sort_by_splitters(const Problem &p, const Buffers &b, typename Sorter::Order order,
                                 Stream stream, Gate gate = {}) {
  using Order = typename Sorter::Order;
  constexpr const char *PATHS[] = {"one_block", "one_level", "two_levels", "three_levels"};
  using Key = typename Order::Key;
  constexpr int THREADS = Sorter::THREADS;
  const SplitterPlan<Sorter> plan(p, b.scratch);
  Move<Key> rest = Move<Key>::of(p, b);

  // The levels write to the scratch and the outputs in turn, and the last of them to the scratch.
  Level parent = {};
  for (int index = 0; index < plan.level_count; ++index) {
    const Level &level = plan.levels[index];
    const bool to_scratch = (plan.level_count - index) % 2 == 1;
    const Move<Key> move =
        to_scratch ? rest.as_far_as(plan.keys, plan.values) : rest.as_far_as(rest.keys_out, rest.values_out);
    launch(choose_splitters<Sorter>, {level.segment_count, THREADS, sizeof(Sorter), index > 0 || gate.flag},
           stream, gate, parent, level, move.keys_in, u32(p.n), order, p.seed, b.tally);
    launch(group_tiles<Order>,
           {i64(level.segment_count) * level.rounds, THREADS, sizeof(Grouper<Order>), true}, stream, gate,
           level, index > 0 ? parent.fan_out : 1, move, order, b.tally);
    rest = rest.after(move);
    parent = level;
  }

  launch(sort_buckets<Sorter>,
         {plan.finishers, THREADS, sizeof(Finisher<Sorter>), plan.level_count > 0 || gate.flag}, stream, gate,
         parent.bucket_columns, rest, order, u32(p.n),
         p.config == OVERFLOW_CONFIG ? plan.TINY_CAPACITY : plan.CAPACITY, b.tally);
  return took(PATHS[plan.level_count]);
}

// The block sort that makes this a sort by comparisons alone.
template <class Order>
using BucketMergeSort = BlockMergeSort<Shape<512, items_for<typename Order::Key>(15)>, Order>;

} // namespace
} // namespace sortlab
