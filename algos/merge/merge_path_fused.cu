// Merge path in one launch: each block finds its own two splits, with a warp for each that probes 32 keys
// at a time. Small merges are bound by trips to memory, and this makes a fifth as many.
//
// Cost: one read and one write of the data, plus 64 log33(n) scattered reads of each input a tile.
#include "merge/merge_op.cuh"

namespace sortlab {

constexpr SplitSearch SEARCH = SplitSearch::FUSED;

constexpr sortlab_variant DECLARED = {
    .name = "merge_path_fused",
    .summary = "merge path in one launch, with a warp-wide split search",
    .serves = "every merge",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
};

SORTLAB_VARIANT(merge, merge_path_fused) =
    make_variant<SORTLAB_MERGE, supports, scratch_bytes<SEARCH>, enqueue<SEARCH>>(DECLARED);

} // namespace sortlab
