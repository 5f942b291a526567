// The search with a time limit, for an input on which a variant is wrong or slow.
#ifndef RUN_HUNTER_H
#define RUN_HUNTER_H

#include "run/verdict.h"

// All that a new worker must know to carry on.
typedef struct hunt {
  bool planned;
  double seconds, deadline;
  verdicts said;
} hunt;

// In lasting memory.
hunt *hunt_new(double seconds);

// Writes what it finds to the folder, and returns the exit status.
int hunt_run(hunt *state, const device *on, sweep *asked, bool seeks_slow, const char *out);

#endif
