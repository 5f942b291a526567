// A partition into one buffer, in CUB's layout. Nobody knows where the selected items end until the pass
// is over, so the rejected ones fill the buffer backwards from its end.
//
// Cost: that of partition_dual.
#include "partition/partition_look_back.cuh"

namespace sortlab {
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

SORTLAB_VARIANT(partition, partition_single) =
    make_variant<SORTLAB_PARTITION, supports, status_bytes, enqueue, SORTLAB_REVERSED_REAR>({
        .name = "partition_single",
        .summary = "one pass into one buffer, the rejected items reversed at its rear",
        .serves = "every key and value type, with nothing discarded",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
        .configs = Offsets::CONFIGS,
        .edges = PARTITION_EDGES,
    });

} // namespace sortlab
