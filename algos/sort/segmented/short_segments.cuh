// A warp sorts 32 segments of up to 16 items. Each lane sorts one in registers, by a network on words of rank
// and position. The lanes then list their items' moves without gaps, and share them out, so that the writes
// are coalesced.
//
// Cost: on any keys, a lane's network has 5, 19 or 63 comparisons, by the warp's longest segment.
#pragma once

#include "primitives/networks.cuh"
#include "primitives/ranges.cuh"
#include "primitives/wide_collectives.cuh"
#include "primitives/words.cuh"

namespace sortlab {

constexpr int LONGEST_SHORT_SEGMENT = 16;

template <class Order>
struct ShortSegments {
  using Key = typename Order::Key;
  using Word = ComparedWord<typename Order::Rank>;

  // One item goes from one position of a lane's segment to another.
  struct ItemMove {
    u16 bits;

    DEVICE static ItemMove of(int lane, u32 from, int to) {
      return {u16((lane * LONGEST_SHORT_SEGMENT + to) * LONGEST_SHORT_SEGMENT + from)};
    }
    DEVICE int lane() const { return bits / (LONGEST_SHORT_SEGMENT * LONGEST_SHORT_SEGMENT); }
    DEVICE int from() const { return bits % LONGEST_SHORT_SEGMENT; }
    DEVICE int to() const { return bits / LONGEST_SHORT_SEGMENT % LONGEST_SHORT_SEGMENT; }
  };

  i64 begins[WARP];
  ItemMove moves[WARP * LONGEST_SHORT_SEGMENT];

  template <int LONGEST>
  DEVICE static void list_moves(const RangeJob<Order> &job, i64 begin, int length, ItemMove *own_moves) {
    Key keys[LONGEST] = {};
    job.with_stored_keys([&](const auto *keys_in, auto *) {
      UNROLL
      for (int i = 0; i < LONGEST; ++i)
        if (i < length)
          keys[i] = (keys_in + begin)[i];
    });
    Word words[LONGEST];
    job.order.settled([&](auto order) {
      UNROLL
      for (int i = 0; i < LONGEST; ++i)
        words[i] = Word::of(i < length ? order.rank(keys[i]) : ~typename Order::Rank(0), i);
    });
    batcher_network<LONGEST>([&](int i, int j) { put_in_order(words[i], words[j]); });
    UNROLL
    for (int i = 0; i < LONGEST; ++i)
      if (i < length)
        own_moves[i] = ItemMove::of(lane_index(), words[i].position(), i);
  }

  // Calls write(to, read(begin, from)) for each move, with a few reads in flight.
  template <class Read, class Write>
  DEVICE void for_each_move(int count, Read read, Write write) const {
    constexpr int IN_FLIGHT = 3;
    NO_UNROLL
    for (int first = lane_index(); first < count; first += IN_FLIGHT * WARP) {
      decltype(read(0, 0)) items[IN_FLIGHT];
      i64 places[IN_FLIGHT];
      UNROLL
      for (int i = 0; i < IN_FLIGHT; ++i) {
        const ItemMove move = moves[minimum(first + i * WARP, count - 1)];
        items[i] = read(begins[move.lane()], move.from());
        places[i] = begins[move.lane()] + move.to();
      }
      UNROLL
      for (int i = 0; i < IN_FLIGHT; ++i)
        if (first + i * WARP < count)
          write(places[i], items[i]);
    }
  }

  // The keys come from L1, and the values from L2. Stored 4-byte values are common enough to get a fast path.
  DEVICE void move_items(const RangeJob<Order> &job, int count) const {
    if (job.values.stored && job.values.bytes == 4 && !job.keys_are_narrow()) {
      struct Pair {
        Key key;
        u32 value;
      };
      return for_each_move(
          count,
          [&](i64 begin, int from) {
            return Pair{static_cast<const Key *>(job.keys_in)[begin + from],
                        static_cast<const u32 *>(job.values.stored)[begin + from]};
          },
          [&](i64 to, Pair pair) {
            static_cast<Key *>(job.keys_out)[to] = pair.key;
            static_cast<u32 *>(job.values_out)[to] = pair.value;
          });
    }
    NO_UNROLL
    for (int slot = lane_index(); slot < count; slot += WARP) {
      const ItemMove move = moves[slot];
      job.store(begins[move.lane()], move.to(), move.from(), job.load(begins[move.lane()] + move.from()));
    }
  }

  // Starts the first and the last item of a segment on their way to L2.
  DEVICE static void prefetch_ends(const void *items, int bytes, ItemRange range) {
    if (items && range.length > 0) {
      prefetch_line(static_cast<const char *>(items) + range.begin * bytes);
      prefetch_line(static_cast<const char *>(items) + (range.begin + range.length) * bytes - 1);
    }
  }

  // Each lane brings one segment, which may be empty.
  DEVICE void sort(const RangeJob<Order> &job, i64 begin, int length) {
    const int end_slot = warp_inclusive_sum(length), longest = int(warp_most(u32(length)));
    begins[lane_index()] = begin;
    if (ItemMove *own_moves = moves + end_slot - length; longest <= 4)
      list_moves<4>(job, begin, length, own_moves);
    else if (longest <= 8)
      list_moves<8>(job, begin, length, own_moves);
    else
      list_moves<LONGEST_SHORT_SEGMENT>(job, begin, length, own_moves);
    const int count = __shfl_sync(ALL_LANES, end_slot, WARP - 1);
    __syncwarp();
    move_items(job, count);
    __syncwarp();
  }
};

} // namespace sortlab
