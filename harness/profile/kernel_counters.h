// The hardware counters in kernels.csv, and what they say bounds a kernel.
#ifndef PROFILE_KERNEL_COUNTERS_H
#define PROFILE_KERNEL_COUNTERS_H

#include "base/csv.h"
#include "base/text.h"

// Adds ncu's names of the metrics, with commas between them.
void kernel_counters_add_metrics(text *to);

// Fills the counters in from ncu's raw page, as CSV. Returns false if that has other kernels than the file.
bool kernel_counters_store(const char *folder, const text *report);

// Adds a few words on what bounds a timed kernel, from its counters if it has them.
void kernel_add_bound(text *to, const table *kernels, int64_t row);

#endif
