#include "mock_cuda.h"

#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  KB = 1024,
  SHARED_WITHOUT_OPT_IN = 48 * KB,
  MOST_THREADS = 1024,
  THREADS_AT_ANY_REGISTER_COUNT = 256, // 255 registers each, of 65,536
  MOST_KERNELS = 8192
};

mock_cuda mock;
static cudaError_t last_error;

typedef struct kernel {
  const void *stub;
  const char *ptx, *name;
  kernel_facts facts;
  const gpu_model *known_on; // the GPU that `allowance` was set on
  int allowance;             // of dynamic shared memory; 0 until it is set
} kernel;

static kernel kernels[MOST_KERNELS];

static kernel *slot_of(const void *stub) {
  size_t slot = (uintptr_t)stub / 8 % MOST_KERNELS;
  while (kernels[slot].stub && kernels[slot].stub != stub)
    slot = (slot + 1) % MOST_KERNELS;
  return &kernels[slot];
}

static kernel *kernel_at(const void *stub) {
  kernel *k = slot_of(stub);
  if (!k->known_on)
    k->facts = read_kernel_facts(k->ptx, k->name);
  if (k->known_on != mock.gpu)
    k->allowance = 0;
  k->known_on = mock.gpu;
  return k;
}

static cudaError_t answer(void) {
  return ++mock.calls == mock.refuse_call ? last_error = (cudaError_t)INJECTED_ERROR : cudaSuccess;
}

static cudaError_t enqueue(void) {
  mock.after_refusal += mock.refuse_call > 0 && mock.calls >= mock.refuse_call;
  return answer();
}

static cudaError_t illegal(const kernel *k, const char *what, size_t amount) {
  if (!*mock.illegal)
    snprintf(mock.illegal, sizeof mock.illegal, "%s (%zu) in %s", what, amount, k->name);
  return last_error = cudaErrorInvalidValue;
}

static int lesser(int a, int b) { return a < b ? a : b; }

// Registers are not known without ptxas, but launch bounds set a lower limit.
static int resident_blocks(const kernel *k, int threads, size_t dynamic_bytes) {
  const size_t reserved = mock.gpu->architecture >= 80 ? KB : 0;
  const size_t shared = k->facts.static_shared_bytes + dynamic_bytes + reserved;
  const int by_shared = shared ? (int)((size_t)mock.gpu->shared_kb_per_sm * KB / shared) : INT32_MAX;
  return lesser(lesser(by_shared, k->facts.fewest_blocks ? k->facts.fewest_blocks : 1),
                lesser(mock.gpu->threads_per_sm / threads, mock.gpu->blocks_per_sm));
}

static cudaError_t launch(const kernel *k, dim3 grid, dim3 block, size_t dynamic_bytes) {
  const size_t shared = k->facts.static_shared_bytes + dynamic_bytes;
  const int most_threads = k->facts.most_threads ? k->facts.most_threads : THREADS_AT_ANY_REGISTER_COUNT;
  if (grid.x == 0 || grid.x > INT32_MAX)
    return illegal(k, "a grid out of range", grid.x);
  if (block.x == 0 || block.x > (unsigned)lesser(most_threads, MOST_THREADS))
    return illegal(k, "more threads than the launch bounds allow", block.x);
  if (k->allowance ? dynamic_bytes > (size_t)k->allowance : shared > SHARED_WITHOUT_OPT_IN)
    return illegal(k, "more shared memory than the kernel is allowed", shared);
  mock.launches++;
  return enqueue();
}

// The runtime's own names and parameters.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

// The handle of a module is its PTX: the first entry of an uncompressed fat binary.
void **__cudaRegisterFatBinary(void *wrapper) {
  const struct {
    uint32_t magic, version;
    const struct {
      uint32_t magic;
      uint16_t version, header_bytes;
    } * binary;
  } *fat = wrapper;
  const char *entry = (const char *)fat->binary + fat->binary->header_bytes;
  uint32_t entry_header_bytes;
  memcpy(&entry_header_bytes, entry + sizeof(uint32_t), sizeof entry_header_bytes);
  return (void **)(entry + entry_header_bytes);
}

void __cudaRegisterFunction(void **module, const char *stub, const char *name) {
  *slot_of(stub) = (kernel){.stub = stub, .ptx = (const char *)module, .name = name};
}

void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}

// Only a launch written with <<< >>> comes here, and our variants have none.
void __cudaInitModule(void) { abort(); }
void __cudaGetKernel(void) { abort(); }
void __cudaLaunchKernel(void) { abort(); }
void __cudaPopCallConfiguration(void) { abort(); }

cudaError_t cudaGetLastError(void) {
  const cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

const char *cudaGetErrorString(cudaError_t error) {
  return (int)error == INJECTED_ERROR ? "out of memory" : "invalid argument";
}

cudaError_t cudaGetDevice(int *device) {
  *device = mock.gpu->architecture; // so that nothing cached for one model serves another
  return answer();
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr which, int device) {
  switch (which) {
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: *value = mock.gpu->shared_kb_per_block * KB; break;
  case cudaDevAttrMultiProcessorCount: *value = mock.gpu->multiprocessors; break;
  case cudaDevAttrComputeCapabilityMajor: *value = device / 10; break;
  case cudaDevAttrComputeCapabilityMinor: *value = device % 10; break;
  case cudaDevAttrCooperativeLaunch: *value = 1; break;
  default: abort();
  }
  return answer();
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status) {
  (void)name, (void)version, (void)flags, (void)status;
  *function = NULL;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
  *attributes = (struct cudaFuncAttributes){.sharedSizeBytes = kernel_at(stub)->facts.static_shared_bytes};
  return answer();
}

cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute which, int value) {
  kernel *k = kernel_at(stub);
  const cudaError_t status = answer();
  if (which != cudaFuncAttributeMaxDynamicSharedMemorySize)
    abort();
  if (status != cudaSuccess)
    return status;
  if (value < 0 || k->facts.static_shared_bytes + value > (size_t)mock.gpu->shared_kb_per_block * KB)
    return illegal(k, "an allowance above the GPU's shared memory", value);
  if (k->allowance && k->allowance != value)
    return illegal(k, "a change of allowance, which other host threads would see", value);
  k->allowance = value;
  return status;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub, int threads,
                                                                   size_t dynamic_bytes, unsigned flags) {
  (void)flags;
  *blocks = resident_blocks(kernel_at(stub), threads, dynamic_bytes);
  return answer();
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub, void **arguments) {
  (void)arguments;
  const kernel *k = kernel_at(stub);
  if (config->numAttrs > 0 && mock.gpu->architecture < 90)
    return illegal(k, "a dependent launch before Hopper", config->numAttrs);
  return launch(k, config->gridDim, config->blockDim, config->dynamicSmemBytes);
}

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                        size_t dynamic_bytes, cudaStream_t stream) {
  (void)arguments, (void)stream;
  const kernel *k = kernel_at(stub);
  if (grid.x > (unsigned)(resident_blocks(k, (int)block.x, dynamic_bytes) * mock.gpu->multiprocessors))
    return illegal(k, "more blocks than can be resident", grid.x);
  return launch(k, grid, block, dynamic_bytes);
}

cudaError_t cudaMemsetAsync(void *at, int byte, size_t bytes, cudaStream_t stream) {
  (void)at, (void)byte, (void)bytes, (void)stream;
  return enqueue();
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  (void)to, (void)from, (void)bytes, (void)kind, (void)stream;
  return enqueue();
}

// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
