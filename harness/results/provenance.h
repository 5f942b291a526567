// What run.json says of the machine, the build and the plan.
#ifndef RESULTS_PROVENANCE_H
#define RESULTS_PROVENANCE_H

#include "plan/plan.h"
#include "results/description.h"

// `experiment` is a name, or null. `arguments` follow the program's name, up to a null.
description describe_run(const device *on, const plan *p, const char *experiment, char *const *arguments);

#endif
