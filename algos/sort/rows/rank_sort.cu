// Sorting by counting: a key's place is the number of keys that go before it. Nothing waits for anything
// else, and a single row spreads over many blocks, so this has the least latency while the GPU has room.
//
// Cost: n^2 comparisons a row, but one barrier and n / 8 steps a thread.
#include "sort/rows/rank_sort.cuh"

namespace sortlab::by_ranks {

SORTLAB_VARIANT(sort, rank_sort) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue<Problem>>({
    .name = "rank_sort",
    .summary = "each key counts the keys before it; for latency, not throughput",
    .serves = "rows of up to 5120, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_ANY_KEY,
    .edges = EDGES,
});

} // namespace sortlab::by_ranks
