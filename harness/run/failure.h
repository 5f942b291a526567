// Telling the user about a failed trial, and how to replay it.
#ifndef RUN_FAILURE_H
#define RUN_FAILURE_H

#include "check/trial.h"

void failure_describe(text *to, const device *on, const trial *t, const test_case *c);
// The command line with which `command` repeats a case.
void failure_add_command(text *to, const device *on, const subject *who, const test_case *c,
                         const char *command);
// The one that repeats a failure: `verify`, or `run` if it takes the inputs of the timed rounds.
void failure_add_replay(text *to, const device *on, const trial *t, const test_case *c);

#endif
