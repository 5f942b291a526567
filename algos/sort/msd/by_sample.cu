// Three sorts of wide keys, of which a sample picks one on the device, so the host never waits:
//   - the passes of radix_msd, for smooth keys without values, and in the largest arrays with indices too;
//   - its LSD fallback, if few digits vary or a few keys make up most of the input;
//   - splitter_sort for all else, whose time depends least on the keys.
//
// Cost: that of the sort that is picked, and about a microsecond for each kernel of the other two. If a
// bucket of radix_msd overflows, its count has cost one more read of the keys.
#include "sort/msd/by_sample.cuh"

namespace sortlab::msd::or_splitters {

SORTLAB_VARIANT(sort, by_sample) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue<Problem>>({
    .name = "by_sample",
    .summary = "a sample picks radix_msd, an LSD radix sort or splitter_sort, on the device",
    .serves = "one row of 4097 to 2^30 keys of 64 bits, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
});

} // namespace sortlab::msd::or_splitters
