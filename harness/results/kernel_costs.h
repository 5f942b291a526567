// kernels.csv: a row for each launch, fill and copy of each variant that was profiled.
#ifndef RESULTS_KERNEL_COSTS_H
#define RESULTS_KERNEL_COSTS_H

#include "results/row.h"

// Adds the rows of one call as CSV.
void kernel_costs_add(text *to, const test_case *c, const char *label, const kernel_report *kernels,
                      int count);

// Appends such rows to a run's file.
void kernel_costs_write(const char *folder, const text *rows);

// Prints a table for each case and variant, with the worst source lines below it.
void kernel_costs_print(const char *folder);

#endif
