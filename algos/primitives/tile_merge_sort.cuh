// A stable merge sort of one tile by a warp or a block: each thread sorts its items in registers, then
// merge-path rounds through shared memory double the runs. A tile that is not full is padded, and what is
// done with the padding is the choice under study.
#pragma once

#include "core/counting.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/networks.cuh"

namespace sortlab {

enum class Padding {
  MERGED,  // the whole padded tile is sorted
  SORTED,  // every thread sorts its items, padding or not; merges stop at the data
  SKIPPED, // as SORTED, but threads that hold only padding do nothing
  AVOIDED  // no comparison ever touches padding
};

// The order of keys that have already been converted to ranks.
template <class Order>
struct RankOrder {
  using Rank = typename Order::Rank;
  const Order &keys;

  DEVICE Rank rank(Rank already) const { return already; }
  DEVICE bool less(Rank a, Rank b) const { return keys.less(a, b); }
};

// A thread's consecutive items: their ranks, and where in the tile each came from.
template <class Rank, int ITEMS>
struct ThreadItems {
  Rank ranks[ITEMS];
  int origins[ITEMS];

  DEVICE void swap_if(bool swap, int i, int j) {
    if (swap) {
      exchange(ranks[i], ranks[j]);
      exchange(origins[i], origins[j]);
    }
  }
};

// Odd-even transposition: ITEMS (ITEMS - 1) / 2 comparisons, stable because only neighbours swap.
template <class Rank, int ITEMS, class Order>
DEVICE void sort_by_transposition(ThreadItems<Rank, ITEMS> &own, int data, const Order &order,
                                  Counter &count) {
  UNROLL
  for (int round = 0; round < ITEMS; ++round) {
    UNROLL
    for (int i = round % 2; i + 1 < ITEMS; i += 2)
      own.swap_if(count(order.less(own.ranks[i + 1], own.ranks[i]), i + 1 >= data), i, i + 1);
  }
}

// Batcher's network, without the pairs that reach past the data. It swaps distant items, so to stay stable it
// always asks whether the item that came later in the input is the smaller.
template <class Rank, int ITEMS, class Order>
DEVICE void sort_by_network(ThreadItems<Rank, ITEMS> &own, int data, const Order &order, Counter &count) {
  batcher_network<ITEMS>([&](int i, int j) {
    if (j >= data)
      return;
    const bool in_order = own.origins[i] < own.origins[j];
    const Rank earlier = in_order ? own.ranks[i] : own.ranks[j],
               later = in_order ? own.ranks[j] : own.ranks[i];
    own.swap_if(count(order.less(later, earlier)) == in_order, i, j);
  });
}

template <class Shape, class Rank, bool ORIGINS>
struct TileMergeSort {
  static constexpr int ITEMS = Shape::ITEMS, TILE = Shape::TILE;

  Rank ranks[TILE + ITEMS];
  u16 origins[ORIGINS ? TILE + ITEMS : 1];

  // Puts every thread's items into the arrays.
  DEVICE void share(const ThreadItems<Rank, ITEMS> &own) {
    const int first = int(threadIdx.x % Shape::THREADS) * ITEMS;
    Shape::THREADS == WARP ? __syncwarp() : __syncthreads();
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      ranks[first + i] = own.ranks[i];
      if constexpr (ORIGINS)
        origins[first + i] = u16(own.origins[i]);
    }
    Shape::THREADS == WARP ? __syncwarp() : __syncthreads();
  }

  // Sorts the first `data` items of the tile. Unless padding is AVOIDED, the caller pads a thread's items
  // with a rank that is less than none of them; if it is MERGED, less than none in the tile.
  template <Padding PADDING, class Order>
  DEVICE void sort(ThreadItems<Rank, ITEMS> &own, int data, const Order &order, Counter &count) {
    const int first = int(threadIdx.x % Shape::THREADS) * ITEMS;

    // Each thread sorts its own items.
    if constexpr (PADDING == Padding::AVOIDED)
      sort_by_network(own, data - first, order, count);
    else if (PADDING != Padding::SKIPPED || first < data)
      sort_by_transposition(own, data - first, order, count);

    merge_rounds<Shape::THREADS, ITEMS>(
        ranks, PADDING == Padding::MERGED ? TILE : data, RankOrder<Order>{order}, count, data,
        [&] { share(own); },
        [&](int i, Rank rank, int from) {
          own.ranks[i] = rank;
          if constexpr (ORIGINS)
            own.origins[i] = origins[from];
        });
  }
};

} // namespace sortlab
