// A warp merge sort that always sorts its whole tile: 32 lanes sort 4 items each, then five merge-path
// rounds join them. A short row is padded with the largest rank.
//
// Cost: that of 128 items, whatever n is.
#include "sort/rows/warp_merge_rows.cuh"

namespace sortlab {

constexpr sortlab_variant DECLARED = {
    .name = "warp_merge",
    .summary = "a warp's merge sort of the whole padded tile",
    .serves = "rows of up to 128, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
};

SORTLAB_VARIANT(sort, warp_merge) =
    make_variant<SORTLAB_SORT, supports, no_scratch, enqueue<Padding::MERGED>>(DECLARED);

} // namespace sortlab
