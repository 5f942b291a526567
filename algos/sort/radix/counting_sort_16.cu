// A counting sort of two-byte keys without values. No key is moved: the output is written from the histogram.
// Its 65,536 counters do not fit one block, so two blocks read each slice, and count the even and the odd
// keys.
//
// Cost: on any input, one read and one write of the keys, another read from L2, and 650 KB of scratch.
#include "sort/radix/counting_sort_16.cuh"

namespace sortlab::counted_16 {

SORTLAB_VARIANT(sort,
                counting_sort_16) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<Problem>>({
    .name = "counting_sort_16",
    .summary = "counts two-byte keys, and writes the output from the counts",
    .serves = "one row of 4096 to fewer than 2^31 two-byte keys without values",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab::counted_16
