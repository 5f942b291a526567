// cub::DeviceMerge. CUB documents it as unstable.
#include "peers/peer.cuh"

#include <cub/device/device_merge.cuh>

namespace sortlab {
namespace {

using Keys = UserKeyOr<BenchmarkKeys>;

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  const i64 right_n = p.n - p.left_n;
  return Keys::with(p, b, [&](const auto *left, auto *out, auto named) {
    const auto *right = static_cast<decltype(left)>(b.right_keys);
    if constexpr (sizeof *out == 4 || decltype(named)::NAME == SORTLAB_USER)
      if (p.value == SORTLAB_VALUE_U32)
        return cub::DeviceMerge::MergePairs(temporary, bytes, left, static_cast<const u32 *>(b.values_in),
                                            p.left_n, right, static_cast<const u32 *>(b.right_values),
                                            right_n, out, static_cast<u32 *>(b.values_out), CountedLess(b),
                                            stream);
    return cub::DeviceMerge::MergeKeys(temporary, bytes, left, p.left_n, right, right_n, out, CountedLess(b),
                                       stream);
  });
}

bool supports(const Problem *p) {
  const bool one_type =
      sortlab_input_side(p, false).key == p->key && sortlab_input_side(p, true).key == p->key;
  return Keys::has(p->key) && one_type && !p->descending && p->discard == SORTLAB_DISCARD_NOTHING &&
         (p->value == SORTLAB_VALUE_NONE ||
          (p->value == SORTLAB_VALUE_U32 && (sortlab_key_bytes(p->key) == 4 || p->key == SORTLAB_USER)));
}

constexpr char PATH[] = "DeviceMerge";

} // namespace

SORTLAB_VARIANT(merge, cub_merge) = make_variant<SORTLAB_MERGE, supports, cub_scratch_bytes<call>,
                                                 cub_enqueue<call, PATH, SORTLAB_PADDING_UNCOUNTED>>({
    .name = "cub_merge",
    .summary = "cub::DeviceMerge",
    .serves = "ascending signed integers, u32, f32 or f64 of one type; 32-bit keys also with u32 values",
    .promises = SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_PEER | SORTLAB_ANY_KEY,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
});

} // namespace sortlab
