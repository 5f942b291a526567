// What the runtime says about its one device.
#include "backends/ptx/runtime/runtime.h"
#include "base/memory.h"

#include <stdio.h>

enum { WARP = 32, CONSTANT_BYTES = 64 * KB };

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return admit_query();
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? admit_query() : refuse(cudaErrorInvalidDevice, "there is only device 0");
}

cudaError_t cudaGetDeviceCount(int *count) {
  *count = 1;
  return admit_query();
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  *version = CUDART_VERSION;
  return admit_query();
}

cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  *free_bytes = *total_bytes = host_memory_bytes();
  return admit_query();
}

// -1 for one that we lack.
static int attribute(enum cudaDeviceAttr which) {
  const gpu_model *gpu = runtime.gpu;
  switch (which) {
  case cudaDevAttrMaxThreadsPerBlock:
  case cudaDevAttrMaxBlockDimX:
  case cudaDevAttrMaxBlockDimY: return MOST_THREADS;
  case cudaDevAttrMaxBlockDimZ: return MOST_BLOCK_DEPTH;
  case cudaDevAttrMaxGridDimX: return INT32_MAX;
  case cudaDevAttrMaxGridDimY:
  case cudaDevAttrMaxGridDimZ: return MOST_GRID_HEIGHT;
  case cudaDevAttrWarpSize: return WARP;
  case cudaDevAttrMultiProcessorCount: return gpu->multiprocessors;
  case cudaDevAttrMaxThreadsPerMultiProcessor: return gpu->threads_per_sm;
  case cudaDevAttrMaxBlocksPerMultiprocessor: return gpu->blocks_per_sm;
  case cudaDevAttrMaxRegistersPerBlock:
  case cudaDevAttrMaxRegistersPerMultiprocessor: return REGISTERS_PER_SM;
  case cudaDevAttrMaxSharedMemoryPerBlock: return SHARED_WITHOUT_OPT_IN;
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: return gpu->shared_kb_per_block * KB;
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return gpu->shared_kb_per_sm * KB;
  case cudaDevAttrReservedSharedMemoryPerBlock: return reserved_shared_bytes(gpu);
  case cudaDevAttrTotalConstantMemory: return CONSTANT_BYTES;
  case cudaDevAttrL2CacheSize: return gpu->l2_mb * KB * KB;
  case cudaDevAttrComputeCapabilityMajor: return gpu->architecture / 10;
  case cudaDevAttrComputeCapabilityMinor: return gpu->architecture % 10;
  case cudaDevAttrCooperativeLaunch:
  case cudaDevAttrUnifiedAddressing:
  case cudaDevAttrMemoryPoolsSupported: return 1;
  case cudaDevAttrClusterLaunch: return gpu->architecture >= 90;
  default: return -1;
  }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr which, int device) {
  char call[64];
  (void)device;
  *value = attribute(which);
  if (*value >= 0)
    return admit_query();
  snprintf(call, sizeof call, "attribute %d of cudaDeviceGetAttribute", (int)which);
  return (cudaError_t)runtime_lacks(call);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  const gpu_model *gpu = runtime.gpu;
  (void)device;
  *properties = (struct cudaDeviceProp){.totalGlobalMem = host_memory_bytes(),
                                        .sharedMemPerBlock = SHARED_WITHOUT_OPT_IN,
                                        .sharedMemPerBlockOptin = (size_t)gpu->shared_kb_per_block * KB,
                                        .sharedMemPerMultiprocessor = (size_t)gpu->shared_kb_per_sm * KB,
                                        .reservedSharedMemPerBlock = (size_t)reserved_shared_bytes(gpu),
                                        .regsPerBlock = REGISTERS_PER_SM,
                                        .regsPerMultiprocessor = REGISTERS_PER_SM,
                                        .warpSize = WARP,
                                        .maxThreadsPerBlock = MOST_THREADS,
                                        .maxThreadsDim = {MOST_THREADS, MOST_THREADS, MOST_BLOCK_DEPTH},
                                        .maxGridSize = {INT32_MAX, MOST_GRID_HEIGHT, MOST_GRID_HEIGHT},
                                        .totalConstMem = CONSTANT_BYTES,
                                        .major = gpu->architecture / 10,
                                        .minor = gpu->architecture % 10,
                                        .multiProcessorCount = gpu->multiprocessors,
                                        .maxThreadsPerMultiProcessor = gpu->threads_per_sm,
                                        .maxBlocksPerMultiProcessor = gpu->blocks_per_sm,
                                        .l2CacheSize = attribute(cudaDevAttrL2CacheSize),
                                        .unifiedAddressing = 1,
                                        .cooperativeLaunch = 1,
                                        .clusterLaunch = attribute(cudaDevAttrClusterLaunch)};
  snprintf(properties->name, sizeof properties->name, "%s", gpu->name);
  return admit_query();
}

// There is no driver, which callers must allow for, as for one that is too old.
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status) {
  (void)name, (void)version, (void)flags;
  *function = NULL;
  if (status)
    *status = cudaDriverEntryPointSymbolNotFound;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
