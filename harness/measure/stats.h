// Medians, and intervals for them and for their ratios.
#ifndef MEASURE_STATS_H
#define MEASURE_STATS_H

#include <stdint.h>

enum { FEWEST_SAMPLES = 7, MOST_SAMPLES = 1000 };

// A median and its 95% confidence interval.
typedef struct estimate {
  double median, low, high;
} estimate;

// The interval runs between two order statistics; it needs at least 6 samples to reach 95%.
estimate estimate_median(const double *samples, int count);

// The median of numerators[i] / denominators[i], for samples taken in the same rounds.
estimate estimate_ratio(const double *numerators, const double *denominators, int count);

// What two runs' samples of one case say about the ratio of their medians.
typedef struct spread {
  double error; // the standard error of the median's logarithm
  double degrees_of_freedom;
  double noise; // the standard deviation over the mean, which is what nvbench prints
} spread;

// Needs at least 3 positive samples.
spread estimate_spread(const double *samples, int count);

typedef struct difference {
  estimate ratio; // after over before
  double p;       // the chance of one this far from 1, on either side, if nothing had changed
} difference;

// `between_runs` is the standard deviation of the ratio's logarithm that no run's own samples can show.
difference estimate_difference(double before, spread of_before, double after, spread of_after,
                               double between_runs);

// The x that Student's t passes, on either side, with the chance `risk`.
double student_quantile(double degrees_of_freedom, double risk);

// Benjamini and Hochberg's limit: of the findings with a p up to it, the share `risk` is expected to be
// false. If nothing has changed, the chance of any finding at all is `risk`. Sorts the values.
double discovery_limit(double *p_values, int64_t count, double risk);

#endif
