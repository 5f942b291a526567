// A vtable around a plain CUDA function that sorts one row of u32 keys.
#pragma once

#include "core/variant.cuh"

#include <cuda_runtime.h>

struct Call {
  const unsigned *in;
  unsigned *out, *scratch;
  int n;
  cudaStream_t stream;
};

constexpr int LONGEST = 256;
constexpr size_t SCRATCH_BYTES = 1 << 17;

inline bool takes_plain_keys(const sortlab_problem *p) {
  return p->key == SORTLAB_U32 && p->value == SORTLAB_VALUE_NONE && p->rows == 1 && p->n <= LONGEST &&
         !p->descending && !p->has_bit_range && p->comparator == SORTLAB_COMPARE_KEYS;
}

inline size_t fixed_scratch(const sortlab_problem *) { return SCRATCH_BYTES; }

template <void SORT(Call)>
sortlab_result enqueue_plain(const sortlab_problem &p, const sortlab_buffers &b, cudaStream_t stream) {
  SORT({static_cast<const unsigned *>(b.keys_in), static_cast<unsigned *>(b.keys_out),
        static_cast<unsigned *>(b.scratch), int(p.n), stream});
  return sortlab::took("plain");
}

#define PLAIN_VARIANT(function)                                                                              \
  SORTLAB_VARIANT(sort, function) =                                                                          \
      sortlab::make_variant<SORTLAB_SORT, takes_plain_keys, fixed_scratch, enqueue_plain<function>>(         \
          {.name = #function,                                                                                \
           .summary = "a test of the ptx backend",                                                           \
           .serves = "one short row of u32 keys"})

// The number of keys that go before key i.
__device__ inline int place_of(const unsigned *keys, int n, int i) {
  int place = 0;
  for (int other = 0; other < n; ++other)
    place += keys[other] < keys[i] || (keys[other] == keys[i] && other < i);
  return place;
}
