// One row of the results: what became of one subject on one case.
#ifndef STORE_ROW_H
#define STORE_ROW_H

#include "check/trial.h"
#include "measure/stats.h"

// Numbers that were not measured are 0, and counts NOT_COUNTED.
typedef struct result_row {
  const char *sweep, *family;
  const test_case *c;
  const subject *who, *baseline;
  const char *path, *route;
  uint32_t habits; // among promises
  trial_status status;
  int64_t comparisons, padding_comparisons;
  double comparison_bound;
  size_t scratch_bytes;
  int samples, throttled;
  estimate time_us, speedup;
  double wall_us, floor_us, sm_mhz;
} result_row;

#endif
