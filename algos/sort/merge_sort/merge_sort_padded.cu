// Merge sort as Thrust had it before its change 1442: every thread of a tile runs its odd-even sort, even
// if all that it holds is padding.
//
// Cost: THREADS x ITEMS (ITEMS - 1) / 2 comparisons a tile, however few keys it holds; then a read and a
// write of the data for each of the log2(n / tile) rounds.
#include "sort/merge_sort/merge_sort.cuh"

SORTLAB_VARIANT(sort, merge_sort_padded) = sortlab::merge_sort::variant<sortlab::Padding::SORTED>(
    "merge_sort_padded", "merge sort in which every thread sorts its padded items");
