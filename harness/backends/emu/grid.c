// Running a grid. Blocks start in a shuffled order, and whenever one yields another gets a turn, so a
// kernel whose blocks talk to each other sees many of them resident at once. Blocks also take turns at their
// barriers, which shows a kernel that keeps something of its own in global memory that they all share.
#include "backends/emu/block.h"

#include <stdio.h>
#include <string.h>

enum {
  MAX_RESIDENT_BLOCKS = 256,
  MAX_RESIDENT_THREADS = 24576, // each needs two of the 65530 mappings that Linux allows a process
  // Switching between blocks is slow, so only the first of a grid stop at barriers, and a few at a time.
  BLOCKS_STOPPED_AT_BARRIERS = 24,
  RESIDENT_AT_BARRIERS = 3,
  PATIENCE = 200 // fruitless turns per resident block before the grid counts as deadlocked
};

static random_stream order;
static bool blocks_start_in_order;
static char error[320];
static bool failed;

void emu_schedule(uint64_t seed, bool ordered_blocks) {
  order = (random_stream){.seed = seed};
  blocks_start_in_order = ordered_blocks;
}

const char *emu_take_error(void) {
  const bool had_error = failed;
  failed = false;
  return had_error ? error : NULL;
}

static bool used_foreign_stream;

void *emu_stream(void) { return &used_foreign_stream; }

void emu_use_stream(void *stream) { used_foreign_stream |= stream != emu_stream(); }

bool emu_take_foreign_stream(void) {
  const bool used = used_foreign_stream;
  used_foreign_stream = false;
  return used;
}

static void report(const char *why) {
  snprintf(error, sizeof error, "%s", why);
  failed = true;
}

int emu_resident_blocks(int threads) {
  return MAX_RESIDENT_THREADS / threads < MAX_RESIDENT_BLOCKS ? MAX_RESIDENT_THREADS / threads
                                                              : MAX_RESIDENT_BLOCKS;
}

static int64_t common_divisor(int64_t a, int64_t b) { return b == 0 ? a : common_divisor(b, a % b); }

static void run_grid(const kernel_call *call, int64_t blocks) {
  // Block k of the start order is (first + k * stride) mod blocks.
  const int64_t first = blocks_start_in_order ? 0 : random_below(&order, blocks);
  int64_t stride = blocks_start_in_order ? 1 : 1 + random_below(&order, blocks);
  while (common_divisor(stride, blocks) != 1)
    ++stride;
  // Sweeping from the newest block to the oldest makes every look-back as long as it can be.
  const bool newest_first = random_word(&order) % 2;
  const int capacity = emu_resident_blocks(call->threads);

  block *residents[MAX_RESIDENT_BLOCKS];
  int count = 0, turn = 0, fruitless_turns = 0;
  block_state state = BLOCK_FINISHED;
  for (int64_t started = 0; !failed && (started < blocks || count > 0);) {
    const bool has_waited = state == BLOCK_YIELDED || state == BLOCK_SPINNING;
    if (started < blocks && count < (has_waited ? capacity : RESIDENT_AT_BARRIERS)) {
      const bool stops = blocks > 1 && started < BLOCKS_STOPPED_AT_BARRIERS;
      residents[count] = block_start(call, (unsigned)((first + started++ * stride) % blocks), stops);
      turn = count++;
    } else {
      turn = newest_first ? (turn + count - 1) % count : (int)random_below(&order, count);
    }
    state = block_run(residents[turn], &order);
    fruitless_turns = state == BLOCK_SPINNING ? fruitless_turns + 1 : 0;
    if (state == BLOCK_FAILED) {
      report(block_error(residents[turn]));
    } else if (state == BLOCK_FINISHED) {
      block_free(residents[turn]);
      memmove(residents + turn, residents + turn + 1, (size_t)(--count - turn) * sizeof(block *));
    } else if (fruitless_turns > PATIENCE * capacity) {
      report("deadlock: every resident block waits for a write that never comes");
    }
  }
  while (count > 0)
    block_free(residents[--count]);
}

const char *emu_check_launch(int64_t blocks, int threads, size_t shared_bytes) {
  if (blocks < 1 || blocks > INT32_MAX)
    return "invalid launch: a grid has from 1 to 2^31 - 1 blocks";
  if (threads < 1 || threads > EMU_MAX_THREADS)
    return "invalid launch: a block has from 1 to 1024 threads";
  return shared_bytes > EMU_SHARED_BYTES ? "invalid launch: a block has up to 227 KB of shared memory" : NULL;
}

void emu_launch(int64_t blocks, int threads, size_t shared_bytes, void (*kernel)(void *), void *arguments) {
  const char *refusal = emu_check_launch(blocks, threads, shared_bytes);
  if (refusal && !failed)
    report(refusal);
  if (failed)
    return;
  emu_now = (emu_position){.block_size = {(unsigned)threads}, .grid_size = {(unsigned)blocks}};
  run_grid(&(kernel_call){kernel, arguments, threads, shared_bytes}, blocks);
}
