// cub::DeviceMergeSort of the row numbers through a comparator of rows, which is how cuDF orders a table that
// has several columns, strings or nulls.
#include "core/keys/table.cuh"
#include "peers/peer.cuh"

#include <cub/device/device_merge_sort.cuh>

namespace sortlab {
namespace {

constexpr size_t TABLE_BYTES = round_up(sizeof(Table), SORTLAB_SCRATCH_ALIGNMENT);

struct CountedRowLess {
  const Table *table;
  CountedLess counter;

  DEVICE bool operator()(u32 a, u32 b) const {
    counter.count();
    return table->compare(a, b) < 0;
  }
};

cudaError_t call(const Problem &p, const Buffers &b, void *temporary, size_t &bytes, Stream stream) {
  auto *table = static_cast<Table *>(temporary);
  auto *rows = static_cast<u32 *>(b.values_out);
  if (temporary)
    store_table(p, b, table, rows, stream);
  size_t own_bytes = bytes - (temporary ? TABLE_BYTES : 0);
  const cudaError_t status = cub::DeviceMergeSort::StableSortKeys(
      temporary ? static_cast<char *>(temporary) + TABLE_BYTES : nullptr, own_bytes, rows, int(p.n),
      CountedRowLess{table, CountedLess(b)}, stream);
  bytes = TABLE_BYTES + own_bytes;
  return status;
}

bool supports(const Problem *p) {
  return p->config == 0 && p->value == SORTLAB_VALUE_INDEX && p->n <= INT32_MAX;
}

constexpr char PATH[] = "DeviceMergeSort";

} // namespace

SORTLAB_VARIANT(order_by, cub_comparator) = make_variant<SORTLAB_ORDER_BY, supports, cub_scratch_bytes<call>,
                                                         cub_enqueue<call, PATH, SORTLAB_PADDING_UNCOUNTED>>({
    .name = "cub_comparator",
    .summary = "cub::DeviceMergeSort of the row numbers through a comparator",
    .serves = "every table of fewer than 2^31 rows, with index",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_PEER,
});

} // namespace sortlab
