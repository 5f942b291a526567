// Sorting on the host, for inputs that must be in order.
#ifndef INPUTS_SORT_ROWS_H
#define INPUTS_SORT_ROWS_H

#include "base/memory.h"
#include "ref.h"

// Stable sort of each run of n keys, with their values if there are any, by the reference that suits the
// size.
void sort_rows(const ref_order *order, array keys, array values, int64_t n);

#endif

// A stable sort of one row, in which all cores share the last merges too. The order must be consistent.
void sort_by_parallel_merges(const ref_order *order, array keys);
