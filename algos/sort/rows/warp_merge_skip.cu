// The warp merge sort, but lanes that hold only padding sit out, merges stop where the data does, and the
// rounds end once one run holds the row.
//
// Cost: log2(n / 4) rounds. Only the one lane that holds both data and padding compares the two.
#include "sort/rows/warp_merge_rows.cuh"

namespace sortlab {

constexpr sortlab_variant DECLARED = {
    .name = "warp_merge_skip",
    .summary = "a warp's merge sort that skips lanes and steps of padding",
    .serves = "rows of up to 128, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
};

SORTLAB_VARIANT(sort, warp_merge_skip) =
    make_variant<SORTLAB_SORT, supports, no_scratch, enqueue<Padding::SKIPPED>>(DECLARED);

} // namespace sortlab
