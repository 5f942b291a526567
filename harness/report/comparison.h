// Matching the rows of two runs, and judging each pair. docs/compare.md gives the method.
#ifndef REPORT_COMPARISON_H
#define REPORT_COMPARISON_H

#include "measure/stats.h"
#include "store/stored_run.h"

typedef enum change {
  CHANGE_SAME,
  CHANGE_FASTER,
  CHANGE_SLOWER,
  CHANGE_UNCLEAR,
  CHANGE_FEWER_COMPARISONS,
  CHANGE_MORE_COMPARISONS,
  CHANGE_FAILS,
  CHANGE_FIXED,
  CHANGE_ONLY_BEFORE,
  CHANGE_ONLY_AFTER,
  CHANGE_COUNT
} change;

extern const char *const CHANGE_NAMES[CHANGE_COUNT];

typedef struct measurement {
  int64_t row;                 // -1 if the run lacks the case
  double time_us, comparisons; // negative if not measured
  spread spread;
} measurement;

typedef struct pairing {
  measurement of[2]; // before, and after
  estimate ratio;    // of the times, after over before; 0 unless both have one
  double p;
  change change;
} pairing;

typedef struct comparison {
  pairing *pairs; // in the order of the first run
  int64_t count, timed;
} comparison;

// A launch moves by up to this much from one process to the next, however short the kernel is.
#define LEAST_MARGIN_US 1.5
#define USUAL_MARGIN 0.02

// A variant of the first run, and the one to match it with in the second. If the names are the same, they
// also stand for that variant's configs.
typedef struct choice {
  const char *names[2];
} choice;

// Without choices, each variant is matched with itself. `margin` is the share of a time within which two
// count as the same. Unsupported rows count as missing.
comparison compare_runs(const stored_run runs[2], const choice *choices, int choice_count, double margin);

// The side whose row describes the pair's case.
static inline int present_side(const pairing *p) { return p->of[0].row < 0; }

static inline bool is_regression(change c) {
  return c == CHANGE_SLOWER || c == CHANGE_MORE_COMPARISONS || c == CHANGE_FAILS;
}

#endif
