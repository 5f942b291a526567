// The fastest of our partitions into two outputs: one launch if the GPU can hold the input, else look-back.
// The second launch of a look-back costs the host more time than it can ever save the GPU at those sizes.
//
// Cost: that of the partition that `path` names.
#include "core/tuning.cuh"
#include "partition/partition_tile.cuh"

namespace sortlab {

SORTLAB_USES(partition, partition_dual);
SORTLAB_USES(partition, partition_recount);
SORTLAB_USES(partition, partition_resident);

namespace {

constexpr i64 RECOUNT_UP_TO = 1 << 13;
constexpr int64_t EDGES[] = {RECOUNT_UP_TO, 0};

const Delegate RECOUNT = {partition_recount}, RESIDENT = {partition_resident},
               WIDE_LOOK_BACK = {partition_dual, 1};

bool supports(const Problem *p) { return p->config == 0 && is_partition_problem(*p); }

// The stream is not known yet, so there must be enough for either, with the widest status words.
size_t scratch_bytes(const Problem *p) {
  return p->n <= RECOUNT_UP_TO ? 0 : maximum(RESIDENT.scratch_bytes(*p), WIDE_LOOK_BACK.scratch_bytes(*p));
}

// The host's time is a large part of a small partition's, so nothing is asked twice. partition_resident
// declines, with nothing enqueued, if the stream cannot hold its grid. In a graph it would take two passes.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (p.n <= RECOUNT_UP_TO)
    return RECOUNT.run(p, b, stream);
  if (!is_capturing(stream))
    if (const sortlab_result result = RESIDENT.run(p, b, stream); result.status != SORTLAB_UNSUPPORTED)
      return result;
  return choose_from(partition_dual, p, {&partition_dual}).run(p, b, stream);
}

} // namespace

SORTLAB_VARIANT(partition, auto) = make_variant<SORTLAB_PARTITION, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary = "the fastest of our partitions into two outputs",
    .serves = "every partition",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab
