// What CUB's two segmented sorts share. Rows are given to them as segments.
#pragma once

#include "peers/sort/cub_indices.cuh"
#include "primitives/ranges.cuh"

#include <cuda_bf16.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace sortlab {
namespace {

struct RangeStart {
  Ranges ranges;
  HOST_DEVICE int operator()(int i) const { return int(ranges.start(i)); }
};

// Calls visit(keys_in, keys_out, starts) with the keys' type, and an iterator over the starts of the
// segments.
template <class Visit>
cudaError_t with_segments(const Problem &p, const Buffers &b, Visit visit) {
  const auto starts =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RangeStart{Ranges::of(p, b)});
  const auto as = [&](auto key) {
    using Key = decltype(key);
    return visit(static_cast<const Key *>(b.keys_in), static_cast<Key *>(b.keys_out), starts);
  };
  switch (p.key) {
  case SORTLAB_I32: return as(int32_t{});
  case SORTLAB_U32: return as(u32{});
  case SORTLAB_F32: return as(float{});
  case SORTLAB_BF16: return as(__nv_bfloat16{});
  default: return as(i64{});
  }
}

constexpr char SERVES[] =
    "fewer than 2^31 i32, u32, f32, bf16 or i64 keys, alone or with u32 values; in rows, index too";

bool supports(const Problem *p) {
  const bool has_values = sortlab_is_segmented(p) ? p->value == SORTLAB_VALUE_U32 : has_32_bit_values(*p);
  return (sortlab_key_bytes(p->key) == 4 || p->key == SORTLAB_I64 || p->key == SORTLAB_BF16) &&
         has_plain_order(*p) && sortlab_items(p) < INT32_MAX && p->segments < INT32_MAX &&
         (p->value == SORTLAB_VALUE_NONE || has_values);
}

template <auto CALL>
size_t scratch_bytes(const Problem *p) {
  return index_bytes(*p) + cub_scratch_bytes<CALL>(p);
}

} // namespace
} // namespace sortlab
