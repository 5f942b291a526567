// A stable sample sort for long rows and large arrays. Each of up to three levels splits its segments into up
// to 256 buckets, by splitters from a random sample, and a block then sorts each bucket in shared memory.
// A level only groups each tile in place, and the next kernel gathers a bucket's runs from the tiles. So no
// pass counts the keys beforehand, no block waits for another, and all writes are coalesced. Every step is
// stable, so items carry their values and nothing else.
//
// Cost: one read and one write of keys and values for each level, and for the finish. Splitters carry a
// position and the sample's places follow from the problem's seed. Over the seeds, on any input a bucket
// exceeds c times its mean size with a probability of at most exp(-a (c - 1 - ln c)), for a = 30 to 64
// samples a bucket. A block holds c = 1.7, and takes about p^2 times as long for a bucket of p times that.
#include "sort/sample/splitter_sort.cuh"

namespace sortlab::by_splitters {

SORTLAB_VARIANT(sort, splitter_sort) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<Problem>>({
    .name = "splitter_sort",
    .summary = "a stable sample sort: tiles grouped by random splitters, then a block for each bucket",
    .serves =
        "rows above 4096 with up to 3 * 2^30 keys of 32 or 64 bits in all, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = SPLITTER_CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab::by_splitters
