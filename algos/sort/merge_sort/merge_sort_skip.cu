// Merge sort with Thrust's change 1442: a thread that holds only padding skips its odd-even sort.
//
// Cost: ITEMS (ITEMS - 1) / 2 comparisons for each thread that holds any key; then a read and a write of
// the data for each of the log2(n / tile) rounds.
#include "sort/merge_sort/merge_sort.cuh"

namespace sortlab {

constexpr sortlab_variant DECLARED = {
    .name = "merge_sort_skip",
    .summary = "merge sort in which threads that hold only padding skip their sort",
    .serves = "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
              "integers alone",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .configs = Shapes::CONFIGS,
};

SORTLAB_VARIANT(sort, merge_sort_skip) =
    make_variant<SORTLAB_SORT, supports<Padding::SKIPPED>, scratch_bytes<Padding::SKIPPED>,
                 enqueue<Padding::SKIPPED>>(DECLARED);

} // namespace sortlab
