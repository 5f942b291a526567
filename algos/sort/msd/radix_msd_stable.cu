// radix_msd for stored values, which leave a word no room for its position. So the two scatters are stable
// here: they are the passes of an LSD radix sort, by the low and the high half of the bucket's number. A
// bucket then holds its items in input order, and an item's slot in the bucket decides a tie. The map, the
// count and the fallback are those of radix_msd.
//
// Cost: one read of the keys, then three reads and writes of keys and values. On any input it is at most two
// reads more than an LSD radix sort, plus two passes if frequent keys are set aside.
#include "sort/msd/radix_msd_stable.cuh"

namespace sortlab::msd::stable {

SORTLAB_VARIANT(sort, radix_msd_stable) =
    make_variant<SORTLAB_SORT, supports, msd_scratch_bytes, enqueue<Problem>>({
        .name = "radix_msd_stable",
        .summary = "radix_msd with stable scatters, so that stored values can travel with their keys",
        .serves = "one row of up to 3 * 10^8 keys of 32 bits, with stored u32 values",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
        .edges = EDGES,
    });

} // namespace sortlab::msd::stable
