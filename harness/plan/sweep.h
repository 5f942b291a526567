// A sweep: lists of values on the axes, and the variants to run on every combination of them.
#ifndef PLAN_SWEEP_H
#define PLAN_SWEEP_H

#include "case/case.h"
#include "measure/stats.h"

enum { MAX_CASES = 1000000, MAX_RUN_CASES = 4000000, DEFAULT_SAMPLES = 15 };

typedef struct variant_request {
  char *name; // "name", "name@config", "name@all" or "all"
  origin where;
} variant_request;

typedef struct sweep {
  char *name;
  char *family; // null, or the line of the scoreboard that it counts for
  origin where;
  value_list axes[AXIS_COUNT];
  value_list total, samples;
  variant_request *variants, baseline;
  int variant_count;
  dataset data; // without files if the inputs are generated
  offsets_file offsets;
  bool may_be_empty; // because its input was replaced by one that may be too small
} sweep;

typedef struct case_list {
  test_case *cases;
  int count;
} case_list;

// The options of a sweep, without their dashes and ended by null.
const char *const *sweep_options(void);
bool sweep_has_option(const char *option);

// Applies one option. A repeated one adds to its list.
void sweep_set(sweep *s, const char *option, const char *value, origin where);

// Prints a line of help for each option.
void sweep_print_help(void);
void sweep_print_data_help(void);

int sweep_samples(const sweep *s);

// How many cases the sweep names at most.
double sweep_combinations(const sweep *s);

// Reads the sweep's files, if it has any. They give the key type, and n and rows unless those are set.
void sweep_load_data(sweep *s);

// Reads the sweep's offsets, if it has any, and sets the axes that follow from them.
void sweep_load_offsets(sweep *s);

// Gives a sweep the files of another, in place of its own key types and inputs.
void sweep_replace_input(sweep *s, const sweep *from);

// Whether its key is `user`. Fails if it has other keys too, since their variants come from another build.
bool sweep_has_user_key(const sweep *s);

// Gives a sweep the user's key in place of its own key types.
void sweep_take_user_key(sweep *s);

// Every combination of the values. Senseless ones are left out with a note; if all are, this fails.
case_list sweep_cases(const sweep *s);

// Fails if the sweep lists an axis that none of its cases has.
void sweep_require_used(const sweep *s, const bool used[AXIS_COUNT]);

// Cuts a sweep down to a few small cases.
void sweep_make_quick(sweep *s);

void sweep_free(sweep *s);

#endif
