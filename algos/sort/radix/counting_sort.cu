// A counting sort of one-byte keys without values. Equal keys cannot be told apart, so none is moved: the
// output is written from the histogram. One block does both for a short array. For a long one each block
// leaves its counts in scratch, and a second launch adds them up, so nothing needs zeroing.
//
// Cost: one read and one write of the keys, and 1 KB of scratch a block.
#include "sort/radix/counting_sort.cuh"

namespace sortlab::counted_8 {

SORTLAB_VARIANT(sort, counting_sort) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<Problem>>({
    .name = "counting_sort",
    .summary = "counts the keys, and writes the output from the counts",
    .serves = "one row of fewer than 2^31 one-byte keys without values",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab::counted_8
