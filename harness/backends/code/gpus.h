// The GPUs that the ptx backend can stand in for, with their limits from the CUDA programming guide, and how
// many blocks fit on a multiprocessor.
#ifndef CODE_GPUS_H
#define CODE_GPUS_H

#include <stddef.h>

enum {
  KB = 1024,
  SHARED_WITHOUT_OPT_IN = 48 * KB,
  MOST_THREADS = 1024,
  MOST_BLOCK_DEPTH = 64,
  MOST_GRID_HEIGHT = 65535,
  REGISTERS_PER_SM = 65536,
  MOST_THREAD_REGISTERS = 255
};

typedef struct gpu_model {
  const char *name;
  int architecture, multiprocessors;
  int threads_per_sm, blocks_per_sm;
  int shared_kb_per_sm, shared_kb_per_block, l2_mb;
} gpu_model;

// Null if we have none of that architecture.
const gpu_model *gpu_of(int architecture);

// The shared memory that the driver takes for each block.
static inline int reserved_shared_bytes(const gpu_model *gpu) { return gpu->architecture >= 80 ? KB : 0; }

// The most threads in a block, if each has so many registers.
int threads_with_registers(int registers);

int blocks_per_multiprocessor(const gpu_model *gpu, int threads, int registers, size_t shared_bytes);

// The share of a multiprocessor's warps that can be resident.
double occupancy_of(const gpu_model *gpu, int threads, int registers, size_t shared_bytes);

#endif
