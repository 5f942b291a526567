// The fastest of our partitions into two outputs, by the table in choices.inc.
//
// Cost: that of the partition that `path` names.
#include "core/tuning.cuh"

#define CHOICE SORTLAB_DECLARE_CHOICE
#include "partition/choices.inc"
#undef CHOICE
#define CHOICE SORTLAB_LIST_CHOICE

namespace sortlab::choices {
namespace {

constexpr Line LINES[] = {
#include "partition/choices.inc"
};
constexpr int64_t EDGES[] = {8192, 0};

// partition_resident would take two passes in a graph, and declines if the stream cannot hold its grid.
constexpr const sortlab_variant *RESIDENT = &SORTLAB_SYMBOL(partition, partition_resident);

// The stream is not known yet, so there must be enough for either choice.
size_t scratch_for_any_stream(const Problem *p) {
  return maximum(scratch_bytes<LINES>(p), choose(LINES, *p, RESIDENT).scratch_bytes(*p));
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Delegate first = choose(LINES, p);
  if (&first.variant != RESIDENT || !is_capturing(stream))
    if (const sortlab_result result = first.run(p, b, stream); result.status != SORTLAB_UNSUPPORTED)
      return result;
  return choose(LINES, p, RESIDENT).run(p, b, stream);
}

} // namespace

SORTLAB_VARIANT(partition,
                auto) = make_variant<SORTLAB_PARTITION, supports<LINES>, scratch_for_any_stream, enqueue>({
    .name = "auto",
    .summary = "the fastest of our partitions into two outputs",
    .serves = "every partition",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab::choices
