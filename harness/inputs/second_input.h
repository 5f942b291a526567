// Another input for the same problem, so that no variant gains by remembering an answer.
#ifndef INPUTS_SECOND_INPUT_H
#define INPUTS_SECOND_INPUT_H

#include "inputs/input.h"

// It is drawn anew from the case's distribution. Without a case, or if the draw gives the same keys, as it
// does for `sorted`, each row of the first is moved down one place. Drawing and solving take most of the time
// of a large case, so there it is made from the first if possible, and its `derivation` says how.
input input_second(const input *first, const test_case *c);

// A copy whose first `by` items have moved to the end.
array rotated(array items, int64_t by);

#endif
