// Sorting by counting, as a start: a key's place is the number of keys in its row that go before it.
//
// Cost: n (n - 1) comparisons a row, on one block.
#include "core/counting.cuh"
#include "core/row_job.cuh"

namespace sortlab {
namespace { // or kernels of the same name in two variants would merge at link time

constexpr int THREADS = 128;
constexpr int64_t LONGEST_ROW = 512;
constexpr int64_t EDGES[] = {THREADS, LONGEST_ROW, 0}; // `sortlab verify` tries the sizes around these

// A rank is an unsigned number that orders as its key does, whatever the type, direction and bit range.
// A user's key is its own rank, and only `less` can compare it.
template <class Order>
__global__ void sort_rows(RowJob<Order> job) {
  SHARED(typename Order::Rank[LONGEST_ROW], ranks);
  Counter count(job.tally); // count(...) around a comparison costs the timed build nothing
  const i64 row_start = i64(blockIdx.x) * job.n;
  for (int i = thread_index(); i < job.n; i += THREADS)
    ranks[i] = job.order.rank(job.load(row_start + i));
  __syncthreads();

  const auto less = [&](int a, int b) { return count(job.order.less(ranks[a], ranks[b])); };
  for (int own = thread_index(); own < job.n; own += THREADS) {
    int place = 0;
    for (int other = 0; other < job.n; ++other)
      if (other != own) // on a tie the earlier key goes first, which makes the sort stable
        place += other < own ? !less(own, other) : less(other, own);
    job.store(row_start, place, own, job.load(row_start + own)); // moves the value too
  }
}

// The conformance suite tries all that this accepts.
bool supports(const Problem *p) { return p->n <= LONGEST_ROW && is_row_problem(*p); }

// make_variant has already answered empty ranges and bad buffers.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_widened_order(p, [&](auto order) {
    launch(sort_rows<decltype(order)>, {p.rows, THREADS}, stream, {p, b, order});
    return took("block_per_row");
  });
}

} // namespace

SORTLAB_VARIANT(sort, new_variant) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "new_variant",
    .summary = "each key counts the keys before it",
    .serves = "rows of up to 512, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_ANY_KEY,
    .edges = EDGES,
});

} // namespace sortlab
