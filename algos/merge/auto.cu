// The faster of our merges for the problem, by the tuned table, or else by a threshold measured on an H100.
//
// Cost: that of the merge that `path` names, or for wide records the tile that they took.
#include "common/tuning.cuh"

SORTLAB_USES(merge, merge_path);
SORTLAB_USES(merge, merge_path_fused);

namespace {

// The fused search is free while all blocks run at once, and costs bandwidth after that.
constexpr i64 FUSED_UP_TO_BYTES = 32 << 20;

const sortlab_variant &by_rule(const Problem &p) {
  return p.n * (sortlab_key_bytes(p.key) + sortlab_value_bytes(&p)) <= FUSED_UP_TO_BYTES ? merge_path_fused
                                                                                         : merge_path;
}

const sortlab_variant &choose(const Problem &p) {
  return tuned_or(by_rule(p), p, {&merge_path, &merge_path_fused}).variant;
}

bool supports(const Problem *p) { return choose(*p).supports(p); }

size_t scratch_bytes(const Problem *p) { return choose(*p).scratch_bytes(p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  sortlab_result result = choose(p).run(&p, &b, stream);
  if (strcmp(result.path, "shared") == 0)
    result.path = choose(p).name;
  return result;
}

} // namespace

SORTLAB_VARIANT(merge, auto) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "auto",
    .summary = "the faster of our merges for the case",
    .serves = "every merge",
    .op = SORTLAB_MERGE,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .supports = supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<supports, scratch_bytes, enqueue>,
};
