// Trading resident blocks for L1, for a kernel that keeps reading the same scattered lines.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

// The kernel then gets about a third of the shared memory, or as much as one block needs. It is only a hint.
template <class Kernel>
void prefer_l1([[maybe_unused]] Kernel kernel) {
#ifdef __CUDACC__
  constexpr int PER_CENT_SHARED = 30;
  if (may_enqueue())
    accepted(cudaFuncSetAttribute(reinterpret_cast<const void *>(kernel),
                                  cudaFuncAttributePreferredSharedMemoryCarveout, PER_CENT_SHARED));
#endif
}

} // namespace sortlab
