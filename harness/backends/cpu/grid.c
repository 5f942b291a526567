#include "backends/cpu/grid.h"

#include "backends/cpu/tracer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  // Switching between blocks is slow, so only the first of a grid stop at barriers, and a few at a time.
  BLOCKS_STOPPED_AT_BARRIERS = 24,
  RESIDENT_AT_BARRIERS = 3,
  MOST_TURNS_AWAKE = 4,
  // Fruitless turns before the grid counts as deadlocked.
  PATIENCE_PER_BLOCK = 200,
  LEAST_PATIENCE = 20000
};

static random_stream order;
static bool blocks_start_in_order;
static hindrance hindered;
static char error[1024];
static bool failed;

void grid_schedule(uint64_t seed, bool ordered_blocks) {
  order = (random_stream){.seed = seed};
  blocks_start_in_order = ordered_blocks;
  hindered = (hindrance){0};
}

void grid_hinder(hindrance conditions) { hindered = conditions; }
const hindrance *grid_hindrance(void) { return &hindered; }

bool grid_was_abandoned(void) { return strstr(error, TOO_SLOW) != NULL; }

void grid_report(const char *why) {
  if (!failed)
    snprintf(error, sizeof error, "%s", why);
  failed = true;
}

const char *grid_take_error(void) {
  const bool had_error = failed;
  failed = false;
  if (!had_error)
    *error = '\0';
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

  block **residents = calloc((size_t)g->most_resident + RESIDENT_AT_BARRIERS + 1, sizeof(block *));
  if (!residents) {
    grid_report("out of memory for the blocks of a grid");
    return;
  }
  // After a few turns, the starved block sleeps until the others have ended, or are all waiting.
  block *starved = NULL, *sleeper = NULL;
  int64_t turns_awake = hindered.starved > 0 ? 1 + random_below(&order, MOST_TURNS_AWAKE) : 0;
  int count = 0, turn = 0, fruitless_turns = 0;
  block_state state = BLOCK_FINISHED;
  for (int64_t started = 0; !failed && (started < blocks || count > 0 || sleeper);) {
    const bool has_waited = state == BLOCK_YIELDED || state == BLOCK_SPINNING;
    int64_t room = has_waited ? g->most_resident : RESIDENT_AT_BARRIERS;
    if (g->really_resident && started < blocks && count + (sleeper != NULL) >= g->surely_resident &&
        has_waited)
      room = g->really_resident(g->kernel);
    if (hindered.most_resident > 0 && hindered.most_resident < room && !g->is_cooperative(g->kernel))
      room = hindered.most_resident;
    const bool may_start = started < blocks && count + (sleeper != NULL) < room;
    if (may_start) {
      const bool stops =
          blocks > 1 && (started < BLOCKS_STOPPED_AT_BARRIERS || started + 1 == hindered.starved);
      residents[count] =
          g->start(g->kernel, (int64_t)((first + (__int128)started++ * stride) % blocks), stops);
      starved = started == hindered.starved ? residents[count] : starved;
      turn = count++;
    } else if (count == 0 || (sleeper && fruitless_turns > 2 * count)) {
      residents[turn = count++] = sleeper;
      sleeper = NULL;
    } else {
      turn = newest_first ? (turn + count - 1) % count : (int)random_below(&order, count);
    }
    block *own = residents[turn];
    state = g->run(own, &order);
    fruitless_turns = state == BLOCK_SPINNING ? fruitless_turns + 1 : 0;
    const bool falls_asleep = own == starved && state != BLOCK_FINISHED && --turns_awake == 0;
    if (state == BLOCK_FAILED) {
      grid_report(g->explain(own));
    } else if (tracer_is_over_limit()) {
      grid_report(OVER_THE_LIMIT);
    } else if (state == BLOCK_FINISHED || falls_asleep) {
      if (falls_asleep)
        sleeper = own;
      else
        g->release(own);
      starved = own == starved ? NULL : starved;
      memmove(residents + turn, residents + turn + 1, (size_t)(--count - turn) * sizeof(block *));
    } else if (fruitless_turns > LEAST_PATIENCE + PATIENCE_PER_BLOCK * count) {
      report_deadlock(g->explain(own));
    }
  }
  if (sleeper)
    g->release(sleeper);
  while (count > 0)
    g->release(residents[--count]);
  free(residents);
}
