// What the CUB peers share.
#pragma once

#include "common/order.cuh"
#include "common/variant.cuh"

template <class T>
struct Type {
  using type = T;
};

// The comparator that a CUB user would write. The counting build also counts its calls; CUB copies
// comparators freely, so each call goes straight to the tally.
struct CountedLess {
#ifdef SORTLAB_COUNTING
  sortlab_tally *tally;
  explicit CountedLess(const Buffers &b) : tally(b.tally) {}
  DEVICE void count() const {
    if (tally)
      atomicAdd(&tally[blockIdx.x % SORTLAB_TALLY_SLOTS].comparisons, 1ULL);
  }
#else
  explicit CountedLess(const Buffers &) {}
  DEVICE void count() const {}
#endif

  template <class Key>
  DEVICE bool operator()(const Key &a, const Key &b) const {
    count();
    return a < b;
  }
};

inline bool has_plain_order(const Problem &p) { return !p.has_bit_range && p.comparator == SORTLAB_COMPARE_KEYS; }

inline bool has_32_bit_values(const Problem &p) { return p.value == SORTLAB_VALUE_U32 || p.value == SORTLAB_VALUE_INDEX; }

inline sortlab_result cub_result(cudaError_t status, const char *path, u32 notes = 0) {
  return status == cudaSuccess ? took(path, notes) : refused(SORTLAB_LAUNCH_FAILED);
}
