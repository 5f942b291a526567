// Merge sort as Thrust had it before its change 1442: every thread of a tile runs its odd-even sort, even
// if all that it holds is padding.
//
// Cost: THREADS x ITEMS (ITEMS - 1) / 2 comparisons a tile, however few keys it holds; then a read and a
// write of the data for each of the log2(n / tile) rounds.
#include "sort/merge_sort/merge_sort.cuh"

namespace sortlab {

constexpr sortlab_variant DECLARED = {
    .name = "merge_sort_padded",
    .summary = "merge sort in which every thread sorts its padded items",
    .serves = "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
              "integers alone",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .configs = Shapes::CONFIGS,
};

SORTLAB_VARIANT(sort, merge_sort_padded) =
    make_variant<SORTLAB_SORT, supports<Padding::SORTED>, scratch_bytes<Padding::SORTED>,
                 enqueue<Padding::SORTED>>(DECLARED);

} // namespace sortlab
