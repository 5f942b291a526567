// The launch of warp_select. It skips the ranges that are longer than `longest`, which `auto` gives to
// blocks.
#pragma once

#include "core/variant.cuh"

namespace sortlab {
inline namespace SORTLAB_BUILD {

bool warps_can_select(const Problem &p, i64 longest);
void select_in_warps(const Problem &p, const Buffers &b, i64 longest, Stream stream);

} // namespace SORTLAB_BUILD
} // namespace sortlab
