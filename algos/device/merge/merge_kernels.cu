// Compiles the kernels of merge_pass.cuh for every key type.
#include "device/merge/merge_kernels.cuh"
#include "device/merge/merge_pass.cuh"

namespace sortlab {
inline namespace SORTLAB_BUILD {

bool CompiledMerges::fit_grid(const Problem &p, i64 pair_items) {
  return with_table_or_order(p, {},
                             [&](auto order) { return Merges<decltype(order)>::fit_grid(p, pair_items); });
}

size_t CompiledMerges::scratch_bytes(const Problem &p, i64 pair_items, SplitSearch search) {
  return with_table_or_order(
      p, {}, [&](auto order) { return Merges<decltype(order)>::scratch_bytes(p, pair_items, search); });
}

const char *CompiledMerges::enqueue(const Problem &p, const Buffers &b, const MergeJob &job,
                                    SplitSearch search, void *scratch, bool follows_own_kernel,
                                    Stream stream) {
  return with_table_or_order(p, b, [&](auto order) {
    return Merges<decltype(order)>{order}.enqueue(p, b, job, search, scratch, follows_own_kernel, stream);
  });
}

} // namespace SORTLAB_BUILD
} // namespace sortlab
