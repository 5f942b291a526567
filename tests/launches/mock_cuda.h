// A CUDA runtime that runs nothing. It answers as the chosen GPU would, and refuses what that GPU would
// refuse.
#ifndef TESTS_MOCK_CUDA_H
#define TESTS_MOCK_CUDA_H

#include <stdbool.h>
#include <stddef.h>

// The limits of one architecture, from the CUDA programming guide.
typedef struct gpu_model {
  int architecture, multiprocessors;
  int threads_per_sm, blocks_per_sm;
  int shared_kb_per_sm, shared_kb_per_block;
} gpu_model;

typedef struct mock_cuda {
  const gpu_model *gpu;
  long calls;            // those that could have failed
  long refuse_call;      // the call with this number fails, unless it is 0
  long launches;         // accepted ones
  long after_refusal;    // launches, fills and copies that came after the refused call
  char illegal[1 << 12]; // empty, or the first launch that the GPU would not have accepted
} mock_cuda;

extern mock_cuda mock;

enum { INJECTED_ERROR = 2 }; // cudaErrorMemoryAllocation

// What a kernel's PTX says about it.
typedef struct kernel_facts {
  size_t static_shared_bytes;
  int most_threads, fewest_blocks; // its launch bounds, or 0
} kernel_facts;

kernel_facts read_kernel_facts(const char *ptx, const char *name);

#endif
