// cub::DeviceMergeSort, in the forms that leave the input alone. CUB promises stability for keys alone,
// but not for pairs.
#include "peers/peer.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace sortlab {
namespace {

struct TableLess {
  const u32 *table;
  CountedLess less;

  template <class Key>
  DEVICE bool operator()(Key a, Key b) const {
    return less(table[a], table[b]);
  }
};

using Keys = UserKeyOr<KeyTypes<SORTLAB_I8, SORTLAB_I32, SORTLAB_U32, SORTLAB_U64, SORTLAB_F32>>;

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  using Sort = cub::DeviceMergeSort;
  return Keys::with(p, b, [&](const auto *keys, auto *out, auto named) {
    return with_count<false>(p, [&](auto n) {
      if constexpr (decltype(named)::NAME == SORTLAB_U32)
        if (p.comparator == SORTLAB_COMPARE_TABLE)
          return Sort::StableSortKeysCopy(temporary, bytes, keys, out, n, TableLess{b.table, CountedLess(b)},
                                          stream);
      if constexpr (decltype(named)::NAME != SORTLAB_I8)
        if (p.value != SORTLAB_VALUE_NONE)
          return Sort::SortPairsCopy(temporary, bytes, keys, thrust::counting_iterator<u32>(0), out,
                                     static_cast<u32 *>(b.values_out), n, CountedLess(b), stream);
      return Sort::StableSortKeysCopy(temporary, bytes, keys, out, n, CountedLess(b), stream);
    });
  });
}

bool supports(const Problem *p) {
  const bool known_key = Keys::has(p->key) && (p->key != SORTLAB_I8 || p->value == SORTLAB_VALUE_NONE);
  return known_key && !p->descending && !p->has_bit_range && p->rows <= 1 && p->n <= INT32_MAX &&
         (p->value == SORTLAB_VALUE_NONE || (p->value == SORTLAB_VALUE_INDEX && has_plain_order(*p)));
}

constexpr char PATH[] = "DeviceMergeSort";

} // namespace

SORTLAB_VARIANT(sort, cub_merge_sort) = make_variant<SORTLAB_SORT, supports, cub_scratch_bytes<call>,
                                                     cub_enqueue<call, PATH, SORTLAB_PADDING_UNCOUNTED>>({
    .name = "cub_merge_sort",
    .summary = "cub::DeviceMergeSort",
    .serves = "one ascending row of fewer than 2^31 i32, u32, u64 or f32 keys, alone or with index; keys "
              "alone of i8, or by table",
    .promises = SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_PEER | SORTLAB_ANY_KEY,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .configs = SWEEPING ? COUNT_WIDTHS : nullptr,
});

} // namespace sortlab
