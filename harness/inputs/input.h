// A problem with its pristine input, on the host.
#ifndef INPUTS_INPUT_H
#define INPUTS_INPUT_H

#include "base/memory.h"
#include "plan/case.h"
#include "ref.h"

typedef enum input_role {
  IN_KEYS,
  IN_VALUES,
  IN_RIGHT_KEYS,
  IN_RIGHT_VALUES,
  IN_FLAGS,
  IN_TABLE,
  INPUT_COUNT
} input_role;

typedef struct input {
  sortlab_problem problem;
  array arrays[INPUT_COUNT];
} input;

input input_generate(const test_case *c);

// The order of the problem, for keys of the given type.
ref_order input_order(const input *in, sortlab_key type);

// Sets a partition's threshold so that about `share` of the keys (in thousandths of a per cent) lie below.
void input_choose_threshold(input *in, int64_t share);

bool input_has_nan(const input *in);

// Stable sort of each run of n keys, with their values if there are any, by the reference that suits the
// size.
void sort_rows(const ref_order *order, array keys, array values, int64_t n);

void input_free(input *in);

#endif
