// cub::DeviceSegmentedSort, stable, with every row a segment. It has no way to generate indices, so they
// are written first, as part of its work. It reads its segment sizes back to the host.
#include "common/copy_rows.cuh"
#include "peers/peer.cuh"

#include <cub/device/device_segmented_sort.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace {

struct RowStart {
  int n;
  HOST_DEVICE int operator()(int row) const { return row * n; }
};

// With a null `temporary`, CUB only sets `bytes`.
template <class Key>
cudaError_t sort_as(const Problem &p, const Buffers &b, const u32 *values, void *temporary, size_t &bytes,
                    Stream stream) {
  using Sort = cub::DeviceSegmentedSort;
  const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{int(p.n)});
  const auto *keys = static_cast<const Key *>(b.keys_in);
  auto *keys_out = static_cast<Key *>(b.keys_out);
  auto *values_out = static_cast<u32 *>(b.values_out);
  const i64 items = sortlab_items(&p), rows = p.rows;
  if (p.value == SORTLAB_VALUE_NONE)
    return p.descending ? Sort::StableSortKeysDescending(temporary, bytes, keys, keys_out, items, rows,
                                                         starts, starts + 1, stream)
                        : Sort::StableSortKeys(temporary, bytes, keys, keys_out, items, rows, starts,
                                               starts + 1, stream);
  return p.descending ? Sort::StableSortPairsDescending(temporary, bytes, keys, keys_out, values, values_out,
                                                        items, rows, starts, starts + 1, stream)
                      : Sort::StableSortPairs(temporary, bytes, keys, keys_out, values, values_out, items,
                                              rows, starts, starts + 1, stream);
}

auto sorter_for(sortlab_key key) {
  return key == SORTLAB_U32   ? sort_as<u32>
         : key == SORTLAB_F32 ? sort_as<float>
         : key == SORTLAB_I64 ? sort_as<i64>
                              : nullptr;
}

bool supports(const Problem *p) {
  return sorter_for(p->key) && has_plain_order(*p) && sortlab_items(p) < INT32_MAX &&
         (p->value == SORTLAB_VALUE_NONE || has_32_bit_values(*p));
}

size_t index_bytes(const Problem &p) {
  return p.value == SORTLAB_VALUE_INDEX ? round_up(sortlab_items(&p) * sizeof(u32), 256) : 0;
}

size_t scratch_bytes(const Problem *p) {
  size_t bytes = 0;
  if (sortlab_items(p) > 0)
    sorter_for(p->key)(*p, {}, nullptr, nullptr, bytes, nullptr);
  return index_bytes(*p) + bytes;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const void *values = b.values_in;
  if (p.value == SORTLAB_VALUE_INDEX) {
    materialize_values(p, b, b.scratch, stream);
    values = b.scratch;
  }
  size_t bytes = b.scratch_bytes - index_bytes(p);
  void *temporary = static_cast<char *>(b.scratch) + index_bytes(p);
  return cub_result(sorter_for(p.key)(p, b, static_cast<const u32 *>(values), temporary, bytes, stream),
                    "DeviceSegmentedSort");
}

} // namespace

SORTLAB_VARIANT(sort, cub_segmented) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "cub_segmented",
    .summary = "cub::DeviceSegmentedSort with a segment for each row",
    .serves = "fewer than 2^31 u32, f32 or i64 keys, alone or with u32 or index values",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_PEER,
    .float_order = SORTLAB_NANS_UNSUPPORTED,
    .supports = supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<supports, scratch_bytes, enqueue>,
};
