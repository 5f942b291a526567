// The fastest of our top-k variants for the problem, by the table in choices.inc. Among segments, only the
// device knows which are short, so the warps and the blocks are both launched, and each take their own.
//
// Cost: that of the variant that `path` names.
#include "core/tuning.cuh"
#include "top_k/radix_select.cuh"
#include "top_k/warp_select.cuh"

#define CHOICE SORTLAB_DECLARE_CHOICE
#include "top_k/choices.inc"
#undef CHOICE
#define CHOICE SORTLAB_LIST_CHOICE

namespace sortlab::choices {
namespace {

constexpr Line LINES[] = {
#include "top_k/choices.inc"
};
constexpr int64_t LONGEST_FOR_WARPS = 1024, EDGES[] = {LONGEST_FOR_WARPS, 0};

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Delegate chosen = choose(LINES, p);
  if (!sortlab_is_segmented(&p) || &chosen.variant != &SORTLAB_SYMBOL(top_k, group_maxima) ||
      !warps_can_select(p, LONGEST_FOR_WARPS))
    return chosen.run(p, b, stream);
  select_in_warps(p, b, LONGEST_FOR_WARPS, stream);
  select_in_blocks(p, b, build_levels(p, b, stream), LONGEST_FOR_WARPS + 1, stream);
  return took("warp_select+group_maxima", SORTLAB_NO_COMPARATOR);
}

} // namespace

SORTLAB_VARIANT(top_k, auto) =
    make_segmented_variant<SORTLAB_TOP_K, supports<LINES>, scratch_bytes<LINES>, enqueue>({
        .name = "auto",
        .summary = "picks one of our top-k variants for the case",
        .serves = "every top-k, of rows or of segments",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
        .edges = EDGES,
    });

} // namespace sortlab::choices
