#include "backends/cpu/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  // Switching between blocks is slow, so only the first of a grid stop at barriers, and a few at a time.
  BLOCKS_STOPPED_AT_BARRIERS = 24,
  RESIDENT_AT_BARRIERS = 3,
  // Fruitless turns before the grid counts as deadlocked.
  PATIENCE_PER_BLOCK = 200,
  LEAST_PATIENCE = 20000
};

static random_stream order;
static bool blocks_start_in_order;
static char error[1024];
static bool failed;

void grid_schedule(uint64_t seed, bool ordered_blocks) {
  order = (random_stream){.seed = seed};
  blocks_start_in_order = ordered_blocks;
}

void grid_report(const char *why) {
  if (!failed)
    snprintf(error, sizeof error, "%s", why);
  failed = true;
}

const char *grid_take_error(void) {
  const bool had_error = failed;
  failed = false;
  return had_error ? error : NULL;
}

static void report_deadlock(const char *place) {
  char why[sizeof error];
  snprintf(why, sizeof why, "deadlock: every resident block waits for a write that never comes%s%s",
           place ? ", at " : "", place ? place : "");
  grid_report(why);
}

static int64_t common_divisor(int64_t a, int64_t b) { return b == 0 ? a : common_divisor(b, a % b); }

void grid_run(const grid *g) {
  // Block k of the start order is (first + k * stride) mod blocks.
  const int64_t blocks = g->blocks, first = blocks_start_in_order ? 0 : random_below(&order, blocks);
  int64_t stride = blocks_start_in_order ? 1 : 1 + random_below(&order, blocks);
  while (common_divisor(stride, blocks) != 1)
    ++stride;
  // Sweeping from the newest block to the oldest makes every look-back as long as it can be.
  const bool newest_first = random_word(&order) % 2;

  block **residents = calloc((size_t)g->most_resident + RESIDENT_AT_BARRIERS, sizeof(block *));
  if (!residents) {
    grid_report("out of memory for the blocks of a grid");
    return;
  }
  int count = 0, turn = 0, fruitless_turns = 0;
  block_state state = BLOCK_FINISHED;
  for (int64_t started = 0; !failed && (started < blocks || count > 0);) {
    const bool has_waited = state == BLOCK_YIELDED || state == BLOCK_SPINNING;
    if (count == 0 || (started < blocks && count < (has_waited ? g->most_resident : RESIDENT_AT_BARRIERS))) {
      const bool stops = blocks > 1 && started < BLOCKS_STOPPED_AT_BARRIERS;
      residents[count] =
          g->start(g->kernel, (int64_t)((first + (__int128)started++ * stride) % blocks), stops);
      turn = count++;
    } else {
      turn = newest_first ? (turn + count - 1) % count : (int)random_below(&order, count);
    }
    state = g->run(residents[turn], &order);
    fruitless_turns = state == BLOCK_SPINNING ? fruitless_turns + 1 : 0;
    if (state == BLOCK_FAILED) {
      grid_report(g->explain(residents[turn]));
    } else if (state == BLOCK_FINISHED) {
      g->release(residents[turn]);
      memmove(residents + turn, residents + turn + 1, (size_t)(--count - turn) * sizeof(block *));
    } else if (fruitless_turns > LEAST_PATIENCE + PATIENCE_PER_BLOCK * count) {
      report_deadlock(g->explain(residents[turn]));
    }
  }
  while (count > 0)
    g->release(residents[--count]);
  free(residents);
}
