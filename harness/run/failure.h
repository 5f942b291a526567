// Telling the user about a failed trial, and how to replay it.
#ifndef RUN_FAILURE_H
#define RUN_FAILURE_H

#include "check/trial.h"

void failure_describe(text *to, const device *on, const trial *t, const test_case *c);
void failure_add_replay(text *to, const device *on, const subject *who, const test_case *c);

#endif
