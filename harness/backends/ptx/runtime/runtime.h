// The state of our CUDA runtime, which stands in for libcudart. Every call is over when it returns.
#ifndef PTX_RUNTIME_H
#define PTX_RUNTIME_H

#include "backends/code/gpus.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ptx_runtime {
  const gpu_model *gpu;
  bool only_checks_launches; // nothing runs, and no memory is touched
  uint32_t habits;           // as promises
  // Null, or decides whether a call is refused. It lets a test play a GPU that fails.
  cudaError_t (*admit)(bool enqueues);
  const char *last_refusal; // null, or why a call was illegal; asking for the error does not clear it
} ptx_runtime;

extern ptx_runtime runtime;

// Starts a query, or a call that puts work on a stream. Unless they return cudaSuccess, the call must not go
// on.
cudaError_t admit_query(void);
cudaError_t admit_work(cudaStream_t stream);

// Fails a call. cudaGetErrorString adds the reason to its text.
cudaError_t refuse(cudaError_t error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Each function of the toolkit's that we lack comes here.
int runtime_lacks(const char *function);

// The one that the harness hands out.
cudaStream_t harness_stream(void);

// Its number in run/stream_order.h.
int number_of_stream(cudaStream_t stream);

#endif
