// A parsed command line, and the commands that act on it. Each returns the exit status.
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "backends/device.h"
#include "plan/experiment.h"

typedef struct paths {
  const char *at[2];
  int count;
} paths;

typedef struct request {
  char *const *arguments; // all but the program's name
  const char *operand;
  sweep sweep;
  backend_choice backend;
  bool quick, no_figures;
  const char *out, *experiment, *flags, *threshold;
  paths inputs, values;
} request;

int command_list(request *r);
int command_verify(request *r);
int command_run(request *r);
int command_experiment(request *r);
int command_plot(request *r);
int command_apply(request *r);

// Draws an experiment's figures from a run. Returns false, after saying why, if it could not.
bool draw_figures(const experiment *e, const char *run, const char *out);

#endif
