// What CUB's two segmented sorts share: every row is a segment.
#pragma once

#include "peers/sort/cub_indices.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace sortlab {
namespace {

struct RowStart {
  int n;
  HOST_DEVICE int operator()(int row) const { return row * n; }
};

// Calls visit(keys_in, keys_out, starts) with the keys' type, and an iterator over the starts of the rows.
template <class Visit>
cudaError_t with_segments(const Problem &p, const Buffers &b, Visit visit) {
  const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{int(p.n)});
  const auto as = [&](auto key) {
    using Key = decltype(key);
    return visit(static_cast<const Key *>(b.keys_in), static_cast<Key *>(b.keys_out), starts);
  };
  return p.key == SORTLAB_U32 ? as(u32{}) : p.key == SORTLAB_F32 ? as(float{}) : as(i64{});
}

bool supports(const Problem *p) {
  return (p->key == SORTLAB_U32 || p->key == SORTLAB_F32 || p->key == SORTLAB_I64) && has_plain_order(*p) &&
         sortlab_items(p) < INT32_MAX && (p->value == SORTLAB_VALUE_NONE || has_32_bit_values(*p));
}

template <auto CALL>
size_t scratch_bytes(const Problem *p) {
  return index_bytes(*p) + cub_scratch_bytes<CALL>(p);
}

} // namespace
} // namespace sortlab
