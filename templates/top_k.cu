// Top-k by counting, as a start: a key wins if fewer than k keys of its row go before it.
//
// Cost: n (n - 1) comparisons a row, on one block.
#include "core/counting.cuh"
#include "core/row_job.cuh"

namespace sortlab {
namespace { // or kernels of the same name in two variants would merge at link time

constexpr int THREADS = 128;
constexpr int64_t LONGEST_ROW = 512;
constexpr int64_t EDGES[] = {THREADS, LONGEST_ROW, 0}; // `sortlab verify` tries the sizes around these

// A rank is an unsigned number that orders as its key does, so the winners have the least ranks in either
// direction. Each row of the output has `slots` items: k, or n if that is less.
template <class Order>
__global__ void select_rows(RowJob<Order> job, i64 slots) {
  SHARED(typename Order::Rank[LONGEST_ROW], ranks);
  Counter count(job.tally); // count(...) around a comparison costs the timed build nothing
  const i64 row_start = i64(blockIdx.x) * job.n, first_slot = blockIdx.x * slots;
  for (int i = thread_index(); i < job.n; i += THREADS)
    ranks[i] = job.order.rank(job.load(row_start + i));
  __syncthreads();

  const auto less = [&](int a, int b) { return count(ranks[a] < ranks[b]); };
  for (int own = thread_index(); own < job.n; own += THREADS) {
    int place = 0;
    for (int other = 0; other < job.n; ++other)
      if (other != own) // on a tie the earlier key goes first
        place += other < own ? !less(own, other) : less(other, own);
    if (place < slots) // `store` counts both places from the row's start, and moves the value too
      job.store(row_start, first_slot + place - row_start, own, job.load(row_start + own));
  }
}

// The conformance suite tries all that this accepts.
bool supports(const Problem *p) { return p->n <= LONGEST_ROW && is_row_problem(*p); }

// make_variant has already answered k = 0 and bad buffers. To take segments too, see primitives/ranges.cuh
// and make_segmented_variant.
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_widened_order(p, [&](auto order) {
    launch(select_rows<decltype(order)>, {p.rows, THREADS}, stream, {p, b, order}, sortlab_top_k_slots(&p));
    return took("block_per_row");
  });
}

} // namespace

SORTLAB_VARIANT(top_k, new_variant) = make_variant<SORTLAB_TOP_K, supports, no_scratch, enqueue>({
    .name = "new_variant",
    .summary = "each key counts the keys before it",
    .serves = "rows of up to 512, any k, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .edges = EDGES,
});

} // namespace sortlab
