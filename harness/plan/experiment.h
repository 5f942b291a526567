// An experiment: the sweeps and figures of one .ini file.
#ifndef PLAN_EXPERIMENT_H
#define PLAN_EXPERIMENT_H

#include "plan/figure.h"
#include "plan/sweep.h"

typedef struct experiment {
  char *name, *path;
  char *source; // the file's text
  sweep *sweeps;
  figure *figures;
  int sweep_count, figure_count;
} experiment;

// Reads experiments/NAME.ini, or the file at a path. Errors name the file and line.
experiment experiment_load(const char *name_or_path);

void experiment_free(experiment *e);

#endif
