// Merge sort as Thrust had it before its change 1442: every thread of a tile runs its odd-even sort, even
// if all that it holds is padding.
//
// Cost: THREADS x ITEMS (ITEMS - 1) / 2 comparisons a tile, however few keys it holds; then a read and a
// write of the data for each of the log2(n / tile) rounds.
#include "common/merge_sort.cuh"

SORTLAB_VARIANT(sort, merge_sort_padded) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "merge_sort_padded",
    .summary = "merge sort in which every thread sorts its padded items",
    .serves = "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
              "integers alone",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
    .supports = supports<Padding::SORTED>,
    .scratch_bytes = scratch_bytes<Padding::SORTED>,
    .run = checked<supports<Padding::SORTED>, scratch_bytes<Padding::SORTED>, enqueue<Padding::SORTED>>,
};
