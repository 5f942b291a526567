// Streams and events. Work runs when it is enqueued, so nothing ever has to wait.
#include "backends/ptx/run/global_races.h"
#include "backends/ptx/runtime/runtime.h"
#include "base/memory.h"

#include <stdlib.h>

struct CUstream_st {
  bool has_waited;
};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaStream_t harness_stream(void) {
  static struct CUstream_st own = {true};
  return &own;
}

static bool is_default(cudaStream_t stream) { return (uintptr_t)stream <= (uintptr_t)cudaStreamPerThread; }

bool follows_harness_stream(cudaStream_t stream) { return !is_default(stream) && stream->has_waited; }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  (void)flags;
  *stream = allocate_zeroed(1, sizeof **stream);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (is_default(stream) || stream == harness_stream())
    return refuse(cudaErrorInvalidValue, "the stream is not the caller's to destroy");
  free(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  (void)event, (void)flags;
  if (!is_default(stream))
    stream->has_waited = true;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
  races_drain_stream();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  (void)stream;
  return cudaDeviceSynchronize();
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  (void)stream;
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
  (void)stream;
  return cudaGetDevice(device);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  (void)flags;
  *event = allocate_zeroed(1, 1);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  (void)event;
  return cudaStreamSynchronize(stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return cudaEventRecord(event, NULL); }

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
