// The integer types and small helpers that host code, device code and the emulator all use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define DEVICE __device__ __forceinline__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define DEVICE inline
#define HOST_DEVICE inline
#endif

namespace sortlab {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long; // the spelling that CUDA's atomics take
using i64 = int64_t;
using u128 = unsigned __int128;

// T itself, in a place where it must not be deduced or needs to be one token.
template <class T>
using Same = typename std::enable_if<true, T>::type;

// Whether a key is held as an integer. A key that has a comparator of its own is held as a struct.
template <class Key>
constexpr bool IS_NUMBER = !std::is_class_v<Key>;

template <class T>
constexpr bool IS_ALIGNED_TO_ITS_SIZE = std::alignment_of_v<T> == sizeof(T);

// The widest single access.
struct alignas(16) Chunk {
  u32 words[4];
};

struct Grid {
  i64 blocks;
  int threads;
  size_t shared_bytes = 0; // for dynamic_shared()
  bool overlaps = false;   // dependent launch: the kernel must call wait_for_previous_kernel()
};

template <class T>
HOST_DEVICE constexpr T ceil_div(T a, Same<T> b) {
  return (a + b - 1) / b;
}
template <class T>
HOST_DEVICE constexpr T round_up(T a, Same<T> b) {
  return ceil_div(a, b) * b;
}
template <class T>
HOST_DEVICE constexpr T minimum(T a, Same<T> b) {
  return b < a ? b : a;
}
template <class T>
HOST_DEVICE constexpr T maximum(T a, Same<T> b) {
  return a < b ? b : a;
}

// The least k with 2^k >= n.
HOST_DEVICE constexpr int log2_ceil(i64 n) {
  int k = 0;
  while (i64(1) << k < n)
    ++k;
  return k;
}

template <class T>
HOST_DEVICE void exchange(T &a, T &b) {
  const T held = a;
  a = b;
  b = held;
}

} // namespace sortlab
