// Allocating, filling and copying memory.
#include "backends/ptx/run/global_races.h"
#include "backends/ptx/runtime/kernels.h"
#include "backends/ptx/runtime/profile.h"

#include <stdlib.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

static cudaError_t hand_out(void **memory, uint64_t address, size_t bytes) {
  enum { JUNK = 0xCD };
  runtime.habits |= SORTLAB_ALLOCATES;
  *memory = (void *)address;
  if (!address)
    return refuse(cudaErrorMemoryAllocation, "%zu bytes were asked for", bytes);
  memset(contents_at(address, bytes), JUNK, bytes);
  return cudaSuccess;
}

static cudaError_t take_back(void *memory) {
  return !memory || buffer_free((uintptr_t)memory)
             ? cudaSuccess
             : refuse(cudaErrorInvalidValue, "what was freed is no buffer");
}

cudaError_t cudaMalloc(void **memory, size_t bytes) { return hand_out(memory, buffer_new(bytes), bytes); }

cudaError_t cudaFree(void *memory) {
  if (memory)
    cudaDeviceSynchronize();
  return take_back(memory);
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  return status != cudaSuccess ? status : cudaMalloc(memory, bytes);
}

// Work on another stream that still uses the memory races with this.
cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  const buffer *freed = buffer_near((uintptr_t)memory);
  if (status == cudaSuccess && freed)
    record_transfer("cudaFreeAsync", number_of_stream(stream),
                    whole_location((uintptr_t)memory, freed->bytes), (location){0}, freed->bytes);
  return status != cudaSuccess ? status : take_back(memory);
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
  return hand_out(memory, buffer_new_on_host(bytes), bytes);
}
cudaError_t cudaFreeHost(void *memory) { return cudaFree(memory); }

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags) {
  (void)flags;
  return cudaMallocHost(memory, bytes);
}

cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned flags) {
  return cudaHostAlloc(memory, bytes, flags);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
  (void)flags;
  *on_device = on_host;
  return buffer_near((uintptr_t)on_host) ? cudaSuccess
                                         : refuse(cudaErrorInvalidValue, "the memory is not pinned");
}

void *sortlab_bound_piece(void *piece, size_t bytes) {
  const uint64_t address = runtime.only_checks_launches ? 0 : buffer_piece((uintptr_t)piece, bytes);
  return address ? (void *)address : piece;
}

cudaError_t cudaMemsetAsync(void *at, int byte, size_t bytes, cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  if (status != cudaSuccess || runtime.only_checks_launches || bytes == 0)
    return status;
  const location to = whole_location((uintptr_t)at, bytes);
  if (!to.bytes)
    return refuse(cudaErrorInvalidValue, "out of bounds: a fill of %zu bytes is not within one buffer",
                  bytes);
  record_transfer("a memset", number_of_stream(stream), to, (location){0}, bytes);
  profile_transfer("memset", bytes);
  memset(to.bytes, byte, bytes);
  return cudaSuccess;
}

// It has no bytes if a side is not where the kind of the copy says, and no buffer if it is in pageable
// memory.
static location side_of_copy(const void *at, size_t bytes, bool must_be_on_device) {
  return must_be_on_device || buffer_near((uintptr_t)at) ? whole_location((uintptr_t)at, bytes)
                                                         : (location){.bytes = (uint8_t *)at};
}

static bool is_pinned(const void *at) { return contents_at((uintptr_t)at, 0) == at; }

// A copy to pageable memory is over when the call returns.
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const cudaError_t status = admit_work(stream);
  if (status != cudaSuccess || runtime.only_checks_launches || bytes == 0)
    return status;
  const bool within_device = kind == cudaMemcpyDeviceToDevice;
  const location target = side_of_copy(to, bytes, within_device || kind == cudaMemcpyHostToDevice);
  const location source = side_of_copy(from, bytes, within_device || kind == cudaMemcpyDeviceToHost);
  if (!target.bytes || !source.bytes)
    return refuse(cudaErrorInvalidValue,
                  "out of bounds: the %s of a copy of %zu bytes is not within one buffer",
                  target.bytes ? "source" : "target", bytes);
  record_transfer("a memcpy", number_of_stream(stream), target, source, bytes);
  profile_transfer("memcpy", 2 * bytes);
  memmove(target.bytes, source.bytes, bytes);
  return target.in ? cudaSuccess : cudaStreamSynchronize(stream);
}

// These two are on the default stream. As CUDA's notes on synchronisation say, the host waits for neither a
// fill nor a copy within the device, and a copy from pageable memory may still be on its way.
cudaError_t cudaMemset(void *at, int byte, size_t bytes) { return cudaMemsetAsync(at, byte, bytes, NULL); }

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  if (!buffer_near((uintptr_t)from))
    cudaStreamSynchronize(NULL);
  const cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, NULL);
  return status == cudaSuccess && (is_pinned(to) || is_pinned(from)) ? cudaStreamSynchronize(NULL) : status;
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
  void *address;
  const cudaError_t status = cudaGetSymbolAddress(&address, symbol);
  return status != cudaSuccess ? status : cudaMemcpy((char *)address + offset, from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, NULL);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
