// Timing the trials of one case against each other and against the copy floor.
#ifndef MEASURE_TIMER_H
#define MEASURE_TIMER_H

#include "check/trial.h"

// Sample i comes from round i. The count is 0 for a trial that has no time.
typedef struct timing {
  double *gpu_us, *wall_us, *sm_mhz;
  int count;
  int throttled; // samples that were discarded and taken again
} timing;

// How many copies of the buffers a case needs: a graph gives each of its launches a fresh one.
int timing_replicas(const test_case *c);

// The bytes that the problem must read and write once.
size_t floor_bytes(const workspace *w);

// Runs the verified trials in seeded random order, round after round, and checks every output. No
// launch gets an input that its variant has seen before. Fills
// timings[0..count) for the trials and timings[count] for the floor. A trial that fails keeps no time.
void time_trials(trial *trials, int count, workspace *w, const test_case *c, int rounds, timing *timings);

void timing_free(timing *t);

#endif
