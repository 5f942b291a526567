// Merge path in two launches. One thread for each tile bisects for where the tile starts in both inputs;
// then each block merges its tile. These are the kernels of a merge sort's rounds.
//
// Cost: one read and one write of the data, about 1.4 comparisons an item, and 8 bytes of scratch a tile.
#include "merge/merge_op.cuh"

SORTLAB_VARIANT(merge, merge_path) = sortlab::TwoWayMerge<sortlab::SplitSearch::OWN_KERNEL>::variant(
    "merge_path", "a split-search kernel, then a tile-merge kernel");
