// Writing a run: results.csv, samples.csv and run.json. docs/results.md describes the format.
#ifndef STORE_RUN_FOLDER_H
#define STORE_RUN_FOLDER_H

#include "measure/timer.h"
#include "plan/plan.h"
#include "store/description.h"
#include "store/row.h"

// How far the files are whole. It lives in lasting memory, so that a new worker carries on from there.
typedef struct run_mark {
  bool is_set;
  int64_t rows, last_case;
  size_t results_bytes, samples_bytes;
  double started; // on the clock, as if there had been no break
} run_mark;

typedef struct run_folder {
  const char *path;
  description about;
  run_mark *mark;
  out_file results, samples;
  int lock;
  double last_sync;
  bool is_profile; // it also gets kernels.csv
} run_folder;

// Starts a run in a new or empty folder, and takes over `about`. With `resume`, a folder that holds a part of
// the same run is cut back to its last whole case and carried on.
run_folder run_folder_open(const char *path, description about, const plan *p, bool resume, run_mark *mark);

// Writes the rows of one case with their timings. timings[count] is the floor's.
void run_folder_add(run_folder *folder, const result_row *rows, const timing *timings, int count);

// Marks the run as complete.
void run_folder_close(run_folder *folder);

#endif
