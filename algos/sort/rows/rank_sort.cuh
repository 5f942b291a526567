// The kernels and launches of rank_sort. rank_sort.cu gives the idea and the cost.
#pragma once

#include "core/counting.cuh"
#include "core/row_job.cuh"
#include "primitives/collectives.cuh"

namespace sortlab::by_ranks {
namespace {

constexpr int THREADS = 256, LANES_PER_KEY = 8, KEYS_PER_BLOCK = THREADS / LANES_PER_KEY;
constexpr int64_t LONGEST_ROW = 5120;
constexpr int64_t EDGES[] = {KEYS_PER_BLOCK, LONGEST_ROW, 0};

template <class Order>
__global__ void __launch_bounds__(THREADS) count_places(RowJob<Order> job, unsigned blocks_per_row) {
  using Rank = typename Order::Rank;
  Rank *ranks = &dynamic_shared<Rank>();
  Counter count(job.tally);
  const i64 row_start = i64(blockIdx.x / blocks_per_row) * job.n;
  const int own = int(blockIdx.x % blocks_per_row) * KEYS_PER_BLOCK + thread_index() / LANES_PER_KEY;
  const int lane = thread_index() % LANES_PER_KEY;

  // Every block loads the whole row into shared memory.
  const auto key = job.load(row_start + minimum(own, job.n - 1));
  for (int i = thread_index(); i < job.n; i += THREADS)
    ranks[i] = job.order.rank(job.load(row_start + i));
  __syncthreads();

  // Earlier keys go first unless they are greater; later keys only if they are less.
  const Rank rank = job.order.rank(key);
  int place = 0;
  if (own < job.n) {
    for (int i = lane; i < own; i += LANES_PER_KEY)
      place += !count(job.order.less(rank, ranks[i]));
    for (int i = own + 1 + lane; i < job.n; i += LANES_PER_KEY)
      place += count(job.order.less(ranks[i], rank));
  }

  // Add up the counts of the key's lanes.
  UNROLL
  for (int flip = 1; flip < LANES_PER_KEY; flip *= 2)
    place += shuffle_xor(place, flip);
  if (own < job.n && lane == 0)
    job.store(row_start, place, own, key);
}

inline size_t shared_bytes(const Problem &p) { return size_t(p.n) * maximum(sortlab_key_width(&p), 4); }

inline bool supports(const Problem *p) {
  return p->n <= LONGEST_ROW && p->comparator == SORTLAB_COMPARE_KEYS &&
         p->rows * ceil_div(p->n, KEYS_PER_BLOCK) <= INT32_MAX && shared_bytes(*p) <= shared_memory_limit();
}

template <class Order>
sortlab_result enqueue_in(Order order, const Problem &p, const Buffers &b, Stream stream) {
  const i64 blocks_per_row = ceil_div(p.n, KEYS_PER_BLOCK);
  launch(count_places<Order>, {p.rows * blocks_per_row, THREADS, shared_bytes(p)}, stream, {p, b, order},
         unsigned(blocks_per_row));
  return took("all_pairs");
}

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  return with_widened_order(p, [&](auto order) { return enqueue_in(order, p, b, stream); });
}

} // namespace
} // namespace sortlab::by_ranks
