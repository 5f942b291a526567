// Merge path in two launches. One thread for each tile bisects for where the tile starts in both inputs;
// then each block merges its tile. These are the kernels of a merge sort's rounds.
//
// Cost: one read and one write of the data, about 1.4 comparisons an item, and 8 bytes of scratch a tile.
#include "common/merge_op.cuh"

SORTLAB_VARIANT(merge, merge_path) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "merge_path",
    .summary = "a split-search kernel, then a tile-merge kernel",
    .serves = "every merge",
    .op = SORTLAB_MERGE,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = scratch_bytes<SplitSearch::OWN_KERNEL>,
    .run = checked<supports, scratch_bytes<SplitSearch::OWN_KERNEL>, enqueue<SplitSearch::OWN_KERNEL>>,
};
