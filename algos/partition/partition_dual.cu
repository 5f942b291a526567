// A stable partition in one pass, into two distinct outputs. A rejected item's place is its index less
// the number selected before it, so one scan serves both sides.
//
// Cost: one read and one write of the data, and one status word of scratch a tile.
#include "partition/partition_look_back.cuh"

namespace sortlab {
namespace {

bool supports(const Problem *p) { return is_partition_problem(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return enqueue_one_pass(p, b, stream, [](auto &) {});
}

} // namespace

SORTLAB_VARIANT(partition, partition_dual) =
    make_variant<SORTLAB_PARTITION, supports, status_bytes, enqueue, SORTLAB_TWO_OUTPUTS>({
        .name = "partition_dual",
        .summary = "one pass with look-back, into two outputs",
        .serves = "every partition",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
        .configs = Offsets::CONFIGS,
        .edges = PARTITION_EDGES,
    });

} // namespace sortlab
