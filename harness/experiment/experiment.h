// An experiment: the sweeps and figures of one .ini file.
#ifndef EXPERIMENT_EXPERIMENT_H
#define EXPERIMENT_EXPERIMENT_H

#include "experiment/figure.h"
#include "plan/sweep.h"

typedef struct experiment {
  char *name, *path;
  char *source; // the file's text
  sweep *sweeps;
  figure *figures;
  int sweep_count, figure_count;
  double combinations;                      // of all sweeps, beyond the first of each
  int *relative_paths, relative_path_count; // where they start in the source
} experiment;

// Reads experiments/NAME.ini, or the file at a path. Errors name the file and line.
experiment experiment_load(const char *name_or_path);

// The same for what read_file gave. The experiment takes over both arguments.
experiment experiment_parse(char *path, array bytes);

// Writes experiment.ini into a run's folder, with absolute paths so that it can be run from there.
void experiment_save(const experiment *e, const char *folder);
// Gives every sweep the user's key, unless the experiment itself says which have it.
void experiment_take_user_key(experiment *e);

void experiment_free(experiment *e);

#endif
