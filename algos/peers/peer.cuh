// What the CUB peers share.
#pragma once

#include "common/order.cuh"
#include "common/shapes.cuh"
#include "common/variant.cuh"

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

inline bool has_plain_order(const Problem &p) {
  return !p.has_bit_range && p.comparator == SORTLAB_COMPARE_KEYS;
}

inline bool has_32_bit_values(const Problem &p) {
  return p.value == SORTLAB_VALUE_U32 || p.value == SORTLAB_VALUE_INDEX;
}

inline sortlab_result cub_result(cudaError_t status, const char *path, u32 notes = 0) {
  return status == cudaSuccess ? took(path, notes) : refused(SORTLAB_LAUNCH_FAILED);
}

// Calls visit(TypeOf<Key>) for the key types of CCCL's own merge and partition benchmarks, and u32.
template <class Visit>
cudaError_t with_benchmark_key(sortlab_key key, Visit visit) {
  switch (key) {
  case SORTLAB_I8: return visit(TypeOf<int8_t>{});
  case SORTLAB_I16: return visit(TypeOf<int16_t>{});
  case SORTLAB_I32: return visit(TypeOf<int32_t>{});
  case SORTLAB_U32: return visit(TypeOf<u32>{});
  case SORTLAB_I64: return visit(TypeOf<i64>{});
  case SORTLAB_I128: return visit(TypeOf<__int128>{});
  case SORTLAB_F32: return visit(TypeOf<float>{});
  case SORTLAB_F64: return visit(TypeOf<double>{});
  default: return cudaErrorNotSupported;
  }
}

inline bool is_benchmark_key(sortlab_key key) {
  return with_benchmark_key(key, [](auto) { return cudaSuccess; }) == cudaSuccess;
}

// CUB's calls take (temporary, bytes), and with a null `temporary` only set `bytes`. These two turn a
// function CALL(problem, buffers, temporary, bytes, stream) of that kind into a vtable's pair.
template <auto CALL>
size_t cub_scratch_bytes(const Problem *p) {
  size_t bytes = 0;
  if (sortlab_items(p) > 0)
    CALL(*p, Buffers{}, nullptr, bytes, nullptr);
  return bytes;
}

template <auto CALL>
cudaError_t cub_enqueue(const Problem &p, const Buffers &b, Stream stream) {
  size_t bytes = b.scratch_bytes;
  return CALL(p, b, b.scratch, bytes, stream);
}
