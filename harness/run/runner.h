// Carrying out a plan: case, input, reference, variant, check, count and time, results.
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "store/run_folder.h"

// All that a new worker must know to carry on. It lives in lasting memory.
typedef struct bookmark {
  bool planned; // so the notes on the plan have been printed
  run_mark files;
} bookmark;

// Runs the cases after the bookmark. Each trial is verified, counted, timed and written.
void run_plan(const plan *p, const device *on, run_folder *folder, bookmark *mark);

#endif
