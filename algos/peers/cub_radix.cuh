// cub::DeviceRadixSort in both its forms. They run the same kernels, which cub_radix.cu compiles once.
#pragma once

#include "peers/peer.cuh"

enum class CubInput { CONST, OVERWRITTEN };

bool cub_radix_supports(const Problem *p);
size_t cub_radix_scratch_bytes(const Problem &p, CubInput input);
sortlab_result cub_radix_enqueue(const Problem &p, const Buffers &b, CubInput input, Stream stream);
