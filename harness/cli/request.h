// A parsed command line, and the commands that act on it. Each returns the exit status.
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "run/worker.h"

typedef struct request {
  paths operands;
  sweep sweep;
  worker_options worker;
  bool quick, no_figures, no_counters, resume, fail_fast, nvtx, markdown, all;
  const char *out, *experiment, *flags, *threshold, *to, *json, *sought;
  paths values, compared;
  shard shard;                    // of 0 if there is none
  double margin, effort, seconds; // negative if not given
} request;

int command_list(request *r);
int command_verify(request *r);
int command_hunt(request *r);
int command_run(request *r);
int command_experiment(request *r);
int command_profile(request *r);
int command_plot(request *r);
int command_report(request *r);
int command_apply(request *r);
int command_compare(request *r);
int command_export(request *r);
int command_join(request *r);
int command_publish(request *r);
int command_tune(request *r);

#endif
