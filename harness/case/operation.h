// An operation: all that the harness knows of sort, merge or partition. Each is a file in ops/, which the
// build finds by itself, and no other file asks which operation it has. The buffers of each are described in
// core/contract.h, since the variants check them too.
#ifndef CASE_OPERATION_H
#define CASE_OPERATION_H

#include "base/memory.h"
#include "case/axes.h"

// The layers above define these.
struct answer;
struct input;
struct input_recipe;
struct output_file;
struct suite;
struct user_files;

typedef struct operation {
  // Its cases.
  uint64_t axes;     // the AXIS_BIT of each optional axis that it has
  bool has_rows;     // or else exactly one
  int sides;         // how many arrays of keys it takes
  bool takes_sorted; // each side is in order already
  bool has_layouts;  // its variants declare a sortlab_layout
  // Null, or fills in what no axis puts into the problem by itself.
  void (*complete_problem)(const test_case *c, sortlab_problem *p);
  // Null, or returns the reason why a case makes no sense for it, if there is one.
  const char *(*conflict)(const test_case *c, const sortlab_problem *p);

  // Fills in the arrays of an input whose problem is set.
  void (*generate)(const struct input_recipe *recipe, struct input *in);

  // The reference. It fills in the arrays of an answer whose order is set.
  void (*solve)(const struct input *in, sortlab_layout layout, struct answer *a);
  // Null, or makes the answer for another layout, which is cheaper than solving again.
  void (*rearrange)(const struct answer *known, sortlab_layout from, sortlab_layout to, struct answer *a);
  // Whether a variant that is not stable may permute tied keys. If not, only the reference's answer is right.
  bool ties_may_permute;

  // Null if it writes all of its outputs. Otherwise the bytes that it must write, for the copy floor.
  size_t (*written_bytes)(const sortlab_problem *p, const struct answer *a);
  // Null, or log2 of the number of possible answers: no comparison algorithm beats that on average.
  double (*comparison_bound)(const sortlab_problem *p);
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
