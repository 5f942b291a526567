// A block's histograms of the radix digits of keys in global memory.
#pragma once

#include "core/digits.cuh"
#include "primitives/staging.cuh"

namespace sortlab {

// Counts digit_of(key) for each key. Starts and ends with a barrier.
template <int THREADS, class Key, class DigitOf>
DEVICE void count_digit(const Key *keys, int count, u32 (&counts)[RADIX], DigitOf digit_of) {
  static_assert(THREADS >= RADIX);
  if (threadIdx.x < RADIX)
    counts[threadIdx.x] = 0;
  __syncthreads();
  for_each_key<THREADS>(keys, count, [&](Key key) { atomicAdd(&counts[digit_of(key)], 1U); });
  __syncthreads();
}

// Counts the digits of all passes at once, for the keys of one row or segment.
template <int THREADS>
struct DigitHistograms {
  u32 *counts; // in shared memory, as [pass][digit][copy]
  int first_bit, passes;
  int copies; // a power of two; lanes use different copies, to avoid bank conflicts

  // Counts the keys for which takes_part(rank) is true, and adds the counts to `totals`, as [pass][digit]. It
  // sets a bit of *varying for each digit in which one of them differs from `model`. It contains barriers.
  template <class Order, class Key, class TakesPart>
  DEVICE void add(const Order &order, const Key *keys, int count, Key model, TakesPart takes_part,
                  u64 *totals, u32 *varying) const {
    SHARED(u32, differing);
    for (int i = thread_index(); i < passes * RADIX * copies; i += THREADS)
      counts[i] = 0;
    if (threadIdx.x == 0)
      differing = 0;
    __syncthreads();

    u32 *own_copy = counts + (threadIdx.x & (copies - 1));
    const auto digit = [&](auto rank, int pass) {
      return u32(rank >> first_bit >> pass * RADIX_BITS) % RADIX;
    };
    for_each_key<THREADS>(keys, count, [&](Key key) {
      const auto rank = order.rank(key);
      if (!takes_part(rank))
        return;
      UNROLL
      for (int pass = 0; pass < int(sizeof(Key)); ++pass)
        if (pass < passes)
          atomicAdd(&own_copy[(pass * RADIX + digit(rank, pass)) * copies], 1U);
    });
    __syncthreads();

    for (int i = thread_index(); i < passes * RADIX; i += THREADS) {
      u32 sum = 0;
      for (int copy = 0; copy < copies; ++copy)
        sum += counts[i * copies + ((i + copy) & (copies - 1))];
      if (sum != 0)
        atomicAdd(&totals[i], u64(sum));
      if (sum != 0 && digit(order.rank(model), i / RADIX) != u32(i % RADIX))
        atomicOr(&differing, 1U << i / RADIX);
    }
    __syncthreads();
    if (threadIdx.x == 0)
      atomicOr(varying, differing);
  }
};

} // namespace sortlab
