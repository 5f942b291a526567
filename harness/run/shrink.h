// Making a failure small. What shrinks is the case, not its keys, so that a command can replay the result.
#ifndef RUN_SHRINK_H
#define RUN_SHRINK_H

#include "check/trial.h"

// Adds the smallest case found that fails with the same status, its input, and what that says of the
// comparator.
// Returns the shrunk case, and replaces `message` by its finding.
test_case shrink_and_describe(text *to, const device *on, const trial *failed, const test_case *c,
                              text *message);

#endif
