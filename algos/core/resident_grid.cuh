// Grids whose blocks all run at once, and so may wait for each other at a barrier. They have a header of
// their own because cooperative groups are slow to compile.
#pragma once

#include "core/gpu.cuh"

#ifdef __CUDACC__ // the emulator's versions came with gpu.cuh

#include <cooperative_groups.h>
#include <cuda.h>

namespace sortlab {

// A function of the driver's, or null if it is too old. Asking the runtime for it spares linking the driver.
template <class Function>
Function *driver_function(const char *name) {
  constexpr unsigned FIRST_WITH_GREEN_CONTEXTS = 12040;
  void *found = nullptr;
  if (cudaGetDriverEntryPointByVersion(name, &found, FIRST_WITH_GREEN_CONTEXTS, cudaEnableDefault) !=
      cudaSuccess)
    cudaGetLastError();
  return reinterpret_cast<Function *>(found);
}

// The multiprocessors that a stream's work may use. A green context's stream has only some of the device's.
inline int multiprocessors_of(Stream stream) {
  static const auto context_of = driver_function<CUresult(CUstream, CUcontext *)>("cuStreamGetCtx");
  static const auto resource_of = driver_function<decltype(cuCtxGetDevResource)>("cuCtxGetDevResource");
  CUcontext context;
  CUdevResource resource;
  const bool known = context_of && resource_of && context_of(stream, &context) == CUDA_SUCCESS &&
                     resource_of(context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS;
  return known ? int(resource.sm.smCount) : multiprocessors();
}

// Whether all blocks of a grid fit at once on so many multiprocessors.
template <class Kernel>
bool can_be_resident(Kernel kernel, Grid grid, int available = multiprocessors()) {
  const auto ask = [&](int, int &blocks) {
    if (grid.shared_bytes > shared_memory_limit() || !device_attribute(cudaDevAttrCooperativeLaunch))
      return false;
    allow_shared_memory(kernel, grid);
    return answered(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
               &blocks, reinterpret_cast<const void *>(kernel), grid.threads, grid.shared_bytes)) &&
           blocks > 0;
  };
  const int blocks_each = remembered(ask, uintptr_t(kernel), grid.threads, grid.shared_bytes);
  return blocks_each > 0 && grid.blocks <= i64(blocks_each) * available;
}

template <class... Parameters>
void launch_resident(void (*kernel)(Parameters...), Grid grid, Stream stream, Same<Parameters>... arguments) {
  void *pointers[] = {&arguments...};
  if (may_enqueue())
    allow_shared_memory(kernel, grid);
  if (may_enqueue())
    accepted(cudaLaunchCooperativeKernel(kernel, unsigned(grid.blocks), unsigned(grid.threads), pointers,
                                         grid.shared_bytes, stream));
}

// Every thread arrives by making one, and later waits. It then sees what all wrote before they arrived.
struct GridBarrier {
  cooperative_groups::grid_group::arrival_token token = cooperative_groups::this_grid().barrier_arrive();

  // CUDA's own wait has no time limit, so it is called only once the barrier's counter has flipped.
  DEVICE void wait() {
    namespace details = cooperative_groups::details;
    for (SpinWait spin; threadIdx.x == 0 &&
                        !details::bar_has_flipped(token, observe(&details::get_grid_workspace()->barrier));)
      spin.pause();
    __syncwarp();
    cooperative_groups::this_grid().barrier_wait(std::move(token));
  }
};

} // namespace sortlab

#endif
