// A run on disk: results.csv, samples.csv and run.json. docs/results.md describes the format.
#ifndef RESULTS_RUN_FOLDER_H
#define RESULTS_RUN_FOLDER_H

#include "base/files.h"
#include "measure/timer.h"
#include "plan/plan.h"
#include "results/row.h"

enum { RESULTS_FORMAT_VERSION = 1 };

typedef struct run_folder {
  const char *path;
  const device *on;
  text description; // run.json, but for its last fields
  out_file results, samples;
  int64_t rows;
  double started;
} run_folder;

// Creates the folder. `experiment` is a name, or null. `arguments` follow the program's name, up to a null.
run_folder run_folder_open(const char *path, const device *on, const plan *p, const char *experiment,
                           char *const *arguments);

// Writes the rows of one case with their timings. timings[count] is the floor's.
void run_folder_add(run_folder *folder, const row *rows, const timing *timings, int count);

void run_folder_close(run_folder *folder, bool complete);

#endif
