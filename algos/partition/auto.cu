// The fastest of our partitions into two outputs: one launch if the GPU can hold the input, else look-back.
//
// Cost: that of the partition that `path` names.
#include "core/tuning.cuh"

namespace sortlab {

SORTLAB_USES(partition, partition_dual);
SORTLAB_USES(partition, partition_resident);

namespace {

const Delegate RESIDENT = {partition_resident}, LOOK_BACK = {partition_dual},
               WIDE_LOOK_BACK = {partition_dual, 1};

bool supports(const Problem *p) { return p->config == 0 && LOOK_BACK.supports(*p); }

// The stream is not known yet, so there must be enough for either, with the widest status words.
size_t scratch_bytes(const Problem *p) {
  return maximum(RESIDENT.scratch_bytes(*p), WIDE_LOOK_BACK.scratch_bytes(*p));
}

// The host's time is a large part of a small partition's, so nothing is asked twice. partition_resident
// declines, with nothing enqueued, if the stream cannot hold its grid. In a graph it would take two passes.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Delegate chosen =
      choose_from(TUNED_TABLE, partition_resident, p, {&partition_resident, &partition_dual});
  const bool avoids_resident = &chosen.variant == &partition_resident && is_capturing(stream);
  const sortlab_result result = (avoids_resident ? LOOK_BACK : chosen).run(p, b, stream);
  return result.status == SORTLAB_UNSUPPORTED ? LOOK_BACK.run(p, b, stream) : result;
}

} // namespace

SORTLAB_VARIANT(partition, auto) = make_variant<SORTLAB_PARTITION, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary = "the fastest of our partitions into two outputs",
    .serves = "every partition",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS,
});

} // namespace sortlab
