// The kernels and launches of counting_sort. counting_sort.cu gives the idea and the cost.
#pragma once

#include "core/digits.cuh"
#include "core/row_job.cuh"
#include "primitives/collectives.cuh"
#include "primitives/staging.cuh"
#include "primitives/striped.cuh"

namespace sortlab::counted_8 {
namespace {

using Job = RowJob<Order<u8, Kind::INTEGER>>;

constexpr int THREADS = 1024;
constexpr int64_t LEAST_SLICE = 1 << 15;
constexpr int64_t EDGES[] = {LEAST_SLICE, 0};

// Thread r gets the count of rank r in the block's slice. A counter for each lane avoids all bank conflicts.
DEVICE u32 count_slice(const Job &job) {
  SHARED(u32[RADIX * WARP], counts);
  for (int i = thread_index(); i < RADIX * WARP; i += THREADS)
    counts[i] = 0;
  __syncthreads();
  const Slice own(u32(job.n), blockIdx.x, gridDim.x);
  for_each_key<THREADS>(job.in() + own.first, own.count,
                        [&](u8 key) { atomicAdd(&counts[key * WARP + lane_index()], 1U); });
  __syncthreads();
  u32 sum = 0;
  UNROLL
  for (int lane = 0; lane < WARP && threadIdx.x < RADIX; ++lane)
    sum += counts[job.order.key_of(threadIdx.x) * WARP + (lane ^ lane_index())];
  return sum;
}

// Writes the block's slice of the output. Thread r passes the count of rank r in the whole array, and the
// other threads pass 0.
DEVICE void write_slice(const Job &job, u32 count) {
  SHARED(u32[RADIX], ends);
  SHARED(u32[THREADS / WARP], warp_totals);

  // Scan the counts. A binary search in them then gives the key for any place.
  const u32 end = block_sums(count, warp_totals).before + count;
  if (threadIdx.x < RADIX)
    ends[threadIdx.x] = end;
  __syncthreads();
  const auto rank_at = [&](u32 place) {
    u32 rank = 0;
    UNROLL
    for (int step = RADIX / 2; step > 0; step /= 2)
      rank += ends[rank + step - 1] <= place ? step : 0;
    return rank;
  };
  const Slice own(u32(job.n), blockIdx.x, gridDim.x);
  u8 *out = job.out() + own.first;
  const ChunkedRun<u8> run(out, own.count);
  if (const int item = run.edge_item(THREADS / WARP - 1); item >= 0)
    out[item] = job.order.key_of(rank_at(own.first + item));

  // Fill each 16-byte chunk with its first key. Thread r then corrects the chunk in which the run of rank r
  // starts.
  const u32 chunked = own.first + run.head;
  NO_UNROLL
  for (int c = thread_index(); c < run.chunks; c += THREADS) {
    const u32 four = job.order.key_of(rank_at(chunked + c * run.PER_CHUNK)) * 0x01010101U;
    reinterpret_cast<Chunk *>(out + run.head)[c] = {{four, four, four, four}};
  }
  __syncthreads();
  NO_UNROLL
  for (u32 place = end - count; place < end && place - chunked < u32(run.chunks * run.PER_CHUNK) &&
                                (place - chunked) % run.PER_CHUNK != 0;
       ++place)
    job.out()[place] = job.order.key_of(threadIdx.x);
}

template <class>
__global__ void __launch_bounds__(THREADS) count_and_write(Job job) {
  write_slice(job, count_slice(job));
}

// `block_counts` is indexed by block, then by rank.
template <class>
__global__ void __launch_bounds__(THREADS) count_keys(Job job, u32 *block_counts) {
  let_next_kernel_start();
  const u32 count = count_slice(job);
  if (threadIdx.x < RADIX)
    block_counts[blockIdx.x * RADIX + threadIdx.x] = count;
}

template <class>
__global__ void __launch_bounds__(THREADS) write_keys(Job job, const u32 *block_counts) {
  SHARED(u32[THREADS], sums);
  wait_for_previous_kernel();
  u32 sum = 0;
  for (u32 i = threadIdx.x; i < gridDim.x * RADIX; i += THREADS)
    sum += block_counts[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
  for (u32 i = threadIdx.x + RADIX; i < THREADS; i += RADIX)
    sum += sums[i];
  write_slice(job, threadIdx.x < RADIX ? sum : 0);
}

inline bool supports(const Problem *p) {
  return p->rows <= 1 && p->n <= INT32_MAX && p->config == 0 && sortlab_key_bytes(p->key) == 1 &&
         p->value == SORTLAB_VALUE_NONE && !p->has_bit_range;
}

inline i64 blocks_for(const Problem &p) { return minimum(ceil_div(p.n, LEAST_SLICE), multiprocessors()); }

inline size_t scratch_bytes(const Problem *p) {
  return blocks_for(*p) > 1 ? blocks_for(*p) * RADIX * sizeof(u32) : 0;
}

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  const Job job = {p, b, decltype(job.order)::of(p)};
  const i64 blocks = blocks_for(p);
  if (blocks == 1) {
    launch(count_and_write<AnyProblem>, {1, THREADS}, stream, job);
    return took("one_block");
  }
  launch(count_keys<AnyProblem>, {blocks, THREADS}, stream, job, static_cast<u32 *>(b.scratch));
  launch(write_keys<AnyProblem>, {blocks, THREADS, 0, true}, stream, job, static_cast<u32 *>(b.scratch));
  return took("two_launches");
}

} // namespace
} // namespace sortlab::counted_8
