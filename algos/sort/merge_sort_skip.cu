// Merge sort with Thrust's change 1442: a thread that holds only padding skips its odd-even sort.
//
// Cost: ITEMS (ITEMS - 1) / 2 comparisons for each thread that holds any key; then a read and a write of
// the data for each of the log2(n / tile) rounds.
#include "common/merge_sort.cuh"

SORTLAB_VARIANT(sort, merge_sort_skip) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "merge_sort_skip",
    .summary = "merge sort in which threads that hold only padding skip their sort",
    .serves = "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
              "integers alone",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
    .supports = supports<Padding::SKIPPED>,
    .scratch_bytes = scratch_bytes<Padding::SKIPPED>,
    .run = checked<supports<Padding::SKIPPED>, scratch_bytes<Padding::SKIPPED>, enqueue<Padding::SKIPPED>>,
};
