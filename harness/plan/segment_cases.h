#ifndef PLAN_SEGMENT_CASES_H
#define PLAN_SEGMENT_CASES_H

#include "plan/suite.h"

// The conformance cases for ragged rows, if the subject accepts them.
void add_segment_cases(suite *s);

#endif
