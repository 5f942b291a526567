// A block's bitonic sort of the slots of its keys. Keys meet only the order's comparator, and every input
// takes the same steps. The threads must be a power of two, and the items even.
//
// Cost: with a tile of at most 2^k, about k (k + 1) / 2 comparisons for each slot, however many hold keys.
#pragma once

#include "block/tile.cuh"
#include "primitives/networks.cuh"

namespace sortlab {

template <class Shape, class Order>
struct BlockNetworkSort : BlockSort<Shape, Order> {
  DEVICE void sort(const Order &order, int size, Counter &count) {
    auto &tile = this->tile;
    u32 slots[Shape::ITEMS];
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i)
      slots[i] = threadIdx.x * Shape::ITEMS + i;
    // The later slot goes first only if its key is less, which makes the sort stable and puts padding last.
    bitonic_network<Shape::THREADS>(slots, ALL_LANES, tile.spare, [&](u32 a, u32 b) {
      const u32 earlier = minimum(a, b), later = maximum(a, b);
      return (later < u32(size) && count(order.less(order.rank(tile.keys[later]),
                                                    order.rank(tile.keys[earlier])))) == (a == later);
    });
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i)
      tile.order[threadIdx.x * Shape::ITEMS + i] = u16(slots[i]);
    __syncthreads();
  }
};

} // namespace sortlab
