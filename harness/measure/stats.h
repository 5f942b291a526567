// Medians with intervals that assume nothing about the distribution of the samples.
#ifndef MEASURE_STATS_H
#define MEASURE_STATS_H

// A median and its 95% confidence interval.
typedef struct estimate {
  double median, low, high;
} estimate;

// The interval runs between two order statistics; it needs at least 6 samples to reach 95%.
estimate estimate_median(const double *samples, int count);

// The median of numerators[i] / denominators[i], for samples taken in the same rounds.
estimate estimate_ratio(const double *numerators, const double *denominators, int count);

#endif
