// What run.json says of the machine, the build and the plan.
#ifndef STORE_PROVENANCE_H
#define STORE_PROVENANCE_H

#include "plan/plan.h"
#include "store/description.h"

// `experiment` is a name, or null. `arguments` follow the program's name, up to a null.
description describe_run(const device *on, const plan *p, const char *experiment, char *const *arguments);

#endif
