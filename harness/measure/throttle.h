// Telling samples that were taken while the GPU had slowed its clock, for heat or for power.
#ifndef MEASURE_THROTTLE_H
#define MEASURE_THROTTLE_H

#include <stdbool.h>

enum { MOST_REFUSALS = 5 };

typedef struct throttle_guard {
  double usual_mhz; // the highest so far
  int refusals;     // in a row
} throttle_guard;

// Refuses a clock more than 5% under the usual. One that does not recover becomes the usual, so that a GPU
// which is always limited can still be measured; the results then show that clock.
static inline bool throttle_accepts(throttle_guard *guard, double mhz) {
  if (mhz < 0.95 * guard->usual_mhz && guard->refusals < MOST_REFUSALS) {
    guard->refusals++;
    return false;
  }
  if (mhz > guard->usual_mhz || mhz < 0.95 * guard->usual_mhz)
    guard->usual_mhz = mhz;
  guard->refusals = 0;
  return true;
}

#endif
