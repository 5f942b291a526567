// A parsed command line, and the commands that act on it. Each returns the exit status.
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "experiment/experiment.h"
#include "plan/plan.h"

typedef struct paths {
  const char **at;
  int count;
} paths;

typedef struct request {
  char *const *arguments; // all but the program's name
  paths operands;
  sweep sweep;
  backend_choice backend;
  int architecture; // such as 86; 0 if not given
  bool quick, no_figures, no_counters, resume, fail_fast, bare, nvtx, markdown, all;
  const char *out, *experiment, *flags, *threshold, *to, *json, *sought;
  paths values, loads, compared;
  shard shard;                             // of 0 if there is none
  double timeout, margin, effort, seconds; // negative if not given
} request;

int command_list(request *r);
int command_verify(request *r);
int command_hunt(request *r);
int command_run(request *r);
int command_experiment(request *r);
int command_profile(request *r);
int command_plot(request *r);
int command_apply(request *r);
int command_compare(request *r);
int command_export(request *r);
int command_join(request *r);
int command_publish(request *r);
int command_tune(request *r);

// Goes on in a supervised worker, inside Python if the request or its sweeps need that, and opens the device
// with all their variants. `advice` is for when the command is cut short; `quiet` mutes notes while it is
// true.
device start_worker(const request *r, const sweep *sweeps, int count, const char *advice, const bool *quiet);

// Draws an experiment's figures from runs. Returns false, after saying why, if it could not.
bool draw_figures(const experiment *e, paths runs, const char *out);

// The same into the run's own folder, unless the request says not to. Says how to draw them later if it did
// not.
void draw_or_advise(const request *r, const experiment *e, const char *run);

#endif
