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

static double *sorted_copy(const double *samples, int count) {
  double *sorted = allocate_zeroed((size_t)count, sizeof(double));
  memcpy(sorted, samples, (size_t)count * sizeof(double));
  qsort(sorted, (size_t)count, sizeof(double), compare_doubles);
  return sorted;
}

estimate estimate_median(const double *samples, int count) {
  double *sorted = sorted_copy(samples, count);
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

// The chance that the median of `count` samples, drawn again with replacement, is among the lowest `rank`.
static double resampled_median_within(int rank, int count) {
  const double share = (double)rank / count;
  double chance = 0;
  for (int hits = (count + 1) / 2; hits <= count && rank > 0 && rank < count; ++hits)
    chance += exp(lgamma(count + 1) - lgamma(hits + 1) - lgamma(count - hits + 1) + hits * log(share) +
                  (count - hits) * log1p(-share));
  return rank == count ? 1 : chance;
}

// Maritz and Jarrett's standard error of a median. It sees that a median can jump between two modes.
static double resampling_error(const double *sorted, int count) {
  double mean = 0, square = 0, below = 0;
  for (int i = 0; i < count; ++i) {
    const double within = resampled_median_within(i + 1, count);
    mean += (within - below) * sorted[i];
    square += (within - below) * sorted[i] * sorted[i];
    below = within;
  }
  return sqrt(fmax(0, square - mean * mean));
}

static double squared_deviations(const double *values, int count, double *mean) {
  double sum = 0;
  *mean = 0;
  for (int i = 0; i < count; ++i)
    *mean += values[i] / count;
  for (int i = 0; i < count; ++i)
    sum += (values[i] - *mean) * (values[i] - *mean);
  return sum;
}

// The samples are winsorised by a fifth at each end, so that outliers do not count. The error is the larger
// of two estimates: Maritz and Jarrett's, and Yuen's, which is steadier for few samples. Yuen's is that of a
// trimmed mean, and on normal samples a median varies a sixth more.
spread estimate_spread(const double *samples, int count) {
  double *sorted = sorted_copy(samples, count), *logs = allocate_zeroed((size_t)count, sizeof(double));
  const int trimmed = count / 5, kept = count - 2 * trimmed;
  const double lowest = sorted[trimmed], highest = sorted[count - 1 - trimmed];
  for (int i = 0; i < count; ++i)
    logs[i] = log(fmin(fmax(sorted[i], lowest), highest) / sorted[count / 2]);
  double mean, mean_of_logs;
  const double deviation = sqrt(squared_deviations(sorted, count, &mean) / (count - 1));
  const double yuen = 7.0 / 6 * sqrt(squared_deviations(logs, count, &mean_of_logs) / kept / (kept - 1));
  const spread result = {.error = fmax(yuen, resampling_error(logs, count)),
                         .degrees_of_freedom = kept - 1,
                         .noise = deviation / mean};
  free(sorted);
  free(logs);
  return result;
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
  for (int halvings = 0; halvings < 40; ++halvings) {
    const double middle = (low + high) / 2;
    if (student_tails(degrees_of_freedom, middle) < risk)
      low = middle;
    else
      high = middle;
  }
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
