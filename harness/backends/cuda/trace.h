// When each kernel, fill and copy ran, from CUPTI. That is loaded only here, since it slows every launch.
#ifndef CUDA_TRACE_H
#define CUDA_TRACE_H

#include "backends/cuda/kernel_list.h"

// Ends the program if CUPTI cannot be used.
void trace_start(void);

// Once the GPU is idle: adds what it did since the start, less the first `skipped` activities.
void trace_end(kernel_list *list, int skipped);

// Enqueues work inside the NVTX range "sortlab", by which ncu picks its kernels.
void enqueue_in_range(task work, void *stream);

#endif
