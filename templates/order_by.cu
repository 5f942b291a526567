// A plain order-by to start from: each thread counts the rows that go before its own.
//
// Cost: n^2 comparisons of rows.
#include "core/counting.cuh"
#include "core/keys/table.cuh"
#include "core/variant.cuh"

namespace sortlab {
namespace { // or kernels of the same name in two variants would merge at link time

constexpr int THREADS = 128;
constexpr int64_t MOST_ROWS = 256;
constexpr int64_t EDGES[] = {THREADS, MOST_ROWS, 0}; // `sortlab verify` tries the sizes around these

// Table::compare goes through the columns. Its fields also give each cell: is_null, rank and string.
template <class Index>
__global__ void order_rows(const __grid_constant__ Table table, int n, Index *out, sortlab_tally *tally) {
  Counter count(tally); // count(...) around a comparison costs the timed build nothing
  const int own = int(blockIdx.x) * THREADS + thread_index();
  if (own >= n)
    return;
  int place = 0;
  for (int other = 0; other < n; ++other) {
    const int sign = table.compare(other, own);
    place += count(sign < 0 || (sign == 0 && other < own)); // a tie goes to the earlier row
  }
  out[place] = own;
}

bool supports(const Problem *p) { return p->n <= MOST_ROWS; }

// It sees only valid calls with at least one row.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Grid grid = {ceil_div(p.n, THREADS), THREADS};
  if (p.value == SORTLAB_VALUE_INDEX)
    launch(order_rows<u32>, grid, stream, Table::of(p, b), int(p.n), static_cast<u32 *>(b.values_out),
           b.tally);
  else
    launch(order_rows<u64>, grid, stream, Table::of(p, b), int(p.n), static_cast<u64 *>(b.values_out),
           b.tally);
  return took("counting");
}

} // namespace

SORTLAB_VARIANT(order_by, new_variant) = make_variant<SORTLAB_ORDER_BY, supports, no_scratch, enqueue>({
    .name = "new_variant",
    .summary = "each row counts the rows before it",
    .serves = "every table of up to 256 rows",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
});

} // namespace sortlab
