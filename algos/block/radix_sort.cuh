// A block's least-significant-digit radix sort, which skips the bits that all of its keys share.
//
// Cost: one pass of about 8 accesses to shared memory a key for each 8 bits in which the keys differ.
#pragma once

#include "block/rank.cuh"
#include "block/tile.cuh"

namespace sortlab {

template <class Shape, class Order>
struct BlockRadixSort : BlockSort<Shape, Order> {
  using Rank = typename Order::Rank;
  using Tile = BlockTile<Shape, typename Order::Key>;
  static constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS, WARPS = THREADS / WARP;
  using Shares = WarpShares<THREADS, ITEMS, ITEMS % 3 == 0 ? 3 : 2>;

  Rank differences[WARPS];

  // Keeps the keys in their slots' order, and returns the bits in which they differ. Padding repeats the last
  // key. Ends with a barrier.
  DEVICE static Rank start_in_slot_order(Tile &tile, const Order &order, int count, Rank (&of_warps)[WARPS]) {
    const Rank first = order.rank(tile.keys[0]);
    Rank varying = 0;
    for (int place = thread_index(); place < Shares(count).steps * THREADS; place += THREADS) {
      const int slot = minimum(place, count - 1);
      tile.order[place] = u16(slot);
      varying |= order.rank(tile.keys[slot]) ^ first;
    }
    varying = warp_union(varying);
    if (lane_index() == 0)
      of_warps[warp_index()] = varying;
    __syncthreads();
    return warp_union(of_warps[lane_index() % WARPS]);
  }

  // Takes the 8 bits from the lowest set bit on out of a mask, and returns where they start.
  DEVICE static int take_digit(Rank &mask) {
    const int shift = bit_length(Rank(mask & -mask)) - 1;
    mask &= ~(Rank(RADIX - 1) << shift);
    return shift;
  }

  // A stable radix sort by the bits of `mask` in rank - base. Ends with a barrier, unless `mask` is 0.
  DEVICE static void sort_by_bits(Tile &tile, const Order &order, int count, Rank base, Rank mask) {
    constexpr int SLOT_BITS = 14, EARLIER_BITS = 10; // an entry is a digit, then these two numbers
    static_assert(Shape::TILE <= 1 << SLOT_BITS && ITEMS * WARP <= 1 << EARLIER_BITS);
    static_assert(sizeof(BallotRanker<THREADS>) <= sizeof tile.spare);
    auto &ranker = reinterpret_cast<BallotRanker<THREADS> &>(tile.spare);
    const Shares own(count);
    NO_UNROLL
    while (mask != 0) {
      const Rank before = mask;
      const int shift = take_digit(mask);
      const u32 largest = u32((before ^ mask) >> shift);
      const int bits = bit_length(largest);
      u32 entries[ITEMS] = {};
      const auto digit = [&](int i) { return entries[i] >> (SLOT_BITS + EARLIER_BITS); };
      ranker.clear();
      order.settled([&](auto settled) {
        own.for_each([&](int i) {
          const u32 slot = tile.order[own.slot(i)];
          const u32 all_bits =
              own.is_real(i) ? u32(Rank(settled.rank(tile.keys[slot]) - base) >> shift) : ~0U;
          entries[i] = (all_bits & largest) << (SLOT_BITS + EARLIER_BITS) | slot;
        });
      });
      own.for_each([&](int i) { entries[i] += ranker.count_off(digit(i), bits) << SLOT_BITS; });
      ranker.scan(bits);
      own.for_each([&](int i) {
        tile.order[ranker.place(digit(i), (entries[i] >> SLOT_BITS) % (1 << EARLIER_BITS))] =
            u16(entries[i] % (1 << SLOT_BITS));
      });
      __syncthreads();
    }
  }

  DEVICE void sort(const Order &order, int count, Counter &) {
    sort_by_bits(this->tile, order, count, 0, start_in_slot_order(this->tile, order, count, differences));
  }
};

} // namespace sortlab
