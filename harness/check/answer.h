// The right answer to a problem, computed on the CPU from the pristine input.
#ifndef CHECK_ANSWER_H
#define CHECK_ANSWER_H

#include "inputs/input.h"

typedef enum output_role {
  OUT_KEYS,
  OUT_VALUES,
  OUT_REJECTED_KEYS,
  OUT_REJECTED_VALUES,
  OUT_SELECTED_COUNT,
  OUTPUT_COUNT
} output_role;

// The declarations of a variant that change what it must produce.
typedef struct answer_form {
  bool nans_by_bits;
  sortlab_layout layout;
} answer_form;

// Discarded outputs are included.
typedef struct answer {
  array arrays[OUTPUT_COUNT];
  ref_order order;
} answer;

answer answer_compute(const input *in, answer_form form);

// The answer to a partition in another layout, which is cheaper than computing it again.
answer answer_rearranged(const answer *known, sortlab_layout from, sortlab_layout to);

void answer_free(answer *a);

// For unstable variants, which may permute the items within each run of tied keys. Returns the first
// position of the first run that holds other items than the answer does, or -1. Absent arrays are skipped.
int64_t answer_first_wrong_run(const answer *right, int64_t n, array keys, array values);

#endif
