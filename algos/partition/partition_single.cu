// A partition into one buffer, in CUB's layout. Nobody knows where the selected items end until the pass
// is over, so the rejected ones fill the buffer backwards from its end.
//
// Cost: that of partition_dual.
#include "common/partition_look_back.cuh"

namespace {

bool supports(const Problem *p) { return is_partition_problem(*p) && p->discard == SORTLAB_DISCARD_NOTHING; }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return enqueue_one_pass(p, b, stream, [&](auto &job) {
    job.reversed = true;
    job.rejected = job.selected + p.n;
    if (job.values.bytes > 0)
      job.rejected_values = static_cast<char *>(b.values_out) + p.n * job.values.bytes;
  });
}

} // namespace

SORTLAB_VARIANT(partition, partition_single) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "partition_single",
    .summary = "one pass into one buffer, the rejected items reversed at its rear",
    .serves = "every key and value type, with nothing discarded",
    .op = SORTLAB_PARTITION,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS,
    .layout = SORTLAB_REVERSED_REAR,
    .configs = Offsets::CONFIGS,
    .edges = PARTITION_EDGES,
    .supports = supports,
    .scratch_bytes = status_bytes,
    .run = checked<supports, status_bytes, enqueue, SORTLAB_REVERSED_REAR>,
};
