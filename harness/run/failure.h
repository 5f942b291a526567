// Telling the user about a failed trial, and how to replay it.
#ifndef RUN_FAILURE_H
#define RUN_FAILURE_H

#include "check/trial.h"

void failure_print(const device *on, const trial *t, const test_case *c);

// Names the trial to blame if the process itself dies, as a stray pointer on the emulator makes it do.
// Nulls name none.
void failure_watch(const device *on, const subject *who, const test_case *c);

#endif
