// A stable counting sort of one-byte keys, with any values. A warp ranks 32 keys at a step: ballots on the
// eight bits tell each lane which others hold its key, so no distribution makes lanes wait for each other.
// A block sorts each row. One long row is left to radix_in_cache, whose tiles are ranked in the same way.
//
// Cost: one read and one write of a row that fits a block, and about 80 instructions a key.
#include "sort/radix/byte_radix.cuh"

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, radix_in_cache);

namespace sortlab::by_bytes {

constexpr const sortlab_variant &LONG_ROW = SORTLAB_SYMBOL(sort, radix_in_cache);

SORTLAB_VARIANT(
    sort,
    byte_radix) = make_variant<SORTLAB_SORT, supports<LONG_ROW>, scratch_bytes<LONG_ROW>, enqueue<LONG_ROW>>({
    .name = "byte_radix",
    .summary = "one stable counting pass over one-byte keys, ranked by ballots",
    .serves =
        "one-byte keys with any values, in rows of up to 8192 or a config's tile, or one row of 2.6 million",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Shapes::CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab::by_bytes
