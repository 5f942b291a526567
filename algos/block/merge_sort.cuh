// A block's merge sort. Keys meet only the order's comparator. An odd number of items avoids bank conflicts.
//
// Cost: for each key, up to ITEMS / 2 comparisons, and one more in each of log2(THREADS) rounds.
#pragma once

#include "block/tile.cuh"
#include "primitives/merge_path.cuh"

namespace sortlab {

template <class Shape, class Order>
struct BlockMergeSort : BlockSort<Shape, Order> {
  using BlockSort<Shape, Order>::tile;
  using Key = typename Order::Key;
  static constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS;
  // Shorter runs keep more threads busy.
  static constexpr int SHORT_RUN = minimum(3, ITEMS), USUAL_RUN = minimum(11, ITEMS);

  u16 past_the_order[ITEMS + 1]; // a merge reads beyond its runs

  // A thread's first run, by odd-even transposition, which is stable because only neighbours swap.
  template <int RUN, class Settled>
  DEVICE static void sort_own(Key (&keys)[RUN], u32 (&slots)[RUN], int data, const Settled &order,
                              Counter &count) {
    NO_UNROLL
    for (int round = 0; round < RUN; round += 2) {
      UNROLL
      for (int pair = 0; pair < RUN - 1; ++pair) {
        const int i =
            pair < RUN / 2 ? 2 * pair : 2 * (pair - RUN / 2) + 1; // the even pairs, then the odd ones
        const Key left = keys[i], right = keys[i + 1];
        const u32 left_slot = slots[i], right_slot = slots[i + 1];
        const bool swap =
            count(order.less(order.rank(right), order.rank(left)), i + 1 >= data) & (i + 1 < data);
        keys[i] = swap ? right : left;
        keys[i + 1] = swap ? left : right;
        slots[i] = swap ? right_slot : left_slot;
        slots[i + 1] = swap ? left_slot : right_slot;
      }
    }
  }

  template <int RUN, class Settled>
  DEVICE void merge_sort(const Settled &order, int size, Counter &count) {
    const int first = thread_index() * RUN;
    Key keys[RUN];
    u32 slots[RUN];
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      keys[i] = tile.keys[minimum(first + i, size - 1)];
      slots[i] = first + i;
    }
    if (first < size)
      sort_own(keys, slots, size - first, order, count);

    const auto share = [&] {
      __syncthreads();
      UNROLL
      for (int i = 0; i < RUN && first < size; ++i) {
        tile.keys[first + i] = keys[i];
        tile.order[first + i] = u16(slots[i]);
      }
      __syncthreads();
    };
    merge_rounds<THREADS, RUN>(tile.keys, size, order, count, size, share, [&](int i, Key key, int from) {
      keys[i] = key;
      slots[i] = (&tile.order[0])[from];
    });

    // The keys go back to their slots, where the rest of the sort expects them.
    __syncthreads();
    UNROLL
    for (int i = 0; i < RUN; ++i)
      if (first + i < size) {
        tile.keys[slots[i]] = keys[i];
        tile.order[first + i] = u16(slots[i]);
      }
    __syncthreads();
  }

  DEVICE void sort(const Order &order, int size, Counter &count) {
    order.settled([&](auto settled) {
      if (size <= SHORT_RUN * THREADS)
        merge_sort<SHORT_RUN>(settled, size, count);
      else if (size <= USUAL_RUN * THREADS)
        merge_sort<USUAL_RUN>(settled, size, count); // NOLINT(bugprone-branch-clone): it may equal ITEMS
      else
        merge_sort<ITEMS>(settled, size, count);
    });
  }
};

} // namespace sortlab
