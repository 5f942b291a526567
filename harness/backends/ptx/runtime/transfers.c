// Allocating, filling and copying memory.
#include "backends/ptx/run/global_races.h"
#include "backends/ptx/runtime/kernels.h"
#include "backends/ptx/runtime/profile.h"

#include <stdlib.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

cudaError_t cudaMalloc(void **memory, size_t bytes) {
  enum { JUNK = 0xCD };
  const uint64_t address = buffer_new(bytes);
  *memory = (void *)address;
  if (!address)
    return refuse(cudaErrorMemoryAllocation, "%zu bytes were asked for", bytes);
  memset(contents_at(address, bytes), JUNK, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
  return !memory || buffer_free((uintptr_t)memory)
             ? cudaSuccess
             : refuse(cudaErrorInvalidValue, "cudaFree was given no buffer");
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  return status != cudaSuccess ? status : cudaMalloc(memory, bytes);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  return status != cudaSuccess ? status : cudaFree(memory);
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
  *memory = malloc(bytes ? bytes : 1);
  return *memory ? cudaSuccess : refuse(cudaErrorMemoryAllocation, "%zu bytes were asked for", bytes);
}

cudaError_t cudaFreeHost(void *memory) {
  free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *at, int byte, size_t bytes, cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  if (status != cudaSuccess || runtime.only_checks_launches || bytes == 0)
    return status;
  uint8_t *contents = contents_at((uintptr_t)at, bytes);
  if (!contents)
    return refuse(cudaErrorInvalidValue, "out of bounds: a fill of %zu bytes is not within one buffer",
                  bytes);
  races_drain_stream();
  profile_transfer("memset", bytes);
  memset(contents, byte, bytes);
  return cudaSuccess;
}

// Null if a side is not where the kind of the copy says.
static void *side_of_copy(const void *at, size_t bytes, bool must_be_on_device) {
  return must_be_on_device || buffer_near((uintptr_t)at) ? contents_at((uintptr_t)at, bytes) : (void *)at;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  if (status != cudaSuccess || runtime.only_checks_launches || bytes == 0)
    return status;
  const bool within_device = kind == cudaMemcpyDeviceToDevice;
  void *target = side_of_copy(to, bytes, within_device || kind == cudaMemcpyHostToDevice);
  const void *source = side_of_copy(from, bytes, within_device || kind == cudaMemcpyDeviceToHost);
  if (!target || !source)
    return refuse(cudaErrorInvalidValue,
                  "out of bounds: the %s of a copy of %zu bytes is not within one buffer",
                  target ? "source" : "target", bytes);
  races_drain_stream();
  profile_transfer("memcpy", 2 * bytes);
  memmove(target, source, bytes);
  return cudaSuccess;
}

// The host waits for these, so a variant that has waited for its stream may use them.
cudaError_t cudaMemset(void *at, int byte, size_t bytes) {
  return cudaMemsetAsync(at, byte, bytes, harness_stream());
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind, harness_stream());
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  *address = (void *)variable_address(symbol);
  return *address ? cudaSuccess
                  : refuse(cudaErrorInvalidSymbol, "it is no __device__ or __constant__ variable");
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *address;
  const cudaError_t status = cudaGetSymbolAddress(&address, symbol);
  return status != cudaSuccess ? status
                               : cudaMemcpyAsync((char *)address + offset, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  void *address;
  const cudaError_t status = cudaGetSymbolAddress(&address, symbol);
  return status != cudaSuccess ? status : cudaMemcpyAsync(to, (char *)address + offset, bytes, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, harness_stream());
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, harness_stream());
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
