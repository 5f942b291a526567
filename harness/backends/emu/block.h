// A resident thread block: its threads, barriers, warp collectives and shared memory.
#ifndef EMU_BLOCK_H
#define EMU_BLOCK_H

#include "backends/emu/emu.h"
#include "base/random.h"

typedef struct block block;

typedef struct kernel_call {
  void (*kernel)(void *);
  void *arguments;
  int threads;
  size_t shared_bytes;
} kernel_call;

typedef enum block_state {
  BLOCK_YIELDED,
  BLOCK_SPINNING,   // it yielded only to wait for another block
  BLOCK_AT_BARRIER, // all its threads have just arrived at a __syncthreads
  BLOCK_FINISHED,
  BLOCK_FAILED
} block_state;

block *block_start(const kernel_call *call, unsigned index, bool stops_at_barriers);

// Runs until every thread has exited, has yielded, or waits for one that has yielded; or to a barrier.
block_state block_run(block *resident, random_stream *order);

// Why the block failed.
const char *block_error(const block *resident);

void block_free(block *resident);

#endif
