// The warp merge sort, but lanes that hold only padding sit out, merges stop where the data does, and the
// rounds end once one run holds the row.
//
// Cost: log2(n / 4) rounds. Only the one lane that holds both data and padding compares the two.
#include "sort/rows/warp_merge_rows.cuh"

SORTLAB_VARIANT(sort, warp_merge_skip) = sortlab::WarpMerge<sortlab::Padding::SKIPPED>::variant(
    "warp_merge_skip", "a warp's merge sort that skips lanes and steps of padding");
