// A sample sort in two launches, for arrays so small that a radix sort spends its time on launches. In the
// first, every block sorts the same sample, takes splitters from it, and lists its tile's positions bucket by
// bucket. In the second, a block gathers one bucket from all the lists and sorts it in shared memory.
// Splitters carry a position, so equal keys spread over buckets like any others. Nothing is zeroed and no
// block waits. For 8-byte keys, an earlier launch finds the splitters (rank_sample.cuh).

//
// Cost: two reads of the keys, the second scattered but from L2, and 4 bytes of scratch a key. The sample's
// places follow from the problem's seed. Over the seeds, on any input a bucket exceeds c times its mean size
// with a probability of at most exp(-16 (c - 1 - ln c)). A block holds c = 2 or more, and takes about three
// times as long for a bucket that is a little larger.
#include "sort/sample/sample_sort.cuh"

namespace sortlab::two_launches {

SORTLAB_VARIANT(sort, sample_sort) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<Problem>>({
    .name = "sample_sort",
    .summary = "splitters from a sample, then a block for each bucket: two or three launches",
    .serves = "one row of up to 1310720, keys of up to 64 bits, every value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab::two_launches
