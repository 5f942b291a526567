#include "measure/stats.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

// How many samples to drop at each end. The median lies below the interval only if at most that many of
// `count` fair coins land on that side, and this keeps the chance of that under 2.5%.
static int samples_outside(int count) {
  double term = ldexp(1, -count), tail = term;
  for (int dropped = 0;; ++dropped) {
    term *= (double)(count - dropped) / (dropped + 1);
    tail += term;
    if (tail > 0.025)
      return dropped;
  }
}

estimate estimate_median(const double *samples, int count) {
  double *sorted = allocate_zeroed((size_t)count, sizeof(double));
  memcpy(sorted, samples, (size_t)count * sizeof(double));
  qsort(sorted, (size_t)count, sizeof(double), compare_doubles);
  const int outside = samples_outside(count);
  const estimate result = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[outside],
                           sorted[count - 1 - outside]};
  free(sorted);
  return result;
}

estimate estimate_ratio(const double *numerators, const double *denominators, int count) {
  double *ratios = allocate_zeroed((size_t)count, sizeof(double));
  for (int i = 0; i < count; ++i)
    ratios[i] = numerators[i] / denominators[i];
  const estimate result = estimate_median(ratios, count);
  free(ratios);
  return result;
}
