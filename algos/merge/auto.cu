// The faster of our merges for the problem, by the table in choices.inc.
//
// Cost: that of the merge that `path` names, or for wide records the tile that they took.
#include "core/tuning.cuh"

#define CHOICE SORTLAB_DECLARE_CHOICE
#include "merge/choices.inc"
#undef CHOICE
#define CHOICE SORTLAB_LIST_CHOICE

namespace sortlab::choices {
namespace {

constexpr Line LINES[] = {
#include "merge/choices.inc"
};

// Wide records need a smaller tile than the usual "shared" one, which matters more than the variant's name.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const char *tile = "shared";
  sortlab_result result = choose(LINES, p).run(p, b, stream, &tile);
  if (strcmp(tile, "shared") != 0)
    result.path = tile;
  return result;
}

} // namespace

SORTLAB_VARIANT(merge, auto) = make_variant<SORTLAB_MERGE, supports<LINES>, scratch_bytes<LINES>, enqueue>({
    .name = "auto",
    .summary = "the faster of our merges for the case",
    .serves = "every merge",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT |
                SORTLAB_ANY_KEY,
});

} // namespace sortlab::choices
