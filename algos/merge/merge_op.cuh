// A merge of two arrays as one pair of runs for the merge kernels.
#pragma once

#include "device/merge/merge_kernels.cuh"

namespace sortlab {
namespace {

template <SplitSearch SEARCH>
struct TwoWayMerge {
  // The tiles of merge_kernels.cu: the fallback, and the usual ones for wide and narrow keys.
  static constexpr int64_t EDGES[] = {384, 1792, 2816, 0};

  static bool supports(const Problem *p) {
    return p->config == 0 && p->comparator == SORTLAB_COMPARE_KEYS && CompiledMerges::fit_grid(*p, p->n);
  }

  static size_t scratch_bytes(const Problem *p) { return CompiledMerges::scratch_bytes(*p, p->n, SEARCH); }

  static sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
    return took(CompiledMerges::enqueue(p, b, MergeJob::of(p, b), SEARCH, b.scratch, false, stream));
  }

  static constexpr sortlab_variant variant(const char *name, const char *summary) {
    return make_variant<SORTLAB_MERGE, supports, scratch_bytes, enqueue>({
        .name = name,
        .summary = summary,
        .serves = "every merge",
        .promises =
            SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT | SORTLAB_ANY_KEY,
        .edges = EDGES,
    });
  }
};

} // namespace
} // namespace sortlab
