// A problem with its pristine input, on the host.
#ifndef INPUTS_INPUT_H
#define INPUTS_INPUT_H

#include "case/case.h"
#include "core/contract.h"
#include "inputs/key_request.h"
#include "inputs/sort_rows.h"

typedef struct input {
  sortlab_problem problem;
  array arrays[SORTLAB_FIRST_OUTPUT]; // by role
} input;

// What an operation generates an input from.
typedef struct input_source {
  const test_case *c;
  uint64_t draw; // 0 for the first input; for another, the problem is complete and must not change
} input_source;

input input_generate(const test_case *c);
input input_copy(const input *in);

// For the operations: the seed of an array, an array of random items, and the keys and stored values of one
// side.
uint64_t source_seed(const input_source *from, sortlab_role role);
array source_values(const input_source *from, sortlab_role role, int64_t count, int width);
void input_generate_side(const input_source *from, input *in, bool right);

// `dist` is a value of --dist, which completes the request.
array keys_of_distribution(int64_t dist, key_request request, bool right);

static inline sortlab_role keys_role(bool right) { return right ? SORTLAB_RIGHT_KEYS : SORTLAB_KEYS_IN; }
static inline sortlab_role values_role(bool right) {
  return right ? SORTLAB_RIGHT_VALUES : SORTLAB_VALUES_IN;
}

// The order of the problem, for keys of the given type.
ref_order input_order(const input *in, sortlab_key type);

bool input_has_nan(const input *in);

void input_free(input *in);

#endif
