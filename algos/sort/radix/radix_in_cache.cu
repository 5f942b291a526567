// Least-significant-digit radix sort for an array small enough to stay in L2, where latency costs more than
// bandwidth. Each multiprocessor takes a tile. For each digit, one launch counts the tiles while a second
// already sorts them, and every block then adds up all the counts. So there is no look-back and nothing to
// clear. Keys are ranked by ballots, which take the same time on every distribution.
//
// Cost: on any input, at most two reads of the keys, one of the values and one write of both for each 8 bits.
// Each tile also reads up to 512 bytes for every tile. A digit that never varies gets no pass, unless it is
// the lowest.
#include "sort/radix/radix_in_cache.cuh"

namespace sortlab::in_cache {

SORTLAB_VARIANT(sort,
                radix_in_cache) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<Problem>>({
    .name = "radix_in_cache",
    .summary = "radix sort with two overlapping launches for each digit, and no look-back",
    .serves =
        "one row of up to 2.6 million keys of up to 64 bits, every value type; records only with 8 bits",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab::in_cache
