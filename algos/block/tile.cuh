// What every block sort works on: keys in shared memory that never move there. A sort fills in `order`, and
// the items are then written out in that order, so their bits cannot change and the writes are coalesced.
//
// A block sort is a struct in shared memory, with the template arguments <Shape, Order> and a `tile` of this
// type. After a barrier, all threads call sort(order, count, counter), which is stable and ends with a
// barrier.
#pragma once

#include "core/counting.cuh"
#include "core/order.cuh"
#include "core/shapes.cuh"

namespace sortlab {

template <class Shape, class Key>
struct BlockTile {
  static constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS, CAPACITY = Shape::TILE;

  alignas(Chunk) Key keys[CAPACITY];
  alignas(Chunk) u32 spare[CAPACITY]; // for the sort, or for 4-byte values
  u16 order[CAPACITY];                // the slot whose item belongs in each place

  DEVICE Key key_at(int place) const { return keys[order[place]]; }

  // Once the keys have been written out, 8-byte values take their place.
  DEVICE u64 *wide_values() { return reinterpret_cast<u64 *>(keys); }

  // Calls write(place, read(slot)) for each item, with a few reads in flight.
  template <class Read, class Write>
  DEVICE void for_each_in_order(int count, Read read, Write write) const {
    constexpr int IN_FLIGHT = 4;
    int place = thread_index();
    NO_UNROLL
    for (; place + (IN_FLIGHT - 1) * THREADS < count; place += IN_FLIGHT * THREADS) {
      decltype(read(0)) items[IN_FLIGHT];
      UNROLL
      for (int i = 0; i < IN_FLIGHT; ++i)
        items[i] = read(order[place + i * THREADS]);
      UNROLL
      for (int i = 0; i < IN_FLIGHT; ++i)
        write(place + i * THREADS, items[i]);
    }
    NO_UNROLL
    for (; place < count; place += THREADS)
      write(place, read(order[place]));
  }

  // Writes keys or values of any type in the tile's order. `from` is indexed by slot, and may be `keys`.
  template <class Value>
  DEVICE void permute(const Value *from, Value *to, int count) const {
    for_each_in_order(
        count, [&](int slot) { return from[slot]; }, [&](int place, Value item) { to[place] = item; });
  }
};

// What the block sorts have in common.
template <class Shape, class Order_>
struct BlockSort {
  using Order = Order_;
  using Tile = BlockTile<Shape, typename Order::Key>;
  static constexpr int THREADS = Shape::THREADS, CAPACITY = Shape::TILE;

  Tile tile;
};

} // namespace sortlab
