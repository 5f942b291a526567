// libsortlab's sortlab_load_kernels. The library is linked with --wrap=__cudaRegisterFunction, so each kernel
// passes through here when nvcc's start-up code registers it.
#include "sortlab.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

typedef struct kernel {
  const void *function;
  struct kernel *next;
} kernel;

static kernel *kernels;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names
typedef void registration(void **module, const char *function, char *symbol, const char *name,
                          int thread_limit, uint3 *thread, uint3 *block, dim3 *block_size, dim3 *grid_size,
                          int *warp_size);
registration __real___cudaRegisterFunction;

__attribute__((visibility("hidden"))) void __wrap___cudaRegisterFunction(void **module, const char *function,
                                                                         char *symbol, const char *name,
                                                                         int thread_limit, uint3 *thread,
                                                                         uint3 *block, dim3 *block_size,
                                                                         dim3 *grid_size, int *warp_size) {
  kernel *added = malloc(sizeof *added);
  if (added) {
    *added = (kernel){function, kernels};
    kernels = added;
  }
  __real___cudaRegisterFunction(module, function, symbol, name, thread_limit, thread, block, block_size,
                                grid_size, warp_size);
}
// NOLINTEND(bugprone-reserved-identifier)

// Asking for a kernel's attributes is CUDA's documented way to load it.
int sortlab_load_kernels(void) {
  cudaError_t status = cudaSuccess;
  for (const kernel *k = kernels; k && status == cudaSuccess; k = k->next)
    status = cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, k->function);
  cudaGetLastError();
  return (int)status;
}
