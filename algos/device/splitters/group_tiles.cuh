// The second kernel of a level: a block gathers one tile of a segment, finds each key's bucket in a tree of
// the splitters, and writes the tile grouped by bucket, with a table of where each bucket's run starts.
#pragma once

#include "block/rank.cuh"
#include "core/counting.cuh"
#include "device/splitters/run_table.cuh"
#include "primitives/splitters.cuh"
#include "primitives/staging.cuh"

namespace sortlab {
namespace {

template <class Order>
struct Grouper {
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  // The largest that leaves room for two blocks on a Hopper multiprocessor.
  static constexpr int THREADS = 512, ITEMS = sizeof(Key) == 4 ? 20 : items_for<Key>(14),
                       CAPACITY = THREADS * ITEMS, GROUP = sizeof(Key) <= 16 ? 4 : 2;
  using Shares = WarpShares<THREADS, ITEMS, GROUP>;

  BlockTile<Shape<THREADS, ITEMS>, Key> tile;
  BallotRanker<THREADS> ranker;
  RunTable<THREADS> table;
  Rank node_ranks[MOST_FAN_OUT];
  u32 node_positions[MOST_FAN_OUT];

  // Copies of the last splitter fill the tree up. The keys that pass them all belong to the last bucket.
  DEVICE void load_tree(const Level &level, u32 index, u32 buckets, int depth) {
    if (const u32 k = threadIdx.x; k > 0 && k >> depth == 0) {
      const u64 at = u64(index) * level.fan_out + minimum(k, buckets - 1);
      stage_item(&SplitterTree<Rank>{node_ranks, depth}.splitter(k),
                 static_cast<const Rank *>(level.splitter_ranks) + at);
      copy_item_async(&SplitterTree<u32>{node_positions, depth}.splitter(k), level.splitter_positions + at);
    }
  }

  // Once the tree has arrived: whether this thread's node makes the tile compare positions too. If a
  // splitter's position is beyond the tile, only greater keys reach it, so it becomes (rank + 1, position 0).
  DEVICE bool needs_positions(u32 first_position, u32 count, int depth) {
    if (threadIdx.x == 0 || threadIdx.x >> depth != 0)
      return false;
    u32 &position = SplitterTree<u32>{node_positions, depth}.splitter(threadIdx.x);
    if constexpr (HAS_NUMERIC_RANKS<Order>)
      if (Rank &rank = SplitterTree<Rank>{node_ranks, depth}.splitter(threadIdx.x);
          position >= first_position + count && rank != ~Rank(0)) {
        ++rank;
        position = 0;
      }
    return position > first_position;
  }

  // Whether an item comes at or after a splitter, by its key and then by its position.
  DEVICE static bool reaches(const Order &order, Rank rank, u32 position, Rank splitter, u32 its_position) {
    using Pair = std::conditional_t<sizeof(Rank) == 4, u64, u128>;
    if constexpr (HAS_NUMERIC_RANKS<Order>)
      return (Pair(splitter) << 32 | its_position) <= (Pair(rank) << 32 | position);
    const bool is_earlier = position < its_position;
    return order.less(is_earlier ? splitter : rank, is_earlier ? rank : splitter) == is_earlier;
  }

  // A few keys descend the tree together. Padding gets the last leaf, and so follows all of them.
  DEVICE void find_buckets(const Order &order, const Shares &own, u32 first_position, bool has_ties,
                           int depth, Counter &compared, u32 (&buckets)[ITEMS]) const {
    own.for_each_group([&](auto for_group) {
      Rank ranks[GROUP];
      u32 offsets[GROUP]; // of the nodes, in bytes, which saves an instruction on each level
      order.settled([&](auto settled) {
        for_group([&](int i) {
          ranks[i % GROUP] = settled.rank(tile.keys[own.real_slot(i)]);
          offsets[i % GROUP] = sizeof(Rank);
        });
      });
      const auto node = [&](const Rank *nodes, int i) {
        return *reinterpret_cast<const Rank *>(reinterpret_cast<const char *>(nodes) + offsets[i % GROUP]);
      };
      const auto descend = [&](auto goes_right) {
        NO_UNROLL
        for (int level = 0; level < depth; ++level)
          for_group([&](int i) {
            offsets[i % GROUP] = 2 * opaque_one() * offsets[i % GROUP] +
                                 (compared(goes_right(i), !own.is_real(i)) ? sizeof(Rank) : 0);
          });
      };
      if (has_ties)
        descend([&](int i) {
          return reaches(order, ranks[i % GROUP], first_position + own.slot(i), node(node_ranks, i),
                         node_positions[offsets[i % GROUP] / sizeof(Rank)]);
        });
      else
        descend([&](int i) { return !order.less(ranks[i % GROUP], node(node_ranks, i)); });
      for_group([&](int i) {
        buckets[i] = (own.is_real(i) ? offsets[i % GROUP] / u32(sizeof(Rank)) : ~0U) & ((1U << depth) - 1);
      });
    });
  }

