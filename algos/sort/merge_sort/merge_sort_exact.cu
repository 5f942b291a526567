// Merge sort that never compares padding. Each thread runs Batcher's network, cut down to the keys that it
// holds, in place of the odd-even transposition: 85 comparisons for 17 keys, not 136, and 1 for 2.
//
// Cost: fewer comparisons, but more instructions for each; the same rounds as the other merge sorts.
#include "sort/merge_sort/merge_sort.cuh"

SORTLAB_VARIANT(sort, merge_sort_exact) = sortlab::merge_sort::variant<sortlab::Padding::AVOIDED>(
    "merge_sort_exact", "merge sort that never compares padding");
