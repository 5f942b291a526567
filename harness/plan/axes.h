// The axes that span a case, and their one grammar for the command line, .ini files and results.
#ifndef PLAN_AXES_H
#define PLAN_AXES_H

#include "base/fail.h"
#include "base/text.h"
#include "sortlab.h"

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
  AXIS_MISALIGN,
  AXIS_MODE,
  AXIS_COUNT
} axis;

typedef enum timing_mode { MODE_COLD, MODE_GRAPH } timing_mode;

enum {
  NOT_APPLICABLE = -1, // the value of an axis that a case does not have
  PERCENT = 1000,      // shares are kept in thousandths of a per cent
  ALL_BITS = 0,
  MAX_AXIS_VALUES = 1000000
};

#define MAX_ITEMS ((int64_t)1 << 40)

static inline int64_t bit_range(int begin, int end) { return 1 + (begin << 8 | end); }
static inline int bit_range_begin(int64_t range) { return (int)(range - 1) >> 8; }
static inline int bit_range_end(int64_t range) { return (int)(range - 1) & 255; }

typedef enum value_syntax { SYNTAX_NAME, SYNTAX_COUNT, SYNTAX_PERCENT, SYNTAX_BITS } value_syntax;

typedef struct axis_info {
  const char *option, *column, *help;
  value_syntax syntax;
  int64_t fallback;
  int64_t lowest, highest;
  const char *const *names; // indexed by value
} axis_info;

extern const axis_info AXES[AXIS_COUNT];

typedef struct value_list {
  int64_t *values;
  int count;
  origin where;
} value_list;

// Appends the values of `list`, such as "8,40", "2..128" or "2^16..2^28:4".
void axis_parse(const axis_info *info, const char *list, origin where, value_list *into);

int64_t axis_parse_one(const axis_info *info, const char *value, origin where);

// Adds one value, spelled so that axis_parse reads it back.
void axis_format(text *to, const axis_info *info, int64_t value);

static inline const char *axis_name(axis which, int64_t value) { return AXES[which].names[value]; }

#endif
