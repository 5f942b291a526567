// The options of the command line, beside those of a sweep.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/request.h"

typedef enum option {
  OPTION_BACKEND,
  OPTION_ARCH,
  OPTION_LOAD,
  OPTION_OUT,
  OPTION_QUICK,
  OPTION_RESUME,
  OPTION_SHARD,
  OPTION_TIMEOUT,
  OPTION_FAIL_FAST,
  OPTION_BARE,
  OPTION_NVTX,
  OPTION_NO_COUNTERS,
  OPTION_NO_FIGURES,
  OPTION_EXPERIMENT,
  OPTION_VALUES,
  OPTION_FLAGS,
  OPTION_THRESHOLD,
  OPTION_MARGIN,
  OPTION_MARKDOWN,
  OPTION_ALL,
  OPTION_COMPARED,
  OPTION_TO,
  OPTION_EFFORT,
  OPTION_JSON,
  OPTION_FOR,
  OPTION_SECONDS,
  OPTION_LIKE,
  OPTION_ALLOW,
  OPTION_COUNT,
  OPTION_AXES = OPTION_COUNT, // stands for all the options of a sweep
  OPTION_OVERRIDES            // and this for those that can change an experiment's sweeps
} option;

#define TAKES(name) (1U << OPTION_##name)

// Reads one option, as --name VALUE or --name=VALUE, and returns how many arguments it took.
int parse_option(request *r, unsigned taken, char *const *arguments);

void print_options(unsigned taken);

#endif
