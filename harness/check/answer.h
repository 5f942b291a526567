// The right answer to a problem, computed on the CPU from the pristine input.
#ifndef CHECK_ANSWER_H
#define CHECK_ANSWER_H

#include "inputs/input.h"

// The declarations of a variant that change what it must produce.
typedef struct answer_form {
  sortlab_float_order float_order;
  sortlab_layout layout;
} answer_form;

typedef struct answer {
  array arrays[SORTLAB_ROLE_COUNT]; // by role: the outputs, discarded ones included
  bool is_view[SORTLAB_ROLE_COUNT]; // of another of the arrays
  ref_order order;
} answer;

answer answer_compute(const input *in, answer_form form);
void answer_free(answer *a);

// For unstable variants, which may permute the items within each run of tied keys. Returns the first
// position of the first run that holds other items than the answer does, or -1. Absent arrays are skipped.
int64_t answer_first_wrong_run(const answer *right, int64_t n, array keys, array values);

// The rest is for the operations.

static inline ref_items items_of(array keys, array values) {
  return (ref_items){keys.data, values.data, values.width, keys.count};
}

// A new array with the values of one side as the output must hold them: generated, widened or copied.
array output_values(const input *in, bool right);

// Gives an answer its keys and values, not yet filled in.
ref_items answer_new_items(const input *in, answer *a);

// What `apply` writes.
typedef struct output_file {
  const char *name;
  array items; // a view of an output; absent ones are skipped
  bool holds_keys;
} output_file;

enum { MOST_OUTPUT_FILES = 4 };

// keys.npy and values.npy.
int keys_and_values_files(const array *outputs, sortlab_layout layout, output_file *files);

#endif
