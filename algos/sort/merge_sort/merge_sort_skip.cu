// Merge sort with Thrust's change 1442: a thread that holds only padding skips its odd-even sort.
//
// Cost: ITEMS (ITEMS - 1) / 2 comparisons for each thread that holds any key; then a read and a write of
// the data for each of the log2(n / tile) rounds.
#include "sort/merge_sort/merge_sort.cuh"

SORTLAB_VARIANT(sort, merge_sort_skip) = sortlab::merge_sort::variant<sortlab::Padding::SKIPPED>(
    "merge_sort_skip", "merge sort in which threads that hold only padding skip their sort");
