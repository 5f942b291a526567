// kernels.csv: a row for each launch, fill and copy of each variant that was profiled.
#ifndef PROFILE_KERNEL_COSTS_H
#define PROFILE_KERNEL_COSTS_H

#include "store/row.h"

// Adds the rows of one call as CSV.
void kernel_costs_add(text *to, const test_case *c, const char *label, const kernel_report *kernels,
                      int count);

// Appends such rows to a run's file.
void kernel_costs_write(const char *folder, const text *rows);

// Whether the rows come from a GPU.
bool kernel_costs_are_timed(const char *folder);

// Prints a table for each case and variant. Below it are the worst source lines, or what bounds each kernel.
void kernel_costs_print(const char *folder);

#endif
