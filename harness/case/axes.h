// The axes that span a case. Each is an enumerator here and a row of the table in axes.c.
#ifndef CASE_AXES_H
#define CASE_AXES_H

#include "case/distribution.h"
#include "case/lengths.h"
#include "case/recipe.h"
#include "core/contract.h"
#include "data/dataset.h"
#include "data/offsets_file.h"

// Whether an axis applies may depend only on the axes before it.
typedef enum axis {
  AXIS_OP,
  AXIS_KEY,
  AXIS_VALUE,
  AXIS_N,
  AXIS_ROWS,
  AXIS_DIST,
  AXIS_ORDER,
  AXIS_BITS,
  AXIS_LEFT,
  AXIS_SELECT,
  AXIS_SEGMENTS,
  AXIS_OFFSET_TYPE,
  AXIS_K,
  AXIS_WINNERS,
  AXIS_SEED,
  AXIS_COMPARATOR,
  AXIS_BY,
  AXIS_DISCARD,
  AXIS_LEFT_KEY,
  AXIS_RIGHT_KEY,
  AXIS_LEFT_VALUE,
  AXIS_RIGHT_VALUE,
  AXIS_START,
  AXIS_STEP,
  AXIS_RECORD_BYTES,
  AXIS_OVERLAP,
  AXIS_MISALIGN,
  AXIS_SHIFTED,
  AXIS_COLUMNS,
  AXIS_SCHEMA,
  AXIS_STRINGS,
  AXIS_TEXT,
  AXIS_NULLS,
  AXIS_TIES,
  AXIS_MODE,
  AXIS_COUNT
} axis;

enum { SHIFT_ALL }; // the other values of --shifted each name a role
static inline int64_t shift_of(sortlab_role role) {
  return 1 + (role < SORTLAB_FIRST_OUTPUT ? role : role - SORTLAB_FIRST_OUTPUT + SORTLAB_FIRST_COLUMN);
}
enum { SCHEMA_SAME, SCHEMA_MIXED, SCHEMA_LINEITEM };
enum { STRINGS_NONE, STRINGS_FIRST, STRINGS_LAST, STRINGS_ALL };
enum { TEXT_BYTES, TEXT_PREFIX, TEXT_ONE_LONG, TEXT_WORDS, TEXT_COUNT };
enum { OVERLAP_FULL, OVERLAP_LEFT_FIRST, OVERLAP_RIGHT_FIRST };
typedef enum timing_mode { MODE_COLD, MODE_GRAPH } timing_mode;

enum {
  NOT_APPLICABLE = -1, // the value of an axis that a case does not have
  PERCENT = 1000,      // shares are kept in thousandths of a per cent
  WHOLE_SHARE = 100 * PERCENT,
  ALL_BITS = 0
};

#define MAX_ITEMS ((int64_t)1 << 40)

#define AXIS_BIT(which) ((uint64_t)1 << (which))
#define BIT_RANGE(begin, end) (1 + ((begin) << 8 | (end)))
static inline int bit_range_begin(int64_t range) { return (int)(range - 1) >> 8; }
static inline int bit_range_end(int64_t range) { return (int)(range - 1) & 255; }

typedef enum value_syntax { SYNTAX_NAME, SYNTAX_COUNT, SYNTAX_PERCENT, SYNTAX_BITS } value_syntax;

// A name may take a number, as in zipf:1.2. The axis's value then holds that too, in thousandths and plus
// one.
typedef struct name_parameter {
  const char *meaning; // null if the name takes none
  double lowest, usual, highest;
  bool is_whole;
} name_parameter;

enum { NAME_BITS = 8, PARAMETER_UNIT = 1000 };
#define WITH_PARAMETER(name, number)                                                                         \
  ((name) | ((int64_t)((number) * (double)PARAMETER_UNIT + 0.5) + 1) << NAME_BITS)
static inline int name_in(int64_t value) { return (int)(value & ((1 << NAME_BITS) - 1)); }

// How much checking a case gets. Only the conformance suite and the search ask for less than all.
enum { EFFORT_FULL, EFFORT_NO_PROBES, EFFORT_ONE_RUN };

// One value on each axis.
typedef struct test_case {
  int64_t at[AXIS_COUNT];
  const dataset *data;         // null if the input is generated
  const offsets_file *offsets; // for --segments file
  int64_t number;              // from 1, among all that the run asks for, whatever is left out
  int64_t effort;
} test_case;

typedef struct axis_info {
  // How it is spelled.
  const char *option, *column, *help;
  value_syntax syntax;
  int64_t fallback;
  int64_t lowest, highest;
  const char *const *names;         // indexed by value
  const name_parameter *parameters; // null, or indexed as the names are; such an axis also takes recipes

  // When a case has it.
  bool is_optional;                    // only if the operation lists it among its axes
  bool (*applies)(const test_case *c); // null, or a further condition
  bool is_needed_by_apply;             // its default would only be a guess at what the user wants

  // Where it goes in the problem: into a field as it is, through a function, or nowhere.
  size_t field_offset, field_bytes;
  void (*place)(sortlab_problem *p, int64_t value);

  // How the conformance suite draws it.
  const int64_t *levels; // the values that it pairs with those of other axes; if null, the names
  int level_count;       // with names, 0 stands for all
  int64_t (*fit)(int64_t level, const test_case *c); // null, or adapts a level to the axes before it
  bool varies_freely; // also in a case that is aimed at another axis, since no value of it hides a fault
} axis_info;

extern const axis_info AXES[AXIS_COUNT];
extern const char *const OPERATION_NAMES[]; // ended by null; mk/operations.sh writes them

static inline const char *axis_name(axis which, int64_t value) {
  return is_recipe(value) ? "recipe" : AXES[which].names[name_in(value)];
}

// The number after a name, or its usual one.
static inline double axis_parameter(const axis_info *info, int64_t value) {
  return value >> NAME_BITS ? (double)((value >> NAME_BITS) - 1) / PARAMETER_UNIT
                            : info->parameters[value].usual;
}

#endif
