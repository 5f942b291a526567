// Telling the user about a failed trial, and how to replay it.
#ifndef RUN_FAILURE_H
#define RUN_FAILURE_H

#include "check/trial.h"

void failure_describe(text *to, const device *on, const trial *t, const test_case *c);
// The command, `verify` or `run`, that repeats a case; and the same for `verify` as a line of a report.
void failure_add_command(text *to, const device *on, const subject *who, const test_case *c,
                         const char *command);
void failure_add_replay(text *to, const device *on, const subject *who, const test_case *c);

#endif
