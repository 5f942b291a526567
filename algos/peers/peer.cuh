// What the CUB peers share.
#pragma once

#include "core/order.cuh"
#include "core/shapes.cuh"
#include "core/variant.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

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
#ifdef SORTLAB_USER_KEY
  DEVICE bool operator()(const ::Key &a, const ::Key &b) const {
    count();
    return ::less(a, b);
  }
#endif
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

// The key types that a peer is compiled for.
template <sortlab_key... KEYS>
struct KeyTypes {
  template <sortlab_key KEY>
  struct Named {
    static constexpr sortlab_key NAME = KEY;
    using type =
        std::tuple_element_t<KEY - SORTLAB_I8, std::tuple<int8_t, u8, int16_t, u16, int32_t, u32, i64, u64,
                                                          __int128, __half, __nv_bfloat16, float, double>>;
  };

  static bool has(sortlab_key key) { return ((key == KEYS) || ...); }

  // Calls visit(keys_in, keys_out, Named<key>) with pointers of the problem's type.
  template <class Visit>
  static cudaError_t with(const Problem &p, const Buffers &b, Visit visit) {
    cudaError_t status = cudaErrorNotSupported;
    const auto as = [&](auto named) {
      using Key = typename decltype(named)::type;
      status = visit(static_cast<const Key *>(b.keys_in), static_cast<Key *>(b.keys_out), named);
    };
    ((p.key == KEYS ? as(Named<KEYS>{}) : void()), ...);
    return status;
  }
};

// For a peer that takes any key: the user's in a build for one, and otherwise the given types.
#ifdef SORTLAB_USER_KEY
template <class>
struct UserKeyOr {
  static constexpr sortlab_key NAME = SORTLAB_USER;

  static bool has(sortlab_key key) { return key == SORTLAB_USER; }
  template <class Visit>
  static cudaError_t with(const Problem &, const Buffers &b, Visit visit) {
    return visit(static_cast<const ::Key *>(b.keys_in), static_cast<::Key *>(b.keys_out), UserKeyOr{});
  }
};
#else
template <class Types>
using UserKeyOr = Types;
#endif

// Those of CCCL's own merge and partition benchmarks, and u32.
using BenchmarkKeys = KeyTypes<SORTLAB_I8, SORTLAB_I16, SORTLAB_I32, SORTLAB_U32, SORTLAB_I64, SORTLAB_I128,
                               SORTLAB_F32, SORTLAB_F64>;

// CUB's calls take (temporary, bytes), and with a null `temporary` only set `bytes`. These two turn a
// function CALL(problem, buffers, temporary, bytes, stream) of that kind into a vtable's pair.
template <auto CALL>
size_t cub_scratch_bytes(const Problem *p) {
  size_t bytes = 0;
  answered(CALL(*p, Buffers{}, nullptr, bytes, nullptr));
  return bytes;
}

template <auto CALL, const char *PATH, u32 NOTES = 0>
sortlab_result cub_enqueue(const Problem &p, const Buffers &b, Stream stream) {
  size_t bytes = b.scratch_bytes;
  if (may_enqueue())
    accepted(CALL(p, b, b.scratch, bytes, stream));
  return took(PATH, NOTES);
}

} // namespace sortlab
