// Carrying out a plan: case, input, reference, variant, check, count and time, results.
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "results/run_folder.h"
#include "results/summary.h"

enum { MAX_SCORES = 1 << 16 };

// All that a new worker must know to carry on. It lives in lasting memory.
typedef struct bookmark {
  bool planned; // so the notes on the plan have been printed
  run_mark files;
  // Without a folder:
  int64_t last_case;
  bool any_failed;
  score scores[MAX_SCORES]; // for each subject of each stage
} bookmark;

// Runs the cases after the bookmark. With a folder, each trial is verified, counted, timed and written.
// Without, it is verified, counted, probed and scored, and a subject's first failure is shrunk.
void run_plan(const plan *p, const device *on, run_folder *folder, bookmark *mark, bool fail_fast);

#endif
