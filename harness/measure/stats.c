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

// Yuen's standard error of a mean trimmed by a fifth at each end, which outliers do not move. On normal
// samples a median varies a sixth more than that mean does.
spread estimate_spread(const double *samples, int count) {
  double *sorted = allocate_zeroed((size_t)count, sizeof(double));
  memcpy(sorted, samples, (size_t)count * sizeof(double));
  qsort(sorted, (size_t)count, sizeof(double), compare_doubles);
  const int trimmed = count / 5, kept = count - 2 * trimmed;
  double sum = 0, squares = 0, log_sum = 0, log_squares = 0;
  for (int i = 0; i < count; ++i) {
    const int held_in = i < trimmed ? trimmed : i >= count - trimmed ? count - trimmed - 1 : i;
    const double x = sorted[i] / sorted[count / 2], log_x = log(sorted[held_in] / sorted[count / 2]);
    sum += x;
    squares += x * x;
    log_sum += log_x;
    log_squares += log_x * log_x;
  }
  free(sorted);
  return (spread){7.0 / 6 * sqrt(fmax(0, log_squares - log_sum * log_sum / count) / kept / (kept - 1)),
                  kept - 1, sqrt(fmax(0, squares - sum * sum / count) / (count - 1)) / (sum / count)};
}

// With t = sqrt(v) / tan(angle), the density is proportional to sin(angle)^(v - 1), so a tail is a short
// integral.
static double student_tails(double v, double angle) {
  enum { STEPS = 200 };
  double sum = 0;
  for (int i = 0; i < STEPS; ++i)
    sum += pow(sin(angle * (i + 0.5) / STEPS), v - 1);
  return 2 * sum * angle / STEPS * exp(lgamma((v + 1) / 2) - lgamma(v / 2)) / sqrt(M_PI);
}

double student_quantile(double degrees_of_freedom, double risk) {
  double low = 0, high = M_PI / 2;
  for (int i = 0; i < 40; ++i)
    *(student_tails(degrees_of_freedom, (low + high) / 2) < risk ? &low : &high) = (low + high) / 2;
  return sqrt(degrees_of_freedom) / tan(high);
}

difference estimate_difference(double before, spread of_before, double after, spread of_after,
                               double between_runs) {
  enum { MOST_DEGREES = 200 };
  static double quantiles[MOST_DEGREES + 1];
  const double a = of_before.error * of_before.error, b = of_after.error * of_after.error;
  const double variance = a + b + between_runs * between_runs, ratio = after / before;
  // Welch's degrees of freedom, rounded down.
  const int degrees = (int)fmax(1, fmin(MOST_DEGREES, variance * variance /
                                                          (a * a / of_before.degrees_of_freedom +
                                                           b * b / of_after.degrees_of_freedom)));
  if (quantiles[degrees] == 0)
    quantiles[degrees] = student_quantile(degrees, 0.05);
  const double factor = exp(quantiles[degrees] * sqrt(variance));
  return (difference){{ratio, ratio / factor, ratio * factor},
                      ratio == 1 ? 1
                                 : student_tails(degrees, atan2(sqrt(degrees * variance), fabs(log(ratio))))};
}

double discovery_limit(double *p_values, int64_t count, double risk) {
  qsort(p_values, (size_t)count, sizeof(double), compare_doubles);
  int64_t found = count;
  while (found > 1 && !(p_values[found - 1] <= risk * (double)found / (double)count))
    --found;
  return count > 0 ? risk * (double)found / (double)count : 0;
}
