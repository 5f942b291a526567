// Grids whose blocks all run at once, and so may wait for each other at a barrier.
#pragma once

#include "common/gpu.cuh"

#ifdef __CUDACC__ // the emulator's versions came with gpu.cuh

#include <cooperative_groups.h>

template <class Kernel>
bool can_be_resident(Kernel kernel, Grid grid) {
  int blocks_each = 0;
  if (grid.shared_bytes > shared_memory_limit() || !device_attribute(cudaDevAttrCooperativeLaunch))
    return false;
  allow_shared_memory(kernel, grid);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, grid.threads, grid.shared_bytes);
  return grid.blocks <= i64(blocks_each) * multiprocessors();
}

template <class... Parameters>
void launch_resident(void (*kernel)(Parameters...), Grid grid, Stream stream, Same<Parameters>... arguments) {
  void *pointers[] = {&arguments...};
  allow_shared_memory(kernel, grid);
  cudaLaunchCooperativeKernel(kernel, unsigned(grid.blocks), unsigned(grid.threads), pointers,
                              grid.shared_bytes, stream);
}

// Every thread arrives by making one, and later waits. It then sees what all wrote before they arrived.
struct GridBarrier {
  cooperative_groups::grid_group::arrival_token token = cooperative_groups::this_grid().barrier_arrive();

  DEVICE void wait() { cooperative_groups::this_grid().barrier_wait(std::move(token)); }
};

#endif
