// Merge path in one launch: each block finds its own two splits, with a warp for each that probes 32 keys
// at a time. Small merges are bound by trips to memory, and this makes a fifth as many.
//
// Cost: one read and one write of the data, plus 64 log33(n) scattered reads of each input a tile.
#include "common/merge_op.cuh"

SORTLAB_VARIANT(merge, merge_path_fused) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "merge_path_fused",
    .summary = "merge path in one launch, with a warp-wide split search",
    .serves = "every merge",
    .op = SORTLAB_MERGE,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = scratch_bytes<SplitSearch::FUSED>,
    .run = checked<supports, scratch_bytes<SplitSearch::FUSED>, enqueue<SplitSearch::FUSED>>,
};
