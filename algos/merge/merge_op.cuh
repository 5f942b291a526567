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
    return p->config == 0 && p->comparator == SORTLAB_COMPARE_KEYS && merges_fit_grid(*p, p->n);
  }

  static size_t scratch_bytes(const Problem *p) { return merge_scratch_bytes(*p, p->n, SEARCH); }

  static MergeInput input_of(const Problem &p, const Buffers &b, bool right) {
    const sortlab_side side = sortlab_input_side(&p, right);
    MergeInput in = {right ? b.right_keys : b.keys_in, side.key, ValueSource::of(p, b)};
    if (side.value_bytes > 0) {
      in.values.stored = right ? b.right_values : b.values_in;
      in.values.bytes = side.value_bytes;
    }
    return in;
  }

  static sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
    MergeJob job = {input_of(p, b, false), input_of(p, b, true), true, p.left_n, p.n - p.left_n};
    job.keys_out = p.discard == SORTLAB_DISCARD_KEYS ? nullptr : b.keys_out;
    job.values_out =
        p.value == SORTLAB_VALUE_NONE || p.discard == SORTLAB_DISCARD_VALUES ? nullptr : b.values_out;
    job.errors = InputErrors::of(b);
    return took(enqueue_merges(p, b, job, SEARCH, b.scratch, false, stream));
  }

  static constexpr sortlab_variant variant(const char *name, const char *summary) {
    return make_variant<SORTLAB_MERGE, supports, scratch_bytes, enqueue>({
        .name = name,
        .summary = summary,
        .serves = "every merge",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
        .edges = EDGES,
    });
  }
};

} // namespace
} // namespace sortlab
