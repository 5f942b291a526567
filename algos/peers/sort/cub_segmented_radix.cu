// cub::DeviceSegmentedRadixSort, which gives each segment one block.
#include "peers/sort/cub_segments.cuh"

#include <cub/device/device_segmented_radix_sort.cuh>

namespace sortlab::cub_segments {
namespace {

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  using Sort = cub::DeviceSegmentedRadixSort;
  const auto *values = static_cast<const u32 *>(b.values_in);
  auto *values_out = static_cast<u32 *>(b.values_out);
  const int items = int(sortlab_items(&p)), rows = int(sortlab_ranges(&p));
  return with_segments(p, b, [&](const auto *keys, auto *keys_out, auto starts) {
    constexpr int BITS = 8 * sizeof *keys;
    if (p.value == SORTLAB_VALUE_NONE)
      return p.descending ? Sort::SortKeysDescending(temporary, bytes, keys, keys_out, items, rows, starts,
                                                     starts + 1, 0, BITS, stream)
                          : Sort::SortKeys(temporary, bytes, keys, keys_out, items, rows, starts, starts + 1,
                                           0, BITS, stream);
    return p.descending ? Sort::SortPairsDescending(temporary, bytes, keys, keys_out, values, values_out,
                                                    items, rows, starts, starts + 1, 0, BITS, stream)
                        : Sort::SortPairs(temporary, bytes, keys, keys_out, values, values_out, items, rows,
                                          starts, starts + 1, 0, BITS, stream);
  });
}

constexpr char PATH[] = "DeviceSegmentedRadixSort";

} // namespace

SORTLAB_VARIANT(sort, cub_segmented_radix) =
    make_segmented_variant<SORTLAB_SORT, supports, scratch_bytes<call>, enqueue<call, PATH>>({
        .name = "cub_segmented_radix",
        .summary = "cub::DeviceSegmentedRadixSort",
        .serves = SERVES,
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER,
        .float_order = SORTLAB_NANS_BY_BITS,
    });

} // namespace sortlab::cub_segments
