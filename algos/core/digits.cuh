// The bits and digits of a rank, for radix sorts.
#pragma once

#include "core/gpu.cuh"
#include "sortlab.h"

namespace sortlab {

// The number of bits up to and including the highest that is set.
DEVICE int bit_length(u32 x) { return 32 - __clz(x); }
DEVICE int bit_length(u64 x) { return 64 - __clzll(x); }
DEVICE int bit_length(u128 x) { return x >> 64 ? 64 + bit_length(u64(x >> 64)) : bit_length(u64(x)); }

// The bits of a rank that a radix sort must look at.
inline int first_sorted_bit(const sortlab_problem &p) { return p.has_bit_range ? p.begin_bit : 0; }
inline int end_of_sorted_bits(const sortlab_problem &p) {
  return p.has_bit_range ? p.end_bit : 8 * sortlab_key_bytes(p.key);
}

constexpr int RADIX_BITS = 8, RADIX = 1 << RADIX_BITS;

// Bits above the sorted range are masked out of a rank, so the last digit needs no care.
template <class Order>
DEVICE u32 digit_of(const Order &order, typename Order::Key key, int bit) {
  return u32(order.rank(key) >> bit) % RADIX;
}

inline int radix_passes(const sortlab_problem &p) {
  return ceil_div(end_of_sorted_bits(p) - first_sorted_bit(p), RADIX_BITS);
}

} // namespace sortlab
