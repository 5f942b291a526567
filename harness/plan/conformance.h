// The conformance suite: the cases that any variant gets, worked out from what it declares.
#ifndef PLAN_CONFORMANCE_H
#define PLAN_CONFORMANCE_H

#include "plan/subjects.h"

// Seeded cases that the subject supports. Axes that `pinned` lists keep to those values.
case_list conformance_cases(const subject *who, const sweep *pinned, bool quick, bool on_gpu);

#endif
