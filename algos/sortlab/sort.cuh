// Stable sorts and merges with the arguments of cub::DeviceRadixSort, DeviceMergeSort and DeviceMerge. They
// need no library. docs/header.md describes them.
//
// Call each twice. With a null `scratch`, it only sets `bytes` to the scratch memory that it needs. After the
// count come `options`, which are one of these lists, in which the stream may be left out:
//   stream                         numbers in their usual order, and other keys by their operator<
//   begin_bit, end_bit, stream     sorts of numbers only
//   less, stream                   any strict weak order that device code can call
#pragma once

#include "sortlab/typed_calls.cuh"

namespace sortlab {
namespace { // as the kernels are, so that each file of a program launches its own

#define SORTLAB_SORTS(sort_keys, sort_pairs, DESCENDING)                                                     \
  /* From one array to another. */                                                                           \
  template <class K, class... Options>                                                                       \
  cudaError_t sort_keys(void *scratch, size_t &bytes, const K *in, K *out, i64 n, Options... options) {      \
    return typed::sort<DESCENDING>(typed::Call<K, NoValue>{scratch, bytes, in, out, nullptr, nullptr, n},    \
                                   options...);                                                              \
  }                                                                                                          \
  template <class K, class V, class... Options>                                                              \
  cudaError_t sort_pairs(void *scratch, size_t &bytes, const K *keys_in, K *keys_out, const V *values_in,    \
                         V *values_out, i64 n, Options... options) {                                         \
    return typed::sort<DESCENDING>(                                                                          \
        typed::Call<K, V>{scratch, bytes, keys_in, keys_out, values_in, values_out, n}, options...);         \
  }                                                                                                          \
  /* In place, as DeviceMergeSort does. */                                                                   \
  template <class K, class... Options>                                                                       \
  cudaError_t sort_keys(void *scratch, size_t &bytes, K *keys, i64 n, Options... options) {                  \
    return typed::sort<DESCENDING>(                                                                          \
        typed::Call<K, NoValue>{scratch, bytes, keys, keys, nullptr, nullptr, n, true}, options...);         \
  }                                                                                                          \
  template <class K, class V, class... Options>                                                              \
  cudaError_t sort_pairs(void *scratch, size_t &bytes, K *keys, V *values, i64 n, Options... options) {      \
    return typed::sort<DESCENDING>(typed::Call<K, V>{scratch, bytes, keys, keys, values, values, n, true},   \
                                   options...);                                                              \
  }                                                                                                          \
  /* In a cub::DoubleBuffer, whose Current() then holds the result. */                                       \
  template <class Keys, class = decltype(Keys::selector), class... Options>                                  \
  cudaError_t sort_keys(void *scratch, size_t &bytes, Keys &keys, i64 n, Options... options) {               \
    return typed::sort_buffers<DESCENDING>(scratch, bytes, keys, typed::NoValueBuffers{}, n, options...);    \
  }                                                                                                          \
  template <class Keys, class Values, class = decltype(Keys::selector), class... Options>                    \
  cudaError_t sort_pairs(void *scratch, size_t &bytes, Keys &keys, Values &values, i64 n,                    \
                         Options... options) {                                                               \
    return typed::sort_buffers<DESCENDING>(scratch, bytes, keys, values, n, options...);                     \
  }

SORTLAB_SORTS(sort_keys, sort_pairs, false)
SORTLAB_SORTS(sort_keys_descending, sort_pairs_descending, true)
#undef SORTLAB_SORTS

// On a tie the left item goes first.
template <class K, class... Options>
cudaError_t merge_keys(void *scratch, size_t &bytes, const K *left, i64 left_n, const K *right, i64 right_n,
                       K *out, Options... options) {
  return typed::merge(typed::Call<K, NoValue>{scratch, bytes, left, out, nullptr, nullptr, left_n, false,
                                              right, nullptr, right_n},
                      options...);
}

template <class K, class V, class... Options>
cudaError_t merge_pairs(void *scratch, size_t &bytes, const K *left_keys, const V *left_values, i64 left_n,
                        const K *right_keys, const V *right_values, i64 right_n, K *keys_out, V *values_out,
                        Options... options) {
  return typed::merge(typed::Call<K, V>{scratch, bytes, left_keys, keys_out, left_values, values_out, left_n,
                                        false, right_keys, right_values, right_n},
                      options...);
}

} // namespace
} // namespace sortlab
