// A block's stable sort of staged keys, by the cheapest of three means that works:
//   1. interpolation, for keys that spread smoothly or in clusters (order_by_bins.cuh);
//   2. for many ties, a radix sort by the leading bits of their range, which mostly tell them apart;
//   3. a radix sort by all the bits in which they differ.
// The first two may leave close keys out of order, which a few swaps of neighbours then repair.
//
// Cost: on any keys, at most one interpolation, 2 + sizeof(Key) radix passes, and REPAIR_ROUNDS of swaps.
#pragma once

#include "block/rank.cuh"
#include "block/order_by_bins.cuh"
#include "block/tile.cuh"

namespace sortlab {

template <class Order_>
struct BlockSorter {
  using Order = Order_;
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  // The largest that leaves room for two blocks on a Hopper multiprocessor.
  using Stage = StagedItems<Key, 512, sizeof(Key) == 4 ? 22 : 15>;
  using Bins = OrderByBins<Stage, Order>;
  static constexpr int THREADS = Stage::THREADS, ITEMS = Stage::ITEMS, CAPACITY = Stage::CAPACITY;
  static constexpr int REPAIR_ROUNDS = 4, FEW_BINS = 8;
  static constexpr bool COMPARES = false;
  using Shares = WarpShares<THREADS, ITEMS, Bins::GROUP>;

  Stage stage;
  Bins bins;

  DEVICE Rank rank_at(const Order &order, int place) const { return order.rank(stage.key_at(place)); }

  // Keeps the keys in their slots' order, and returns the bits in which they differ. Padding repeats the last
  // key. Ends with a barrier.
  DEVICE Rank start_in_slot_order(const Order &order, int count) {
    const Rank first = order.rank(stage.keys[0]);
    Rank varying = 0;
    for (int place = thread_index(); place < Shares(count).steps * THREADS; place += THREADS) {
      const int slot = minimum(place, count - 1);
      stage.order[place] = u16(slot);
      varying |= order.rank(stage.keys[slot]) ^ first;
    }
    varying = warp_union(varying);
    if (lane_index() == 0)
      bins.rooms[warp_index()] = varying;
    __syncthreads();
    return warp_union(bins.rooms[lane_index() % Bins::WARPS]);
  }

  // Takes the 8 bits from the lowest set bit on out of a mask, and returns where they start.
  DEVICE static int take_digit(Rank &mask) {
    const int shift = bit_length(Rank(mask & -mask)) - 1;
    mask &= ~(Rank(RADIX - 1) << shift);
    return shift;
  }

  // A stable radix sort by the bits of `mask` in rank - base. Ends with a barrier.
  DEVICE void sort_by_bits(const Order &order, int count, Rank base, Rank mask) {
    constexpr int SLOT_BITS = 14, EARLIER_BITS = 10; // an entry is a digit, then these two numbers
    static_assert(CAPACITY <= 1 << SLOT_BITS && ITEMS * WARP <= 1 << EARLIER_BITS);
    auto &ranker = reinterpret_cast<BallotRanker<THREADS> &>(stage.spare);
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
          const u32 slot = stage.order[own.slot(i)];
          const u32 all_bits =
              own.is_real(i) ? u32(Rank(settled.rank(stage.keys[slot]) - base) >> shift) : ~0U;
          entries[i] = (all_bits & largest) << (SLOT_BITS + EARLIER_BITS) | slot;
        });
      });
      own.for_each([&](int i) { entries[i] += ranker.count_off(digit(i), bits) << SLOT_BITS; });
      ranker.scan(bits);
      own.for_each([&](int i) {
        stage.order[ranker.place(digit(i), (entries[i] >> SLOT_BITS) % (1 << EARLIER_BITS))] =
            u16(entries[i] % (1 << SLOT_BITS));
      });
      __syncthreads();
    }
  }

  // For keys that are in order unless they lie within `reach` of each other: odd-even transposition among
  // such neighbours. Returns whether the keys are sorted. Ends with a barrier.
  DEVICE bool repair(const Order &order, int count, Rank reach) {
    // Each thread checks a run of neighbouring pairs.
    const int each = ceil_div(count, THREADS), first = thread_index() * each;
    const int pairs = minimum(each, count - 1 - first);
    u32 doubtful = 0, inversions = 0;
    Rank left = rank_at(order, minimum(first, count - 1));
    for (int i = 0; i < pairs; ++i) {
      const Rank right = rank_at(order, first + i + 1);
      inversions += right < left;
      doubtful |= u32(right < left || right - left <= reach) << i;
      left = right;
    }
    // So many inversions mean long unsorted runs, which a few rounds cannot sort.
    inversions = wide_block_sums(inversions, bins.warp_totals).total;
    if (inversions == 0 || 16 * inversions > u32(count))
      return inversions == 0;

    NO_UNROLL
    for (int round = 0; round < REPAIR_ROUNDS; ++round) {
      constexpr u32 EVERY_OTHER = 0x55555555;
      bool swapped = false;
      NO_UNROLL
      for (int parity = 0; parity < 2; ++parity) {
        for (u32 left_over = doubtful & EVERY_OTHER << (first + parity) % 2; left_over != 0;
             left_over &= left_over - 1)
          if (const int place = first + __ffs(left_over) - 1;
              rank_at(order, place + 1) < rank_at(order, place)) {
            exchange(stage.order[place], stage.order[place + 1]);
            swapped = true;
          }
        swapped = __syncthreads_or(swapped);
      }
      if (!swapped)
        return true;
    }
    return false;
  }

  DEVICE static int digits_in(Rank mask) {
    int digits = 0;
    for (; mask != 0; ++digits)
      take_digit(mask);
    return digits;
  }

  // Fills in stage.order, and uses stage.spare. It must follow a barrier, and ends with one.
  DEVICE void sort(const Order &order, int count, Counter &) {
    const auto outcome = bins.sort(stage, order, count);
    if (outcome.kind == Bins::ALL_EQUAL) {
      for (int slot = thread_index(); slot < count; slot += THREADS)
        stage.order[slot] = u16(slot);
      __syncthreads();
    }
    if (outcome.kind == Bins::ALL_EQUAL || outcome.kind == Bins::SORTED)
      return;

    if (outcome.kind == Bins::NEARLY_SORTED && repair(order, count, ~Rank(0)))
      return;

    // Trying the leading bits first must save more passes than it risks.
    const Rank varying = start_in_slot_order(order, count);
    Rank base = 0, mask = varying, reach = 0;
    const int digits = outcome.occupied_bins <= FEW_BINS ? 1 : 2;
    if (outcome.kind == Bins::TIED && digits_in(varying) > digits + 2) {
      const int bits = bit_length(Rank(outcome.extent.most - outcome.extent.least));
      reach = (Rank(1) << maximum(bits - digits * RADIX_BITS, 0)) - 1;
      base = outcome.extent.least;
      mask = ~Rank(0) >> (8 * int(sizeof(Rank)) - bits) & ~reach;
    }
    NO_UNROLL
    for (;; mask = varying, base = reach = 0) {
      sort_by_bits(order, count, base, mask);
      if (reach == 0 || repair(order, count, reach))
        return;
    }
  }
};

} // namespace sortlab
