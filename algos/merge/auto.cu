// The faster of our merges for the problem, by the tuned table, or else by a threshold measured on an H100.
//
// Cost: that of the merge that `path` names, or for wide records the tile that they took.
#include "core/tuning.cuh"

namespace sortlab {

SORTLAB_USES(merge, merge_path);
SORTLAB_USES(merge, merge_path_fused);

namespace {

// The fused search is free while all blocks run at once, and costs bandwidth after that.
constexpr i64 FUSED_UP_TO_BYTES = 32 << 20;

const sortlab_variant &by_rule(const Problem &p) {
  return p.n * (sortlab_key_bytes(p.key) + sortlab_value_bytes(&p)) <= FUSED_UP_TO_BYTES ? merge_path_fused
                                                                                         : merge_path;
}

Delegate choose(const Problem &p) { return choose_from(by_rule(p), p, {&merge_path, &merge_path_fused}); }

bool supports(const Problem *p) { return p->config == 0 && choose(*p).supports(*p); }

size_t scratch_bytes(const Problem *p) { return choose(*p).scratch_bytes(*p); }

// Wide records need a smaller tile than the usual "shared" one, which matters more than the variant's name.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const char *tile = "shared";
  sortlab_result result = choose(p).run(p, b, stream, &tile);
  if (strcmp(tile, "shared") != 0)
    result.path = tile;
  return result;
}

} // namespace

SORTLAB_VARIANT(merge, auto) = make_variant<SORTLAB_MERGE, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary = "the faster of our merges for the case",
    .serves = "every merge",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
});

} // namespace sortlab
