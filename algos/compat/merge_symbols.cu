// The merge kernels under the symbols that plugins built against release 1 link to, outside namespace
// sortlab. Such a plugin passes the structs of that release, so they are read only that far.
#include "merge/merge_kernels.cuh"

namespace SORTLAB_BUILD {

struct MergeJob : sortlab::MergeJob {};
enum class SplitSearch { OWN_KERNEL, FUSED };

template <class Struct>
static Struct read_released(const Struct &given, uint32_t released_size) {
  Struct whole;
  sortlab_read_struct(&whole, sizeof whole, &given, released_size);
  return whole;
}

bool merges_fit_grid(const sortlab_problem &p, int64_t pair_items) {
  return sortlab::merges_fit_grid(read_released(p, SORTLAB_FIRST_PROBLEM_SIZE), pair_items);
}

size_t merge_scratch_bytes(const sortlab_problem &p, int64_t pair_items, SplitSearch search) {
  return sortlab::merge_scratch_bytes(read_released(p, SORTLAB_FIRST_PROBLEM_SIZE), pair_items,
                                      sortlab::SplitSearch(search));
}

const char *enqueue_merges(const sortlab_problem &p, const sortlab_buffers &b, const MergeJob &job,
                           SplitSearch search, void *scratch, bool follows_own_kernel,
                           sortlab::Stream stream) {
  const sortlab::CallScope scope;
  return sortlab::enqueue_merges(read_released(p, SORTLAB_FIRST_PROBLEM_SIZE),
                                 read_released(b, SORTLAB_FIRST_BUFFERS_SIZE), job,
                                 sortlab::SplitSearch(search), scratch, follows_own_kernel, stream);
}

} // namespace SORTLAB_BUILD
