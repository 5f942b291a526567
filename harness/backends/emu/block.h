// A resident thread block: its threads, barriers, warp collectives and shared memory.
#ifndef EMU_BLOCK_H
#define EMU_BLOCK_H

#include "backends/cpu/grid.h"
#include "backends/emu/emu.h"

typedef struct kernel_call {
  void (*kernel)(void *);
  void *arguments;
  int threads;
  size_t shared_bytes;
} kernel_call;

// What a `grid` needs, for a kernel_call.
bool block_is_running(void);

block *block_start(const void *kernel, int64_t index, bool stops_at_barriers);
block_state block_run(block *resident, random_stream *order);
const char *block_error(const block *resident);
void block_free(block *resident);

#endif
