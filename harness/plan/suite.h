// Building one subject's conformance suite. A case is aimed at one or two axes, and the suite finds values
// for the rest that the subject accepts.
#ifndef PLAN_SUITE_H
#define PLAN_SUITE_H

#include "base/random.h"
#include "plan/subjects.h"

enum { MOST_LEVELS = 40 };

// Lengths of rows. The first is one item past a whole number of tiles, for any power of two up to 8192.
enum { PAST_TILES = 8193, LONG_ROW = 16385 };

// The values of an axis that the suite works with. Those of n are the tops of classes of sizes.
typedef struct level_list {
  int64_t values[MOST_LEVELS];
  int count;
} level_list;

typedef struct suite {
  const subject *who;
  const sweep *pinned;
  bool on_gpu;
  bool is_thorough; // or else --quick, or a config, which shares most of its code with the variant's default
  bool takes_rows;  // the subject accepts more than one
  bool needs_segments; // it accepts no rows, so every case has segments
  int64_t tile;        // the subject's own, or a usual one
  int64_t longest;     // the largest n that it accepts, up to the largest that this backend tries
  level_list levels[AXIS_COUNT];
  random_stream random;
  case_list list;
  test_case first_model; // one that it accepts, for as long as the list is empty
  bool has_model;
  int unplaced;  // aimed cases that the subject accepts in no form that was found
  text examples; // the first few of those
} suite;

enum { PREFERRED = true };

typedef struct setting {
  axis which;
  int64_t value;
  bool is_preferred; // it is dropped if the case cannot be placed with it; of several, the last goes first
} setting;

// Indices show whether ties keep their order.
#define INDEXED                                                                                              \
  { AXIS_VALUE, SORTLAB_VALUE_INDEX, PREFERRED }

#define SETTINGS(...) (const setting[]){__VA_ARGS__}, COUNT_OF(((const setting[]){__VA_ARGS__}))

// Adds a case with these settings, or notes that none could be placed. A light one runs only once on the
// emulator.
#define ADD(s, ...) suite_add(s, false, SETTINGS(__VA_ARGS__))
#define ADD_LIGHT(s, ...) suite_add(s, true, SETTINGS(__VA_ARGS__))
bool suite_add(suite *s, bool is_light, const setting *settings, int count);

suite suite_new(const subject *who, const sweep *pinned, bool on_gpu, uint64_t seed);

// Looks for a case with these settings that the subject accepts, without adding it.
bool suite_find(suite *s, test_case *found, const setting *settings, int count);
void suite_keep(suite *s, test_case c, bool is_light);

// Whether the subject's operation has it.
bool suite_has_axis(const suite *s, axis a);

// Whether the case makes sense, and the subject would run it.
bool suite_accepts(const suite *s, const test_case *c);

// The value that a level stands for in a case whose earlier axes are set.
int64_t suite_level_value(const suite *s, axis a, int level, const test_case *c);

static inline int64_t suite_at_most(const suite *s, int64_t n) { return n < s->longest ? n : s->longest; }

// That size, or as near to it as the subject goes.
static inline setting suite_size(const suite *s, int64_t n) {
  return (setting){AXIS_N, suite_at_most(s, n), PREFERRED};
}

// The value of --left or --select that gives `part` of n items, for n up to WHOLE_SHARE.
static inline int64_t share_of(int64_t part, int64_t n) {
  return n > 0 ? (part * WHOLE_SHARE + n - 1) / n : 0;
}

#endif
