// Shuffles, scans and reductions over a warp or a block.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

// The value held by lane (this lane ^ flip), for an integer of any width or an Opaque.
template <class T>
DEVICE T shuffle_xor(T value, int flip, u32 lanes = ALL_LANES) {
  if constexpr (!IS_NUMBER<T>) {
    UNROLL
    for (int i = 0; i < T::WORDS; ++i)
      value.words[i] = typename T::Word(shuffle_xor(+value.words[i], flip, lanes));
    return value;
  } else if constexpr (sizeof(T) == 16) {
    return T(shuffle_xor(u64(value >> 64), flip, lanes)) << 64 | shuffle_xor(u64(value), flip, lanes);
  } else {
    return __shfl_xor_sync(lanes, value, flip);
  }
}

template <class T>
DEVICE T warp_inclusive_sum(T value) {
  UNROLL
  for (int distance = 1; distance < WARP; distance *= 2) {
    const T earlier = __shfl_up_sync(ALL_LANES, value, distance);
    if (lane_index() >= distance)
      value += earlier;
  }
  return value;
}

// Every lane gets the result.
template <class T, class Combine>
DEVICE T warp_reduce(T value, Combine combine) {
  UNROLL
  for (int flip = WARP / 2; flip > 0; flip /= 2)
    value = combine(value, shuffle_xor(value, flip));
  return value;
}

template <class T>
DEVICE T warp_sum(T value) {
  return warp_reduce(value, [](T a, T b) { return a + b; });
}

// From Ampere on, a warp reduces 32-bit words in one instruction.
#if __CUDA_ARCH__ >= 800
DEVICE u32 warp_sum(u32 x) { return __reduce_add_sync(ALL_LANES, x); }
DEVICE u32 warp_most(u32 x) { return __reduce_max_sync(ALL_LANES, x); }
DEVICE u32 warp_union(u32 x) { return __reduce_or_sync(ALL_LANES, x); }
#else
DEVICE u32 warp_most(u32 x) { return warp_reduce(x, maximum<u32>); }
DEVICE u32 warp_union(u32 x) {
  return warp_reduce(x, [](u32 a, u32 b) { return a | b; });
}
#endif

template <class T>
struct Sums {
  T before, total;
};

// An exclusive scan over the threads of a block, and its total. It contains one barrier; another must pass
// before `warp_totals` is reused.
template <class T, int WARPS>
DEVICE Sums<T> block_sums(T value, T (&warp_totals)[WARPS]) {
  const T through_me = warp_inclusive_sum(value);
  if (lane_index() == WARP - 1)
    warp_totals[warp_index()] = through_me;
  __syncthreads();
  if constexpr (std::is_same_v<T, u32>) { // warp_sum is then cheaper than reading every warp's total
    const u32 of_warp = lane_index() < WARPS ? warp_totals[lane_index()] : 0;
    return {through_me - value + warp_sum(lane_index() < warp_index() ? of_warp : 0), warp_sum(of_warp)};
  }
  Sums<T> sums = {through_me - value, 0};
  UNROLL
  for (int warp = 0; warp < WARPS; ++warp) {
    sums.before += warp < warp_index() ? warp_totals[warp] : 0;
    sums.total += warp_totals[warp];
  }
  return sums;
}

} // namespace sortlab
