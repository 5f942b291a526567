// A block's stable sort, by the cheapest of four means that works:
//   1. interpolation, for keys that spread smoothly or in small clumps (order_by_bins.cuh);
//   2. for many ties, a radix sort by the leading bits of their range, which mostly tell them
//   apart;
//   3. for 64-bit keys that differ in many digits, a sample sort (order_by_sample.cuh);
//   4. a radix sort by all the bits in which they differ.
// The first two may leave close keys out of order, which a few swaps of neighbours then repair.
//
// Cost: on any keys, at most one interpolation, one sample sort, 4 + sizeof(Key) radix passes, and twice
// REPAIR_ROUNDS of swaps.
#pragma once

#include "block/order_by_bins.cuh"
#include "block/order_by_sample.cuh"
#include "block/radix_sort.cuh"

namespace sortlab {

template <class Shape, class Order>
struct BlockInterpolationSort : BlockSort<Shape, Order> {
  using BlockSort<Shape, Order>::tile;
  using Rank = typename Order::Rank;
  using Radix = BlockRadixSort<Shape, Order>;
  using Bins = OrderByBins<typename Radix::Tile, Order>;
  static constexpr int THREADS = Shape::THREADS, REPAIR_ROUNDS = 4, FEW_BINS = 8, FEW_DIGITS = 3;

  using Sample = OrderBySample<Shape, Order>;

  union {
    Bins bins;
    std::conditional_t<sizeof(Rank) == 8, Sample, u32> sample;
  };
  Extent<Rank> extent; // these two are kept here, since the radix sort needs every register
  Rank varying;

  DEVICE Rank rank_at(const Order &order, int place) const { return order.rank(tile.key_at(place)); }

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
    inversions = block_sums(inversions, bins.warp_totals).total;
    if (inversions == 0 || 16 * inversions > u32(count)) {
      __syncthreads(); // the sample sort's buckets share their memory with warp_totals
      return inversions == 0;
    }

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
            exchange(tile.order[place], tile.order[place + 1]);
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
      Radix::take_digit(mask);
    return digits;
  }

  // Not inlined, since only keys that defeat the sample come here.
  __device__ __attribute__((noinline)) void sort_by_all_bits(Order order, int count) {
    Radix::sort_by_bits(tile, order, count, 0, varying);
  }

  DEVICE void sort(const Order &order, int count, Counter &) {
    const auto outcome = bins.sort(tile, order, count);
    if (outcome.kind == Bins::ALL_EQUAL) {
      for (int slot = thread_index(); slot < count; slot += THREADS)
        tile.order[slot] = u16(slot);
      __syncthreads();
    }
    if (outcome.kind == Bins::ALL_EQUAL || outcome.kind == Bins::SORTED)
      return;

    if (outcome.kind == Bins::NEARLY_SORTED && repair(order, count, ~Rank(0)))
      return;

    if (threadIdx.x == 0)
      extent = outcome.extent;
    const Rank found = Radix::start_in_slot_order(tile, order, count, bins.rooms);
    if (threadIdx.x == 0)
      varying = found;
    __syncthreads();

    // The last radix sort is by all bits, or by those that the sample sort has no room for.
    const auto takes_sample = [&] { return sizeof(Rank) == 8 && digits_in(varying) > FEW_DIGITS; };
    const auto span_bits = [&] { return bit_length(Rank(extent.most - extent.least)); };
    // Trying the leading bits first must save more passes than it risks.
    int leading_digits = outcome.occupied_bins <= FEW_BINS ? 1 : 2;
    if (outcome.kind != Bins::TIED || digits_in(varying) <= leading_digits + (takes_sample() ? 1 : 2))
      leading_digits = 0;
    NO_UNROLL
    for (;; leading_digits = 0) {
      const auto reach = [&] {
        return (Rank(1) << maximum(span_bits() - leading_digits * RADIX_BITS, 0)) - 1;
      };
      Rank base = 0, mask = varying;
      if (leading_digits > 0) {
        base = extent.least;
        mask = ~Rank(0) >> (8 * int(sizeof(Rank)) - span_bits()) & ~reach();
      } else if (takes_sample()) {
        base = extent.least;
        mask = ((Rank(1) << Sample::dropped_bits(extent.most - extent.least)) - 1) & (varying | -varying);
      }
      Radix::sort_by_bits(tile, order, count, base, mask);
      if (leading_digits == 0)
        break;
      if (repair(order, count, reach()))
        return;
    }
    if constexpr (sizeof(Rank) == 8)
      if (takes_sample() && !sample.sort(tile, order, count, extent))
        sort_by_all_bits(order, count);
  }
};

// In the largest shape that leaves room for two blocks on a Hopper multiprocessor.
template <class Order>
using LargeInterpolationSort =
    BlockInterpolationSort<Shape<512, sizeof(typename Order::Key) == 4 ? 22 : 15>, Order>;

} // namespace sortlab
