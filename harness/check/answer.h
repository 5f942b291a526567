// The right answer to a problem, computed on the CPU from the pristine input.
#ifndef CHECK_ANSWER_H
#define CHECK_ANSWER_H

#include "check/ties.h"
#include "inputs/key_edit.h"

// The declarations of a variant that change what it must produce.
typedef struct answer_form {
  sortlab_float_order float_order;
  sortlab_layout layout;
} answer_form;

typedef struct answer {
  array arrays[SORTLAB_ROLE_COUNT]; // by role: the outputs, discarded ones included
  bool is_view[SORTLAB_ROLE_COUNT]; // of another of the arrays
  ref_order order;
  int64_t slots; // in the output for each row or segment; 0 if they are as ragged as the input
  int64_t unwritten_front,
      unwritten_back;               // items at the ends of the keys and values that must not be written
  array sorted_keys, sorted_values; // absent, or the whole sort of which the outputs are a part
} answer;

answer answer_compute(const input *in, answer_form form);
// The copy of an answer that has no whole sort beside it, for a copy of its input.
answer answer_copy(const answer *a, const input *in);
// Where an output starts among the keys or values: 0, unless it is a view.
int64_t answer_start_of(const answer *a, sortlab_role role);
void answer_free(answer *a);

static inline item_arrays answer_items(const answer *a) {
  return (item_arrays){a->arrays[SORTLAB_KEYS_OUT], a->arrays[SORTLAB_VALUES_OUT]};
}

// The row or segment of an output item, and its position in that.
typedef struct output_place {
  int64_t range, position;
} output_place;

output_place answer_place(const input *in, const answer *a, int64_t item);

// The rest is for the operations.

static inline ref_items items_of(array keys, array values) {
  return (ref_items){keys.data, values.data, values.width, keys.count};
}

// A new array with the values of one side as the output must hold them: generated, widened or copied.
array output_values(const input *in, bool right);

// Gives an answer its keys and values, not yet filled in.
ref_items answer_new_items(const input *in, answer *a);

// An operation's first_unexplained, if its output may permute the items within each run of tied keys.
int64_t first_wrong_run_of_ties(const input *in, const answer *a, uint32_t promises, item_arrays actual);

// An operation's follow_edit, if its output is in stable order.
item_range move_edited_item(const input *in, key_edit edit, sortlab_layout layout, answer *a);
// The same, if the item gets this key in place of the last.
item_range move_item_to_key(answer *a, key_edit edit, const void *key);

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
