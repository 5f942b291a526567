// The merges of <sortlab/sort.cuh>, called as a user would, so that they can be verified and timed beside
// `auto`.
#include "peers/peer.cuh"

#include <sortlab/sort.cuh>

namespace sortlab {
namespace {

using Keys = UserKeyOr<KeyTypes<SORTLAB_U32, SORTLAB_F64>>;

cudaError_t call(const Problem &p, const Buffers &b, void *scratch, size_t &bytes, Stream stream) {
  return Keys::with(p, b, [&](const auto *left, auto *out, auto named) {
    const auto *right = static_cast<decltype(left)>(b.right_keys);
    const i64 right_n = p.n - p.left_n;
    const auto merge = [&](auto... options) {
      if (p.value == SORTLAB_VALUE_NONE)
        return merge_keys(scratch, bytes, left, p.left_n, right, right_n, out, options...);
      return merge_pairs(scratch, bytes, left, static_cast<const u32 *>(b.values_in), p.left_n, right,
                         static_cast<const u32 *>(b.right_values), right_n, out,
                         static_cast<u32 *>(b.values_out), options...);
    };
    if constexpr (decltype(named)::NAME == SORTLAB_USER)
      return merge(CountedLess(b), stream);
    else
      return merge(stream);
  });
}

bool supports(const Problem *p) {
  const bool has_one_type = !p->left_key && !p->right_key && !p->left_value && !p->right_value;
  return Keys::has(p->key) && has_one_type && !p->descending && has_plain_order(*p) &&
         p->discard == SORTLAB_DISCARD_NOTHING &&
         (p->value == SORTLAB_VALUE_NONE || p->value == SORTLAB_VALUE_U32);
}

constexpr char PATH[] = "merge";

} // namespace

SORTLAB_VARIANT(merge, header) =
    make_variant<SORTLAB_MERGE, supports, cub_scratch_bytes<call>, cub_enqueue<call, PATH>>({
        .name = "header",
        .summary = "merge_keys and merge_pairs of <sortlab/sort.cuh>",
        .serves = "ascending u32 or f64 keys of one type, alone or with u32 values",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER | SORTLAB_ANY_KEY,
    });

} // namespace sortlab
