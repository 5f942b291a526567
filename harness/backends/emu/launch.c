// Launching a kernel on the emulator.
#include "backends/emu/block.h"

enum {
  MAX_RESIDENT_BLOCKS = 256,
  MAX_RESIDENT_THREADS = 24576 // each needs two of the 65530 mappings that Linux allows a process
};

void emu_schedule(uint64_t seed, bool ordered_blocks) { grid_schedule(seed, ordered_blocks); }

const char *emu_take_error(void) { return grid_take_error(); }

static bool used_foreign_stream;

void *emu_stream(void) { return &used_foreign_stream; }

void emu_use_stream(void *stream) { used_foreign_stream |= stream != emu_stream(); }

bool emu_take_foreign_stream(void) {
  const bool used = used_foreign_stream;
  used_foreign_stream = false;
  return used;
}

int emu_resident_blocks(int threads) {
  return MAX_RESIDENT_THREADS / threads < MAX_RESIDENT_BLOCKS ? MAX_RESIDENT_THREADS / threads
                                                              : MAX_RESIDENT_BLOCKS;
}

const char *emu_check_launch(int64_t blocks, int threads, size_t shared_bytes) {
  if (blocks < 1 || blocks > INT32_MAX)
    return "invalid launch: a grid has from 1 to 2^31 - 1 blocks";
  if (threads < 1 || threads > EMU_MAX_THREADS)
    return "invalid launch: a block has from 1 to 1024 threads";
  return shared_bytes > EMU_SHARED_BYTES ? "invalid launch: a block has up to 227 KB of shared memory" : NULL;
}

static bool uses_grid_barrier(const void *kernel) {
  (void)kernel;
  return emu_now.arrived_blocks > 0;
}

void emu_launch(int64_t blocks, int threads, size_t shared_bytes, void (*kernel)(void *), void *arguments) {
  const char *refusal = emu_check_launch(blocks, threads, shared_bytes);
  if (refusal) {
    grid_report(refusal);
    return;
  }
  emu_now = (emu_position){.block_size = {(unsigned)threads}, .grid_size = {(unsigned)blocks}};
  const kernel_call call = {kernel, arguments, threads, shared_bytes};
  grid_run(&(grid){blocks, emu_resident_blocks(threads), &call, block_start, block_run, block_error,
                   block_free, uses_grid_barrier});
}
