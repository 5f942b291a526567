// The cases of the full suite in which three or more axes meet. A variant has a kernel for each range of
// lengths, each with its own code for types and shortcuts, so pairs of axes are not enough there.
#ifndef PLAN_CROSSINGS_H
#define PLAN_CROSSINGS_H

#include "plan/suite.h"

void add_crossings(suite *s);

#endif
