// Streams and events. Work runs when it is enqueued, so a wait only changes what counts as a race.
#include "backends/ptx/run/stream_order.h"
#include "backends/ptx/runtime/runtime.h"
#include "base/memory.h"
#include "sortlab.h"

#include <stdlib.h>

struct CUstream_st {
  int number;
};

struct CUevent_st {
  frontier recorded;
};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaStream_t harness_stream(void) {
  static struct CUstream_st own = {HARNESS_STREAM};
  return &own;
}

int number_of_stream(cudaStream_t stream) {
  return !stream || stream == cudaStreamLegacy ? LEGACY_STREAM
         : stream == cudaStreamPerThread       ? PER_THREAD_STREAM
                                               : stream->number;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  *stream = allocate_zeroed(1, sizeof **stream);
  (*stream)->number = stream_new(!(flags & cudaStreamNonBlocking));
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  (void)priority;
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (number_of_stream(stream) <= HARNESS_STREAM)
    return refuse(cudaErrorInvalidValue, "the stream is not the caller's to destroy");
  stream_destroy(stream->number);
  free(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  (void)flags;
  stream_wait(number_of_stream(stream), &event->recorded);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
  runtime.habits |= SORTLAB_WAITS;
  host_wait_for_device();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  runtime.habits |= SORTLAB_WAITS;
  host_wait_for_stream(number_of_stream(stream));
  return cudaSuccess;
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
  *event = allocate_zeroed(1, sizeof **event);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  free(event ? event->recorded.serials : NULL);
  free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  stream_record(number_of_stream(stream), &event->recorded);
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  (void)flags;
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  runtime.habits |= SORTLAB_WAITS;
  host_wait(&event->recorded);
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

// There are no times here, but code that takes its own should still run.
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  (void)start, (void)end;
  *milliseconds = 0;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
