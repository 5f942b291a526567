// A warp merge sort that always sorts its whole tile: 32 lanes sort 4 items each, then five merge-path
// rounds join them. A short row is padded with the largest rank.
//
// Cost: that of 128 items, whatever n is.
#include "sort/rows/warp_merge_rows.cuh"

SORTLAB_VARIANT(sort, warp_merge) = sortlab::WarpMerge<sortlab::Padding::MERGED>::variant(
    "warp_merge", "a warp's merge sort of the whole padded tile");
