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
  DEVICE bool operator()(u32 a, u32 b) const { return less(table[a], table[b]); }
};

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  const auto sort_keys = [&](auto type, auto less) {
    using Key = typename decltype(type)::type;
    return with_count<false>(p, [&](auto n) {
      return cub::DeviceMergeSort::StableSortKeysCopy(temporary, bytes, static_cast<const Key *>(b.keys_in),
                                                      static_cast<Key *>(b.keys_out), n, less, stream);
    });
  };
  const auto sort = [&](auto type) {
    using Key = typename decltype(type)::type;
    if (p.value == SORTLAB_VALUE_NONE)
      return sort_keys(type, CountedLess(b));
    return with_count<false>(p, [&](auto n) {
      return cub::DeviceMergeSort::SortPairsCopy(
          temporary, bytes, static_cast<const Key *>(b.keys_in), thrust::counting_iterator<u32>(0),
          static_cast<Key *>(b.keys_out), static_cast<u32 *>(b.values_out), n, CountedLess(b), stream);
    });
  };
  if (p.comparator == SORTLAB_COMPARE_TABLE)
    return sort_keys(TypeOf<u32>{}, TableLess{b.table, CountedLess(b)});
  switch (p.key) {
  case SORTLAB_I8: return sort_keys(TypeOf<int8_t>{}, CountedLess(b));
  case SORTLAB_I32: return sort(TypeOf<int32_t>{});
  case SORTLAB_U32: return sort(TypeOf<u32>{});
  case SORTLAB_U64: return sort(TypeOf<u64>{});
  default: return sort(TypeOf<float>{});
  }
}

bool supports(const Problem *p) {
  const bool known_key = p->key == SORTLAB_I32 || p->key == SORTLAB_U32 || p->key == SORTLAB_U64 ||
                         p->key == SORTLAB_F32 || (p->key == SORTLAB_I8 && p->value == SORTLAB_VALUE_NONE);
  return known_key && !p->descending && !p->has_bit_range && p->rows <= 1 && p->n <= INT32_MAX &&
         (p->value == SORTLAB_VALUE_NONE || (p->value == SORTLAB_VALUE_INDEX && has_plain_order(*p)));
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  cub_enqueue<call>(p, b, stream);
  return took("DeviceMergeSort", SORTLAB_PADDING_UNCOUNTED);
}

} // namespace

constexpr sortlab_variant DECLARED = {
    .name = "cub_merge_sort",
    .summary = "cub::DeviceMergeSort",
    .serves = "one ascending row of fewer than 2^31 i32, u32, u64 or f32 keys, alone or with index; keys "
              "alone of i8, or by table",
    .promises = SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .configs = SWEEPING ? COUNT_WIDTHS : nullptr,
};

SORTLAB_VARIANT(sort, cub_merge_sort) =
    make_variant<SORTLAB_SORT, supports, cub_scratch_bytes<call>, enqueue>(DECLARED);

} // namespace sortlab
