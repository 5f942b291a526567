// The conformance suite: the cases that any variant gets, worked out from what it accepts.
#ifndef PLAN_CONFORMANCE_H
#define PLAN_CONFORMANCE_H

#include "plan/subjects.h"

// The cases depend on the seed that `pinned` gives, and never on the subject's name. Its other axes keep to
// the values that it lists. `report` gets a few lines on what was covered, and what could not be placed.
case_list conformance_cases(const subject *who, const sweep *pinned, bool quick, bool on_gpu, text *report);

#endif
