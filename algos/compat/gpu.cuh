// What common/gpu.cuh offered beyond core/gpu.cuh, and the names that exist only under nvcc.
#pragma once

#include "core/gpu.cuh"

template <class T>
HOST_DEVICE constexpr T lesser(T a, sortlab::Same<T> b) {
  return sortlab::minimum(a, b);
}
template <class T>
HOST_DEVICE constexpr T greater(T a, sortlab::Same<T> b) {
  return sortlab::maximum(a, b);
}

#ifdef __CUDACC__
using sortlab::allow_shared_memory;
using sortlab::BUILT_FOR;
using sortlab::device_attribute;
using sortlab::exclusive_shared_bytes;

// An estimate that allows for 16 KB of static arrays. allow_shared_memory looks up their real size.
inline bool must_ask_for_shared_memory(sortlab::Grid grid) { return grid.shared_bytes > 32 << 10; }
#endif
