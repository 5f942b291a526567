// Further inputs for the same problem, so that no variant gains by remembering an answer.
#ifndef INPUTS_OTHER_INPUT_H
#define INPUTS_OTHER_INPUT_H

#include "base/map.h"
#include "inputs/input.h"

// An input whose keys are not among those in `seen`, to which they are added. It is drawn anew from the
// case's distribution. If that repeats the keys, as `sorted` does, or if there is no case, they are varied in
// a way that keeps their order. Only a problem with very few possible inputs can get one twice.
input input_other(const input *first, const test_case *c, map *seen);

#endif
