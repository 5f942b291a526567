// Merging sorted runs in global memory, tile by tile. A merge is one pair of runs; a round of a merge sort
// is many pairs. The kernels are compiled once for all the variants that use them.
#pragma once

#include "core/values.cuh"
#include "core/variant.cuh"

namespace sortlab {

inline namespace SORTLAB_BUILD {

struct MergeInput {
  const void *keys;
  sortlab_key key; // converted if it is not the problem's
  ValueSource values;
};

// Each row is cut into pairs of runs: `run` items from the left, then up to `next_run` from the right.
struct MergeJob {
  MergeInput left, right; // the same arrays, in a merge sort
  bool right_is_apart;    // the right run starts its own arrays, and does not follow the left one
  i64 run, next_run;
  void *keys_out, *values_out; // null to discard
  bool backwards = false;      // last tile first, to start on what the previous round left in L2
  InputErrors errors = {};     // runs that are apart come from the caller, and are checked
};

enum class SplitSearch {
  OWN_KERNEL, // one thread for each tile bisects, in a kernel ahead of the merge
  FUSED       // each block finds its own two splits, with a warp for each
};

bool merges_fit_grid(const Problem &p, i64 pair_items);

// Enough for pairs of this many items or more.
size_t merge_scratch_bytes(const Problem &p, i64 pair_items, SplitSearch search);

// Returns the path: which tile the values allowed. `follows_own_kernel` lets the first launch start early.
const char *enqueue_merges(const Problem &p, const Buffers &b, const MergeJob &job, SplitSearch search,
                           void *scratch, bool follows_own_kernel, Stream stream);

} // namespace SORTLAB_BUILD

} // namespace sortlab
