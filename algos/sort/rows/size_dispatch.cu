// PyTorch's rule for short rows (sortKeyValueInplace), over our versions of its three sorts. A mistyped
// version guard once compiled its warp merge out; the no_warp_merge configs do the same.
//
// Cost: that of the sort that `path` names.
#include "core/delegate.cuh"
#include "device/copy_rows.cuh"

namespace sortlab {

SORTLAB_USES(sort, bitonic);
SORTLAB_USES(sort, warp_merge);
SORTLAB_USES(sort, block_radix);

namespace {

constexpr int64_t BITONIC_UP_TO = 32, WARP_MERGE_UP_TO = 128, BLOCK_RADIX_UP_TO = 4096;
constexpr int64_t EDGES[] = {1, BITONIC_UP_TO, WARP_MERGE_UP_TO, BLOCK_RADIX_UP_TO, 0};

// Like torch.sort, it is unstable unless asked.
enum Config { UNSTABLE, STABLE, NO_WARP_MERGE, STABLE_NO_WARP_MERGE };
constexpr sortlab_config CONFIGS[] = {
    {"stable", 0, SORTLAB_STABLE}, {"no_warp_merge", 0, 0}, {"stable_no_warp_merge", 0, SORTLAB_STABLE}, {}};

Delegate choose(const Problem &p) {
  const bool stable = p.config == STABLE || p.config == STABLE_NO_WARP_MERGE;
  const bool has_warp_merge = p.config == UNSTABLE || p.config == STABLE;
  if (!stable && p.n <= BITONIC_UP_TO)
    return {bitonic};
  return {has_warp_merge && p.n <= WARP_MERGE_UP_TO ? warp_merge : block_radix};
}

bool supports(const Problem *p) { return p->config <= STABLE_NO_WARP_MERGE && choose(*p).supports(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return p.n <= 1 ? copy_rows(p, b, stream) : choose(p).run(p, b, stream);
}

} // namespace

SORTLAB_VARIANT(sort, size_dispatch) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "size_dispatch",
    .summary = "PyTorch's choice of bitonic, warp merge or block radix by row length",
    .serves = "rows of up to 4096, every key and value type",
    .promises = SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
