// What the CUB peers share.
#pragma once

#include "core/order.cuh"
#include "core/shapes.cuh"
#include "core/variant.cuh"

namespace sortlab {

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

// `make tune-peers` compiles every form that a peer could take, and offers each as a config.
#ifdef SORTLAB_PEER_SWEEP
constexpr bool SWEEPING = true;
#else
constexpr bool SWEEPING = false;
#endif

// CUB takes the width of its offsets from the type of the item count, and either width may be the faster.
constexpr sortlab_config COUNT_WIDTHS[] = {{"32", 0, 0}, {"64", 0, 0}, {}};
constexpr int WIDE_COUNT_CONFIG = 2;

// Calls visit(n) with n as an i64 or an int, whichever was faster for small arrays or for large ones. A sweep
// goes by the config instead.
template <bool WIDE_IF_SMALL, bool WIDE_IF_LARGE = WIDE_IF_SMALL, class Visit>
cudaError_t with_count(const Problem &p, Visit visit) {
  constexpr i64 SMALL_UP_TO = 1 << 18;
  if constexpr (SWEEPING)
    return p.config == WIDE_COUNT_CONFIG ? visit(p.n) : visit(int(p.n));
  else
    return p.n <= SMALL_UP_TO ? visit(std::conditional_t<WIDE_IF_SMALL, i64, int>(p.n))
                              : visit(std::conditional_t<WIDE_IF_LARGE, i64, int>(p.n));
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
  answered(CALL(*p, Buffers{}, nullptr, bytes, nullptr));
  return bytes;
}

template <auto CALL>
void cub_enqueue(const Problem &p, const Buffers &b, Stream stream) {
  size_t bytes = b.scratch_bytes;
  if (may_enqueue())
    accepted(CALL(p, b, b.scratch, bytes, stream));
}

} // namespace sortlab
