// Insertion sort, one thread a row. Cost: up to n (n - 1) / 2 comparisons a row.
#include "common/order.cuh"
#include "common/variant.cuh"

namespace { // or kernels of the same name in two variants would merge at link time

using KeyOrder = Order<u32, Kind::EITHER>;

__global__ void insert(const u32 *in, u32 *out, i64 rows, int n, KeyOrder order, sortlab_tally *tally) {
  Counter count(tally);
  const i64 row = i64(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  u32 *sorted = out + row * n;
  for (int i = 0; i < n; ++i) {
    const u32 key = in[row * n + i];
    int place = i;
    for (; place > 0 && count(order.rank(key) < order.rank(sorted[place - 1])); --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = key;
  }
}

bool supports(const Problem *p) {
  return p->n <= 64 && sortlab_key_bytes(p->key) == 4 && p->value == SORTLAB_VALUE_NONE &&
         p->comparator == SORTLAB_COMPARE_KEYS;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  launch(insert, {ceil_div(p.rows, 128), 128}, stream, static_cast<const u32 *>(b.keys_in),
         static_cast<u32 *>(b.keys_out), p.rows, int(p.n), KeyOrder::of(p), b.tally);
  return took("thread_per_row");
}

} // namespace

SORTLAB_VARIANT(sort, insertion) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "insertion",
    .summary = "insertion sort, one thread a row",
    .serves = "rows of up to 64 32-bit keys, without values",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue>,
};
