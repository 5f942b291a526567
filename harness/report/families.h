// The scoreboard: our speedups, summed up for each family of sweeps.
#ifndef REPORT_FAMILIES_H
#define REPORT_FAMILIES_H

#include "base/csv.h"

// Prints each family's geometric mean and worst case, and writes them to families.csv. Does nothing if no row
// has both a family and a speedup.
void report_families(const table *results, const char *folder);

#endif
