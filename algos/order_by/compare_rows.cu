// The plain order-by: a merge sort of the row numbers, whose comparator looks the two rows up, column by
// column. Read this one first.
//
// Cost: about n log2(n) comparisons, each with scattered loads from every column up to the first that
// differs.
#include "order_by/compared_rows.cuh"

namespace sortlab {
namespace {

constexpr int64_t EDGES[] = {ComparedRows::Sort::TILE, 0};

struct Scratch {
  Table *table;
  u32 *rows, *sorted;
  void *of_sort;
};

Scratch lay_out(const Problem &p, const Buffers &b, ScratchCutter &cutter) {
  return {cutter.take<Table>(1), cutter.take<u32>(p.n),
          p.value == SORTLAB_VALUE_INDEX ? static_cast<u32 *>(b.values_out) : cutter.take<u32>(p.n),
          cutter.take<char>(i64(ComparedRows::scratch_bytes(p.n)))};
}

__global__ void widen(const u32 *rows, u64 *out, i64 n) {
  if (const i64 i = i64(blockIdx.x) * blockDim.x + threadIdx.x; i < n)
    out[i] = rows[i];
}

bool supports(const Problem *p) { return p->config == 0 && p->n <= UINT32_MAX; }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  constexpr int THREADS = 256;
  ScratchCutter cutter = {b.scratch};
  const Scratch scratch = lay_out(p, b, cutter);
  store_table(p, b, scratch.table, scratch.rows, stream);
  const sortlab_result result =
      ComparedRows::sort(scratch.table, scratch.rows, scratch.sorted, p.n, scratch.of_sort, b.tally, stream);
  if (p.value == SORTLAB_VALUE_INDEX64)
    launch(widen, {ceil_div(p.n, THREADS), THREADS}, stream, scratch.sorted, static_cast<u64 *>(b.values_out),
           p.n);
  return result;
}

} // namespace

SORTLAB_VARIANT(order_by,
                compare_rows) = make_variant<SORTLAB_ORDER_BY, supports, scratch_taken_by<lay_out>, enqueue>({
    .name = "compare_rows",
    .summary = "a merge sort of the row numbers through a comparator",
    .serves = "every table of fewer than 2^32 rows",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
});

} // namespace sortlab
