// Carrying out a plan: case, input, reference, variant, check, count and time, results.
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "results/run_folder.h"

typedef struct outcome {
  row *rows; // they point into the plan
  int row_count;
  int verified, failed, unsupported;
  bool device_lost; // a crash left the device unusable, so the run stopped early
} outcome;

// With a folder, each trial is verified, counted, timed and written. Without, it is verified and probed.
outcome run_plan(const plan *p, const device *on, run_folder *folder);

#endif
