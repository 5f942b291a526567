// Merge sort that never compares padding. Each thread runs Batcher's network, cut down to the keys that it
// holds, in place of the odd-even transposition: 85 comparisons for 17 keys, not 136, and 1 for 2.
//
// Cost: fewer comparisons, but more instructions for each; the same rounds as the other merge sorts.
#include "sort/merge_sort/merge_sort.cuh"

namespace sortlab {

constexpr sortlab_variant DECLARED = {
    .name = "merge_sort_exact",
    .summary = "merge sort that never compares padding",
    .serves = "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
              "integers alone",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .configs = Shapes::CONFIGS,
};

SORTLAB_VARIANT(sort, merge_sort_exact) =
    make_variant<SORTLAB_SORT, supports<Padding::AVOIDED>, scratch_bytes<Padding::AVOIDED>,
                 enqueue<Padding::AVOIDED>>(DECLARED);

} // namespace sortlab
