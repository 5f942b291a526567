// The fastest of our partitions into two outputs: one launch if the GPU can hold the input, else look-back.
//
// Cost: that of the partition that `path` names.
#include "core/tuning.cuh"

namespace sortlab {

SORTLAB_USES(partition, partition_dual);
SORTLAB_USES(partition, partition_resident);

namespace {

const Delegate RESIDENT = {partition_resident}, LOOK_BACK = {partition_dual};

Delegate choose(const Problem &p) {
  return choose_from(TUNED_TABLE, RESIDENT.supports(p) ? partition_resident : partition_dual, p,
                     {&partition_resident, &partition_dual});
}

bool supports(const Problem *p) { return p->config == 0 && LOOK_BACK.supports(*p); }

// The stream is not known yet, so there must be enough for either.
size_t scratch_bytes(const Problem *p) {
  return maximum(choose(*p).scratch_bytes(*p), LOOK_BACK.scratch_bytes(*p));
}

// partition_resident declines, with nothing enqueued, if the stream has too small a part of the GPU. In a
// graph it would take two passes.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Delegate chosen = choose(p);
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
