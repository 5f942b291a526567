// The range of the keys in each busy bin of order_by_bins.cuh, so that the bin can get a line of its own.
// That line sees differences that were too small for the first, as in clusters that lie far apart.
//
// Shared memory has no fast 64-bit minimum. So any one key of a bin is its pivot, and its range is the
// greatest distance below that key and the greatest above. They are floats, whose bits order as they do.
//
// Cost: about 10 accesses to shared memory for each key of a busy bin.
#pragma once

#include "primitives/words.cuh"

namespace sortlab {

struct BusyBin {
  u32 pivot_slot, reaches[2]; // below and above

  DEVICE void clear() { pivot_slot = reaches[0] = reaches[1] = 0; }

  // Step 1, for at least one key of the bin. A barrier must come before each step.
  DEVICE void offer_as_pivot(int slot) { atomicMax(&pivot_slot, u32(slot)); }

  template <class Key, class Order>
  DEVICE float offset_of(const Key *keys, const Order &order, int slot) const {
    const auto rank = order.rank(keys[slot]), pivot = order.rank(keys[pivot_slot]);
    const auto distance = float(maximum(rank, pivot) - minimum(rank, pivot));
    return rank < pivot ? -distance : distance;
  }

  // Step 2, for each key.
  DEVICE void widen(float offset) { atomicMax(&reaches[offset > 0], same_bits<u32>(offset) & INT32_MAX); }

  // Step 3: a fraction of 2^32 that never falls as the key rises. If all the keys are equal, it rises with
  // the slot instead, so that they spread out in their stable order.
  DEVICE u32 fraction(float offset, int slot, int count) const {
    constexpr float NEARLY_WHOLE = 0x1.FFp31F; // leaves room for rounding
    const float below = same_bits<float>(reaches[0]), width = below + same_bits<float>(reaches[1]);
    const float along = width > 0 ? offset + below : float(slot), whole = width > 0 ? width : float(count);
    return u32(along * (NEARLY_WHOLE / whole));
  }
};

} // namespace sortlab
