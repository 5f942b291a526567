// What CUB's two top-k algorithms share. Both leave their output unordered, and take any of the tied keys.
#pragma once

#include "peers/peer.cuh"

#include <cuda_bf16.h>
#include <thrust/iterator/counting_iterator.h>

namespace sortlab {

constexpr u32 CUB_TOP_K_PROMISES = SORTLAB_UNORDERED | SORTLAB_CAPTURABLE | SORTLAB_PEER;

inline bool is_cub_top_k_type(const Problem &p) {
  return (p.key == SORTLAB_F32 || p.key == SORTLAB_BF16) && p.value == SORTLAB_VALUE_INDEX;
}

// Calls visit(keys_in, keys_out, indices_out) with the keys' type.
template <class Visit>
cudaError_t with_top_k_arrays(const Problem &p, const Buffers &b, Visit visit) {
  const auto as = [&](auto type) {
    using Key = typename decltype(type)::type;
    return visit(static_cast<const Key *>(b.keys_in), static_cast<Key *>(b.keys_out),
                 static_cast<u32 *>(b.values_out));
  };
  return p.key == SORTLAB_F32 ? as(TypeOf<float>{}) : as(TypeOf<__nv_bfloat16>{});
}

} // namespace sortlab
