// Merge path in two launches. One thread for each tile bisects for where the tile starts in both inputs;
// then each block merges its tile. These are the kernels of a merge sort's rounds.
//
// Cost: one read and one write of the data, about 1.4 comparisons an item, and 8 bytes of scratch a tile.
#include "merge/merge_op.cuh"

namespace sortlab {

constexpr SplitSearch SEARCH = SplitSearch::OWN_KERNEL;

constexpr sortlab_variant DECLARED = {
    .name = "merge_path",
    .summary = "a split-search kernel, then a tile-merge kernel",
    .serves = "every merge",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
};

SORTLAB_VARIANT(merge, merge_path) =
    make_variant<SORTLAB_MERGE, supports, scratch_bytes<SEARCH>, enqueue<SEARCH>>(DECLARED);

} // namespace sortlab
