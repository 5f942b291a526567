// The merges of merge_pass.cuh for every key type, compiled once for all the variants that use them.
#pragma once

#include "device/merge/merge_input.cuh"

namespace sortlab {
inline namespace SORTLAB_BUILD {

// It has the interface of Merges, but takes the order from the problem.
struct CompiledMerges {
  static bool fit_grid(const Problem &p, i64 pair_items);
  static size_t scratch_bytes(const Problem &p, i64 pair_items, SplitSearch search);
  static const char *enqueue(const Problem &p, const Buffers &b, const MergeJob &job, SplitSearch search,
                             void *scratch, bool follows_own_kernel, Stream stream);
};

} // namespace SORTLAB_BUILD
} // namespace sortlab
