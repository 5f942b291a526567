// Making a problem out of a user's files.
#ifndef INPUTS_USER_INPUT_H
#define INPUTS_USER_INPUT_H

#include "data/dataset.h"
#include "inputs/input.h"

// Paths, or null. The second of each pair is the right side of a merge.
typedef struct user_files {
  const char *keys[2], *values[2], *flags;
  const char *threshold; // a number, as text
  data_options options;  // for the keys
} user_files;

typedef struct user_input {
  input in;
  test_case as_case;
  row_shape of_rows;
  char key_kind, value_kind; // the NumPy kinds to write the outputs with
} user_input;

// `chosen` holds the axes that the user set, and NOT_APPLICABLE for those left to the files and defaults.
user_input user_input_load(user_files files, test_case chosen);

#endif
