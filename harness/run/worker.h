// Starting the process in which variants run.
#ifndef RUN_WORKER_H
#define RUN_WORKER_H

#include "base/files.h"
#include "plan/plan.h"

typedef struct worker_options {
  char *const *arguments; // of the command, without the program's name
  backend_choice backend;
  int architecture; // such as 86; 0 if not given
  bool bare;
  paths loads, allowed_races;
  const char *like; // null, or what the loaded functions replace
  double timeout;   // negative if not given
} worker_options;

// Goes on in a supervised worker, inside Python if the options or the sweeps need that, and opens the device
// with all their variants. `advice` is for when the command is cut short; `quiet` mutes notes while it is
// true.
device start_worker(const worker_options *options, sweep *sweeps, int count, const char *advice,
                    const bool *quiet);

#endif
