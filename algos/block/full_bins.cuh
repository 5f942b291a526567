// The last step of order_by_bins.cuh for bins that hold several keys each, as those of real keys do. Threads
// take the keys in the order of their bins, so the lanes of a warp read the same few words at a time. A bin
// in which that puts two keys with the same point out of order is counted again, by whole keys.
//
// Cost: about 8 accesses to shared memory a key, and one for each key of its bin; three if it is counted
// again.
#pragma once

#include "primitives/striped.cuh"

namespace sortlab {

template <class Tile, class Order>
struct FullBins : Striped<Tile::THREADS, Tile::ITEMS> {
  using FullBins::Striped::for_real_lean;
  // A key's word is its fraction above its slot. It has 31 bits, so that a difference has a sign.
  static constexpr u32 A_FRACTION = 1 << 15;
  // A seat's reach is the number of seats before it in its bin, plus this for each from there to the end.
  static constexpr u32 AHEAD = 256;

  u32 misordered[ceil_div(Tile::CAPACITY, 32)]; // a bit for each seat at which such a bin starts

  // Calls meet(word) for the words of a bin, and for `own` a few more times.
  template <int AT_ONCE, class Meet>
  DEVICE static void for_members(const Tile &tile, u32 seat, u32 reach, u32 own, Meet meet) {
    const u32 *next = tile.spare + seat - reach % AHEAD;
    NO_UNROLL
    for (int left = int(reach % AHEAD + reach / AHEAD); left > 0; left -= AT_ONCE, next += AT_ONCE) {
      UNROLL
      for (int i = 0; i < AT_ONCE; ++i)
        meet(i < left ? next[i] : own);
    }
  }

  // `order` holds the reach of each seat. After the first barrier here, `spare` must hold its word.
  DEVICE void place_keys(Tile &tile, const Order &order, int count) {
    u32 reaches[Tile::ITEMS] = {};
    for_real_lean(count, [&](int i, int seat) { reaches[i] = tile.order[seat]; });
    for (int i = thread_index(); i < ceil_div(Tile::CAPACITY, 32); i += Tile::THREADS)
      misordered[i] = 0;
    __syncthreads();

    bool is_misordered = false;
    for_real_lean(count, [&](int i, int seat) {
      const u32 own = tile.spare[seat], slot = own % A_FRACTION, start = seat - reaches[i] % AHEAD;
      u32 place = start, to_previous = 0;
      for_members<4>(tile, seat, reaches[i], own, [&](u32 other) {
        place += (other - own) >> 31;
        to_previous = maximum(to_previous, other - own);
      });
      tile.order[place] = u16(slot);
      if (~to_previous < slot) // the previous word has the same point
        if (const auto key = tile.keys[slot], previous = tile.keys[slot + to_previous];
            key != previous && order.rank(key) < order.rank(previous)) {
          atomicOr(&misordered[start / 32], 1U << start % 32);
          is_misordered = true;
        }
    });
    if (!__syncthreads_or(is_misordered))
      return;

    order.settled([&](auto settled) {
      for_real_lean(count, [&](int i, int seat) {
        u32 place = seat - reaches[i] % AHEAD;
        if ((misordered[place / 32] >> place % 32 & 1) == 0)
          return;
        const u32 own = tile.spare[seat];
        const auto rank = settled.rank(tile.keys[own % A_FRACTION]);
        for_members<2>(tile, seat, reaches[i], own, [&](u32 other) {
          place +=
              (u128(settled.rank(tile.keys[other % A_FRACTION])) << 32 | other) < (u128(rank) << 32 | own);
        });
        tile.order[place] = u16(own % A_FRACTION);
      });
    });
    __syncthreads();
  }
};

} // namespace sortlab
