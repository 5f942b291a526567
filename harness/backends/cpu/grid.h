// Running a grid on the CPU, for both backends that do. Blocks start in a shuffled order, and whenever one
// yields another gets a turn, so a kernel whose blocks talk to each other sees many of them resident at once.
// Blocks also take turns at their barriers, which shows a kernel that keeps something of its own in global
// memory that they all share.
#ifndef CPU_GRID_H
#define CPU_GRID_H

#include "backends/backend.h"
#include "base/random.h"

#include <stdbool.h>

typedef enum block_state {
  BLOCK_YIELDED,
  BLOCK_SPINNING,   // it yielded only to wait for another block
  BLOCK_AT_BARRIER, // all its threads have just arrived at a __syncthreads
  BLOCK_FINISHED,
  BLOCK_FAILED
} block_state;

// Each backend has its own kind of block.
typedef struct block block;

typedef struct grid {
  int64_t blocks;
  int most_resident;
  const void *kernel;
  block *(*start)(const void *kernel, int64_t index, bool stops_at_barriers);
  // Runs until every thread has exited, has yielded, or waits for one that has yielded; or to a barrier.
  block_state (*run)(block *resident, random_stream *order);
  // Why the block failed; or where it spins, or null.
  const char *(*explain)(const block *resident);
  void (*release)(block *resident);
  // Whether CUDA promises that all the blocks are resident.
  bool (*is_cooperative)(const void *kernel);
  // Null, or a lower limit than `most_resident`. It is slow, so it is asked only once so many are resident.
  int (*really_resident)(const void *kernel);
  int surely_resident;
} grid;

void grid_schedule(uint64_t seed, bool ordered_blocks);
void grid_hinder(hindrance conditions);
const hindrance *grid_hindrance(void);

// Runs to the end, or to the first error. After an error, nothing runs until that has been taken.
void grid_run(const grid *g);

// Only the first error is kept.
void grid_report(const char *error);
const char *grid_take_error(void);

// Whether the latest error only says that the launch was given up as too slow.
bool grid_was_abandoned(void);

#endif
