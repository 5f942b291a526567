// From the C++ types of a call to the orders that the kernels take.
#pragma once

#include "core/order.cuh"

// CUDA's own types, whose headers are slow to compile.
struct __half;        // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16; // NOLINT(bugprone-reserved-identifier)

namespace sortlab::typed {

// SORTLAB_USER for a type that is no number.
template <class T>
constexpr sortlab_key key_type() {
  if constexpr (std::is_same_v<T, __int128> || std::is_same_v<T, u128>)
    return SORTLAB_I128;
  else if constexpr (std::is_integral_v<T>)
    return sortlab_key(SORTLAB_I8 + 2 * log2_ceil(sizeof(T)) + std::is_unsigned_v<T>);
  else
    return std::is_same_v<T, float>           ? SORTLAB_F32
           : std::is_same_v<T, double>        ? SORTLAB_F64
           : std::is_same_v<T, __half>        ? SORTLAB_F16
           : std::is_same_v<T, __nv_bfloat16> ? SORTLAB_BF16
                                              : SORTLAB_USER;
}

template <class T>
constexpr bool IS_FLOAT = key_type<T>() >= SORTLAB_F16 &&key_type<T>() <= SORTLAB_F64;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 16, u128, typename Opaque<T>::Word>;

template <class T>
auto order_of_numbers(const sortlab_problem &p) {
  auto order = Order < BitsOf<T>, IS_FLOAT<T> ? Kind::FLOAT : Kind::INTEGER > ::of(p);
  if constexpr (std::is_same_v<T, u128>)
    order.flip ^= order.sign; // the only 128-bit type of sortlab.h is signed
  return order;
}

// A float by some of its bits, as CUB takes them: with the sign bit inverted, or all bits if it is negative.
template <class Key_>
struct FloatBitsOrder : Order<Key_, Kind::INTEGER> {
  using Base = Order<Key_, Kind::INTEGER>;
  using Rank = typename Base::Rank;

  HOST_DEVICE Rank rank(Key_ key) const {
    return Base::rank(Key_(key > this->sign ? ~Rank(key) : key | this->sign));
  }
};

// What a call may have after its count, other than a stream: nothing, a range of bits, or a comparator.
struct Natural {};
struct BitRange {
  int begin, end;
};

struct OperatorLess {
  template <class T>
  DEVICE bool operator()(const T &a, const T &b) const {
    return a < b;
  }
};

template <class Less>
struct Reversed {
  Less less;

  template <class T>
  DEVICE bool operator()(T &a, T &b) {
    return less(b, a);
  }
};

} // namespace sortlab::typed
