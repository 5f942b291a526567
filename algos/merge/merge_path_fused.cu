// Merge path in one launch: each block finds its own two splits, with a warp for each that probes 32 keys
// at a time. Small merges are bound by trips to memory, and this makes a fifth as many.
//
// Cost: one read and one write of the data, plus 64 log33(n) scattered reads of each input a tile.
#include "merge/merge_op.cuh"

SORTLAB_VARIANT(merge, merge_path_fused) = sortlab::TwoWayMerge<sortlab::SplitSearch::FUSED>::variant(
    "merge_path_fused", "merge path in one launch, with a warp-wide split search");
