// The fastest of our partitions into two outputs: one launch if the GPU can hold the input, else look-back.
//
// Cost: that of the partition that `path` names.
#include "common/tuning.cuh"

SORTLAB_USES(partition, partition_dual);
SORTLAB_USES(partition, partition_resident);

namespace {

Choice choose(const Problem &p) {
  return tuned_or(partition_resident.supports(&p) ? partition_resident : partition_dual, p,
                  {&partition_resident, &partition_dual});
}

bool supports(const Problem *p) { return p->config == 0 && partition_dual.supports(p); }

size_t scratch_bytes(const Problem *p) { return choose(*p).scratch_bytes(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return choose(p).run(p, b, stream);
}

} // namespace

SORTLAB_VARIANT(partition, auto) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "auto",
    .summary = "the fastest of our partitions into two outputs",
    .serves = "every partition",
    .op = SORTLAB_PARTITION,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS,
    .supports = supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<supports, scratch_bytes, enqueue>,
};
