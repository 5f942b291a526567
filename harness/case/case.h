// A case: one value on each axis. It fixes the problem and its input.
#ifndef CASE_CASE_H
#define CASE_CASE_H

#include "case/grammar.h"
#include "case/operation.h"
#include "data/dataset.h"
#include "data/keys.h"

static inline const operation *case_operation(const test_case *c) { return OPERATIONS[c->at[AXIS_OP]]; }

// Whether a case has this axis, given its values on the axes before it.
bool axis_applies(axis which, const test_case *c);

// The value on an axis, or the axis's default if the case does not have it.
int64_t case_value(const test_case *c, axis which);

// Null, or the reason why these values make no sense together.
const char *case_conflict(const test_case *c);

// The problem that a case poses, but for a partition's threshold, which depends on the input.
sortlab_problem case_problem(const test_case *c);

static inline int64_t case_items(const test_case *c) { return c->at[AXIS_ROWS] * c->at[AXIS_N]; }

uint64_t case_digest(uint64_t digest, const test_case *c);

// Adds the options that select exactly this case.
void case_add_options(text *to, const test_case *c);

#endif
