// An operation: all that the harness knows of one, such as sort. Each is a file in ops/, which the
// build finds by itself, and no other file asks which operation it has. The buffers of each are described in
// core/contract.h, since the variants check them too.
#ifndef CASE_OPERATION_H
#define CASE_OPERATION_H

#include "base/memory.h"
#include "case/axes.h"

// The layers above define these.
struct answer;
struct input;
struct input_source;
struct item_arrays;
struct item_range;
struct key_edit;
struct output_file;
struct suite;
struct user_files;

typedef struct operation {
  // Its cases.
  uint64_t axes;     // the AXIS_BIT of each optional axis that it has
  bool has_rows;     // or else exactly one
  int sides;         // how many arrays of keys it takes
  bool takes_sorted; // each side is in order already
  bool takes_table;  // of columns, in place of keys; its values are then the usual ones by default
  bool has_layouts;  // its variants declare a sortlab_layout
  // Null, or fills in what no axis puts into the problem by itself.
  void (*complete_problem)(const test_case *c, sortlab_problem *p);
  // Null, or returns the reason why a case makes no sense for it, if there is one.
  const char *(*conflict)(const test_case *c, const sortlab_problem *p);

  // Fills in the arrays of an input whose problem is set.
  void (*generate)(const struct input_source *from, struct input *in);

  // The reference. It fills in the arrays of an answer whose order is set.
  void (*solve)(const struct input *in, sortlab_layout layout, struct answer *a);
  // Null, or makes the answer for another layout, which is cheaper than solving again.
  void (*rearrange)(const struct answer *known, sortlab_layout from, sortlab_layout to, struct answer *a);
  // Null, or changes an answer as an edit is about to change its input, which is cheaper too. It returns the
  // items of the keys and values that changed, or none if it cannot follow the edit. The edited item must
  // have moved from one end of them to the other, toward the end if its key rose.
  struct item_range (*follow_edit)(const struct input *in, struct key_edit edit, sortlab_layout layout,
                                   struct answer *a);
  // Null if key_edit.h can edit its input. Otherwise it makes a small change that the seed picks, and the
  // same
  // change to each of so many answers. It returns whether it found one to make.
  bool (*vary)(struct input *in, uint64_t seed, struct answer *const *answers, int count);
  // Null if its input is keys. Otherwise it shows a small input to people.
  void (*show_input)(text *to, const struct input *in);
  // Null if only the reference's answer is right. Otherwise it judges the output of a variant that is
  // unstable or unordered, and returns the start of the first stretch that its promises do not explain, or
  // -1.
  int64_t (*first_unexplained)(const struct input *in, const struct answer *a, uint32_t promises,
                               struct item_arrays actual);

  // For the copy floor: the bytes that it must read, and write. Null stands for all inputs, or all outputs.
  size_t (*read_bytes)(const struct input *in);
  size_t (*written_bytes)(const sortlab_problem *p, const struct answer *a);
  // Null, or a lower bound on the comparisons that the worst input of this shape takes.
  double (*comparison_bound)(const struct input *in);
  // No correct algorithm gets by with fewer comparisons on this input. It is never above the number of items.
  int64_t (*fewest_comparisons)(const struct input *in, const struct answer *a);

  // Adds the conformance cases that are particular to it.
  void (*add_cases)(struct suite *s);

  // For `apply`: the values without --value, the last step in reading the files, and the files to write.
  sortlab_value usual_value;
  void (*complete_input)(const struct user_files *files, const test_case *c, struct input *in);
  int (*output_files)(const array *outputs, sortlab_layout layout, struct output_file *files);
} operation;

// Indexed by sortlab_op, and ended by null. mk/operations.sh writes it.
extern const operation *const OPERATIONS[];

#endif