  // Fills in tile.order and the tile's row of the table. Ends with a barrier.
  DEVICE void group(const Order &order, u32 buckets, u32 first_position, int count, bool has_ties, int depth,
                    u16 *starts, Counter &compared) {
    const Shares own(count);
    u32 entries[ITEMS]; // the bucket; then above that, how many of its keys the warp has seen before
    find_buckets(order, own, first_position, has_ties, depth, compared, entries);
    ranker.clear();
    own.for_each([&](int i) { entries[i] += ranker.count_off(entries[i], depth) * RADIX; });
    const u32 start = ranker.scan(depth);
    if (threadIdx.x <= buckets)
      starts[threadIdx.x] = u16(threadIdx.x < buckets ? start : count);
    own.for_each(
        [&](int i) { tile.order[ranker.place(entries[i] % RADIX, entries[i] / RADIX)] = u16(own.slot(i)); });
    __syncthreads();
  }

  // Gathers, groups and writes the nth tile of the segment with this index. Ends with a barrier.
  DEVICE void move_tile(const Level &level, u32 index, const Segment &segment, u32 nth, const Move<Key> &move,
                        const Order &order, Counter &compared) {
    const int depth = bit_length(segment.buckets - 1);
    Gather<THREADS> gather = {table, segment.column};
    const u32 number = segment.first_tile + nth, begin = nth * level.tile_items;
    const u32 count = minimum(segment.size - begin, level.tile_items);
    if (gather.column.starts) {
      gather.from = level.bookmarks[number];
      gather.column.tiles = level.bookmarks[number + 1].parent_tile + 1;
    }

    // Load the splitters, the keys and 4-byte values. Wider values only start their way to L2.
    load_tree(level, index, segment.buckets, depth);
    const auto for_each_item = [&](auto visit) { gather.for_each(begin, count, visit); };
    const auto load_with = [&](auto load_value) {
      for_each_item([&](u32 slot, u32 from) {
        stage_item(tile.keys + slot, move.keys_in + from);
        load_value(slot, from);
      });
    };
    if (move.bytes_in == 4)
      load_with([&](u32 slot, u32 from) {
        copy_item_async(tile.spare + slot, static_cast<const u32 *>(move.values_in) + from);
      });
    else if (move.bytes_in == 8)
      load_with([&](u32, u32 from) { prefetch_line(static_cast<const u64 *>(move.values_in) + from); });
    else
      load_with([](u32, u32) {});
    wait_for_async_copies();
    const bool has_ties = __syncthreads_or(needs_positions(begin, count, depth));

    group(order, segment.buckets, begin, int(count), has_ties, depth,
          level.starts + u64(number) * (level.fan_out + 1), compared);
    move.write(tile, int(count), segment.start + begin, begin, for_each_item);
    __syncthreads();
  }
};

// Blocks are ordered so that the buckets of one parent read the same tiles of it at the same time, since
// neighbouring runs share sectors. In each round, a segment gets one block for the next share of its
// tiles.
template <class Order>
__global__ void __launch_bounds__(Grouper<Order>::THREADS, 2)
    group_tiles(Gate gate, Level level, u32 siblings, Move<typename Order::Key> move, Order order,
                sortlab_tally *tally) {
  Counter compared(tally);
  if (!gate.lets_in())
    return;
  const u32 turn = blockIdx.x / siblings, round = turn % level.rounds;
  const u32 index = turn / level.rounds * siblings + blockIdx.x % siblings;
  const Segment segment = level.segments[index];
  NO_UNROLL
  for (u32 nth = segment.tiles_before(round), end = segment.tiles_before(round + 1); nth < end; ++nth)
    dynamic_shared<Grouper<Order>>().move_tile(level, index, segment, nth, move, order, compared);
}

} // namespace
} // namespace sortlab
