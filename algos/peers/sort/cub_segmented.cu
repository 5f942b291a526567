// cub::DeviceSegmentedSort, stable. It reads its segment sizes back to the host, so it cannot be captured.
#include "peers/sort/cub_segments.cuh"

#include <cub/device/device_segmented_sort.cuh>

namespace sortlab::cub_segments {
namespace {

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  using Sort = cub::DeviceSegmentedSort;
  const auto *values = static_cast<const u32 *>(b.values_in);
  auto *values_out = static_cast<u32 *>(b.values_out);
  const i64 items = sortlab_items(&p), rows = sortlab_ranges(&p);
  return with_segments(p, b, [&](const auto *keys, auto *keys_out, auto starts) {
    if (p.value == SORTLAB_VALUE_NONE)
      return p.descending ? Sort::StableSortKeysDescending(temporary, bytes, keys, keys_out, items, rows,
                                                           starts, starts + 1, stream)
                          : Sort::StableSortKeys(temporary, bytes, keys, keys_out, items, rows, starts,
                                                 starts + 1, stream);
    return p.descending ? Sort::StableSortPairsDescending(temporary, bytes, keys, keys_out, values,
                                                          values_out, items, rows, starts, starts + 1, stream)
                        : Sort::StableSortPairs(temporary, bytes, keys, keys_out, values, values_out, items,
                                                rows, starts, starts + 1, stream);
  });
}

constexpr char PATH[] = "DeviceSegmentedSort";

} // namespace

SORTLAB_VARIANT(sort, cub_segmented) =
    make_segmented_variant<SORTLAB_SORT, supports, scratch_bytes<call>, enqueue<call, PATH>>({
        .name = "cub_segmented",
        .summary = "cub::DeviceSegmentedSort",
        .serves = SERVES,
        .promises = SORTLAB_STABLE | SORTLAB_PEER,
        .float_order = SORTLAB_NANS_UNSUPPORTED,
    });

} // namespace sortlab::cub_segments
