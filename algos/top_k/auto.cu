// Picks one of our top-k variants by the length of a row and by k. Among segments, only the device knows
// which are short, so the warps and the blocks are both launched, and each take their own.
//
// Cost: that of the variant that `path` names.
#include "core/delegate.cuh"
#include "top_k/radix_select.cuh"

namespace sortlab {

SORTLAB_USES(top_k, full_sort);
SORTLAB_USES(top_k, group_maxima);
SORTLAB_USES(top_k, warp_select);

namespace {

constexpr int64_t LONGEST_FOR_WARPS = 1024, EDGES[] = {LONGEST_FOR_WARPS, 0};

Delegate choose(const Problem &p) {
  if (p.n <= LONGEST_FOR_WARPS && Delegate{warp_select}.supports(p))
    return {warp_select};
  return {Delegate{group_maxima}.supports(p) ? group_maxima : full_sort};
}

bool supports(const Problem *p) { return p->config == 0 && choose(*p).supports(*p); }

size_t scratch_bytes(const Problem *p) { return choose(*p).scratch_bytes(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Delegate chosen = choose(p);
  if (!sortlab_is_segmented(&p) || &chosen.variant != &group_maxima ||
      !warps_can_select(p, LONGEST_FOR_WARPS))
    return chosen.run(p, b, stream);
  select_in_warps(p, b, LONGEST_FOR_WARPS, stream);
  select_in_blocks(p, b, build_levels(p, b, stream), LONGEST_FOR_WARPS + 1, stream);
  return took("warp_select+group_maxima", SORTLAB_NO_COMPARATOR);
}

} // namespace

SORTLAB_VARIANT(top_k, auto) = make_segmented_variant<SORTLAB_TOP_K, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary = "picks one of our top-k variants for the case",
    .serves = "every top-k, of rows or of segments",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
});

} // namespace sortlab
