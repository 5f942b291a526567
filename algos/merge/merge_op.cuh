// A merge of two arrays as one pair of runs for the merge kernels.
#pragma once

#include "device/merge/merge_kernels.cuh"

namespace sortlab {
namespace {

// The tiles of merge_kernels.cu: the fallback, and the usual ones for wide and narrow keys.
constexpr int64_t EDGES[] = {384, 1792, 2816, 0};

bool supports(const Problem *p) {
  return p->config == 0 && p->comparator == SORTLAB_COMPARE_KEYS && merges_fit_grid(*p, p->n);
}

template <SplitSearch SEARCH>
size_t scratch_bytes(const Problem *p) {
  return merge_scratch_bytes(*p, p->n, SEARCH);
}

MergeInput input_of(const Problem &p, const Buffers &b, bool right) {
  const sortlab_side side = sortlab_input_side(&p, right);
  MergeInput in = {right ? b.right_keys : b.keys_in, side.key, ValueSource::of(p, b)};
  if (side.value_bytes > 0) {
    in.values.stored = right ? b.right_values : b.values_in;
    in.values.bytes = side.value_bytes;
  }
  return in;
}

template <SplitSearch SEARCH>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const bool keys = p.discard != SORTLAB_DISCARD_KEYS;
  const bool values = p.value != SORTLAB_VALUE_NONE && p.discard != SORTLAB_DISCARD_VALUES;
  const MergeJob job = {input_of(p, b, false),
                        input_of(p, b, true),
                        true,
                        p.left_n,
                        p.n - p.left_n,
                        keys ? b.keys_out : nullptr,
                        values ? b.values_out : nullptr,
                        false,
                        InputErrors::of(b)};
  return took(enqueue_merges(p, b, job, SEARCH, b.scratch, false, stream));
}

} // namespace
} // namespace sortlab
