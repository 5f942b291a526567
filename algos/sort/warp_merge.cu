// A warp merge sort that always sorts its whole tile: 32 lanes sort 4 items each, then five merge-path
// rounds join them. A short row is padded with the largest rank.
//
// Cost: that of 128 items, whatever n is.
#include "common/warp_merge_rows.cuh"

SORTLAB_VARIANT(sort, warp_merge) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "warp_merge",
    .summary = "a warp's merge sort of the whole padded tile",
    .serves = "rows of up to 128, every key and value type",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue<Padding::MERGED>>,
};
