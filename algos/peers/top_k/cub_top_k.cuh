// What CUB's two top-k algorithms share. Both leave their output unordered, and take any of the tied keys.
#pragma once

#include "peers/peer.cuh"

#include <thrust/iterator/counting_iterator.h>

namespace sortlab {

constexpr u32 CUB_TOP_K_PROMISES = SORTLAB_UNORDERED | SORTLAB_CAPTURABLE | SORTLAB_PEER;

using CubTopKKeys = KeyTypes<SORTLAB_F32, SORTLAB_BF16>;

inline bool is_cub_top_k_type(const Problem &p) {
  return CubTopKKeys::has(p.key) && p.value == SORTLAB_VALUE_INDEX;
}

} // namespace sortlab
