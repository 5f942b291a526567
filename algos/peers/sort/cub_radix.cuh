// cub::DeviceRadixSort in both its forms. They run the same kernels, which cub_radix.cu compiles once.
#pragma once

#include "peers/peer.cuh"

namespace sortlab {

enum class CubInput { CONST, OVERWRITTEN };

constexpr char CUB_RADIX_SERVES[] = "one row of fewer than 2^31 floats, i8, or 32- or 64-bit integers, alone "
                                    "or with u32, u64, index or index64 values";

bool cub_radix_supports(const Problem *p);
size_t cub_radix_scratch_bytes(const Problem &p, CubInput input);
sortlab_result cub_radix_enqueue(const Problem &p, const Buffers &b, CubInput input, Stream stream);

} // namespace sortlab
