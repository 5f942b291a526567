// PyTorch's rule for short rows (sortKeyValueInplace), over our versions of its three sorts. A mistyped
// version guard once compiled its warp merge out; the no_warp_merge configs do the same.
//
// Cost: that of the sort that `path` names.
#include "common/copy_rows.cuh"

SORTLAB_USES(sort, bitonic);
SORTLAB_USES(sort, warp_merge);
SORTLAB_USES(sort, block_radix);

namespace {

constexpr int64_t BITONIC_UP_TO = 32, WARP_MERGE_UP_TO = 128;
constexpr int64_t EDGES[] = {1, BITONIC_UP_TO, WARP_MERGE_UP_TO, 4096, 0};

// Like torch.sort, it is unstable unless asked.
enum Config { UNSTABLE, STABLE, NO_WARP_MERGE, STABLE_NO_WARP_MERGE };
constexpr sortlab_config CONFIGS[] = {
    {"stable", 0, SORTLAB_STABLE}, {"no_warp_merge", 0, 0}, {"stable_no_warp_merge", 0, SORTLAB_STABLE}, {}};

const sortlab_variant &choose(const Problem &p) {
  const bool stable = p.config == STABLE || p.config == STABLE_NO_WARP_MERGE;
  const bool has_warp_merge = p.config == UNSTABLE || p.config == STABLE;
  if (!stable && p.n <= BITONIC_UP_TO)
    return bitonic;
  return has_warp_merge && p.n <= WARP_MERGE_UP_TO ? warp_merge : block_radix;
}

bool supports(const Problem *p) {
  Problem plain = *p;
  plain.config = 0;
  return p->config <= STABLE_NO_WARP_MERGE && choose(*p).supports(&plain);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return p.n <= 1 ? copy_rows(p, b, stream) : delegate(choose(p), p, b, stream);
}

} // namespace

SORTLAB_VARIANT(sort, size_dispatch) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "size_dispatch",
    .summary = "PyTorch's choice of bitonic, warp merge or block radix by row length",
    .serves = "rows of up to 4096, every key and value type",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = CONFIGS,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue>,
};
