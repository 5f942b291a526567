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

// How many of a grid's blocks fit on one multiprocessor; 0 if they cannot be launched cooperatively. One run
// asks this many times, and the query is slow, so the answers are cached.
inline int resident_blocks_each(const void *kernel, Grid grid) {
  constexpr int CACHE_SLOTS = 61;
  static thread_local struct {
    const void *kernel;
    int device, threads;
    size_t shared_bytes;
    int blocks;
  } cache[CACHE_SLOTS];
  const int device = current_device();
  int blocks = 0;
  if (device < 0)
    return 0;
  auto &slot = cache[uintptr_t(kernel) % CACHE_SLOTS];
  if (slot.kernel == kernel && slot.device == device && slot.threads == grid.threads &&
      slot.shared_bytes == grid.shared_bytes)
    return slot.blocks;
  if (grid.shared_bytes > shared_memory_limit() || !device_attribute(cudaDevAttrCooperativeLaunch))
    return 0;
  allow_shared_memory(kernel, grid);
  if (answered(
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, grid.threads, grid.shared_bytes)) &&
      blocks > 0)
    slot = {kernel, device, grid.threads, grid.shared_bytes, blocks};
  return blocks;
}

// Whether all blocks of a grid fit at once on so many multiprocessors.
template <class Kernel>
bool can_be_resident(Kernel kernel, Grid grid, int available = multiprocessors()) {
  const int blocks_each = resident_blocks_each(reinterpret_cast<const void *>(kernel), grid);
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
