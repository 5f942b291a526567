// Most-significant-digit radix sort in three passes, whatever the key's width. A map learnt from a sample
// gives each key one of up to 98304 buckets. Two scatters, by the high and the low half of that number,
// gather the buckets, and a block finishes each in shared memory. The scatters need not be stable, since ties
// are either identical or carry their position, so they place items with plain atomics and no look-back.
//
// One frequent key gets buckets of its own, and a rough distribution gets smaller buckets, but other skew can
// overflow a bucket. A flag in device memory then makes the remaining kernels return at once, and the
// fallback's kernels do the sorting. A large input that is in order, or reversed, is only copied.
//
// Cost: one read of the keys, then three reads and writes of keys and positions. On any input it is at
// most two reads more than an LSD radix sort, plus two passes if frequent keys are set aside.
#include "sort/msd/radix_msd.cuh"

namespace sortlab::msd {

void enqueue_msd_count(const Problem &p, const Buffers &b, Buckets buckets, float cost_in_lsd_passes,
                       Stream stream) {
  enqueue_msd_count<Problem>(p, b, buckets, cost_in_lsd_passes, stream);
}

u32 enqueue_msd_fallback(const Problem &p, const Buffers &b, Stream stream) {
  return enqueue_msd_fallback<Problem>(p, b, stream);
}

u32 enqueue_msd(const Problem &p, const Buffers &b, bool wants_msd, float most_passes, Stream stream) {
  return enqueue_msd<Problem>(p, b, wants_msd, most_passes, stream);
}

constexpr sortlab_config CONFIGS[] = {{"wide", WIDE_ITEMS_OF_64_BITS *WIDE, 0}, {}};
constexpr int64_t EDGES[] = {USUAL_BUCKET, LARGEST_USUAL_BUCKET, 4 * USUAL_BUCKET, 0};

SORTLAB_VARIANT(
    sort, radix_msd) = make_variant<SORTLAB_SORT, msd_supports, msd_scratch_bytes, enqueue_alone<Problem>>({
    .name = "radix_msd",
    .summary = "two scatters by a learnt map, then a finish in shared memory; one-pass radix for skewed keys",
    .serves = "one row of up to 3 * 2^27 keys of 32 or 64 bits, with generated values or none; 2^31 "
              "32-bit keys alone",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab::msd
