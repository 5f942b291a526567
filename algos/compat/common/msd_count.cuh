// The first two kernels of radix_msd: they learn the map, and find where each bucket goes.
#pragma once

#include "common/msd_job.cuh"
#include "common/staging.cuh"

namespace {

// The blocks take the extent of the same few keys. Then each counts its share of the sample's runs into
// cells. Meanwhile one more block looks for heavy keys, in case the fallback will want them.
template <class Packing>
__global__ void __launch_bounds__(WIDE) count_sample(Job<Packing> job) {
  using Rank = typename Packing::Rank;
  static_assert(HeavyKeyFinder<Rank>::THREADS == WIDE);
  SHARED(u32[CELLS], counts);
  SHARED(Extent<Rank>[WIDE / WARP], extents);
  let_next_kernel_start();
  const auto rank_at = [&](u32 i) { return job.packing.order.rank(job.keys_in[lesser(i, job.n - 1)]); };
  const u32 counters = gridDim.x - 1;
  if (blockIdx.x == counters)
    return dynamic_shared<HeavyKeyFinder<Rank>>().find(job.n, rank_at, job.state->heavy);
  const Rank own = rank_at(sample_place(threadIdx.x, log2_ceil(WIDE), job.n));
  for (int cell = thread_index(); cell < CELLS; cell += WIDE)
    counts[cell] = 0;
  const auto map = BucketMap<Rank>::around(block_extent<Rank>({own, own}, extents), job.buckets);
  constexpr int IN_FLIGHT = 8;
  const int run_bits = bit_length(job.samples / RUN) - 1;
  for (u32 first = blockIdx.x * IN_FLIGHT * WIDE + threadIdx.x; first < job.samples;
       first += counters * IN_FLIGHT * WIDE) {
    Rank ranks[IN_FLIGHT];
    UNROLL
    for (int i = 0; i < IN_FLIGHT; ++i)
      ranks[i] = rank_at(sample_place((first + i * WIDE) / RUN, run_bits, ceil_div(job.n, RUN)) * RUN +
                         lane_index());
    UNROLL
    for (const Rank rank : ranks)
      atomicAdd(&counts[map.position(rank) >> (32 - CELL_BITS)], 1U);
  }
  __syncthreads();
  for (int cell = thread_index(); cell < CELLS; cell += WIDE)
    if (counts[cell] != 0)
      atomicAdd(&job.state->cell_counts[cell], counts[cell]);
  if (blockIdx.x == 0 && threadIdx.x == 0)
    job.state->map = map;
}

// By the last block to finish counting: turns the buckets' sizes into places. A thread takes an odd number of
// neighbouring buckets, so that its warp meets no bank conflicts.
template <class Packing>
DEVICE void place_buckets(const Job<Packing> &job, u32 *sizes, u32 (&warp_totals)[WIDE / WARP]) {
  auto &state = *job.state;
  __threadfence();
  const u32 each = ceil_div(job.buckets, WIDE) | 1, first = threadIdx.x * each,
            end = lesser(first + each, job.buckets);
  for (u32 bucket = first; bucket < end; ++bucket)
    sizes[bucket] = observe(&state.bucket_cursors[bucket]);
  u32 sum = 0, largest = 0;
  for (u32 bucket = first; bucket < end; ++bucket) {
    sum += sizes[bucket];
    largest = greater(largest, sizes[bucket]);
  }
  u32 place = wide_block_sums(sum, warp_totals).before;
  for (u32 bucket = first; bucket < end; ++bucket) {
    const u32 size = sizes[bucket];
    sizes[bucket] = place;
    place += size;
  }
  if (__syncthreads_or(largest > BucketSorter<Packing>::CAPACITY) && threadIdx.x == 0)
    state.gave_up = 1;
  const auto start_of = [&](u32 bucket) { return bucket < job.buckets ? sizes[bucket] : job.n; };
  for (u32 bucket = threadIdx.x; bucket <= job.buckets; bucket += WIDE)
    state.bucket_starts[bucket] = state.bucket_cursors[bucket] = start_of(bucket);
  const u32 start = start_of(threadIdx.x << job.low_bits),
            size = start_of((threadIdx.x + 1) << job.low_bits) - start;
  const u32 tiles_before = wide_block_sums(ceil_div(size, job.tile), warp_totals).before;
  if (threadIdx.x < MOST_DIGITS)
    state.group_cursors[threadIdx.x * CURSOR_STRIDE] = start;
  if (threadIdx.x <= MOST_DIGITS)
    state.tiles_before_group[threadIdx.x] = tiles_before;
}

// Each block learns the map for itself, which is quicker than another launch. Block 0 keeps it for the
// scatters.
template <class Packing>
__global__ void __launch_bounds__(WIDE) count_buckets(Job<Packing> job) {
  using Key = typename Packing::Key;
  SHARED(u32[CELLS + 1], starts);
  SHARED(u32[WIDE / WARP], warp_totals);
  u32 *counts = &dynamic_shared<u32>();
  let_next_kernel_start();
  for (u32 bucket = threadIdx.x; bucket < job.buckets; bucket += WIDE)
    counts[bucket] = 0;
  wait_for_previous_kernel();
  auto &state = *job.state;
  BucketMap<typename Packing::Rank> map = {state.map.extent, state.map.distance, job.buckets};
  bool gives_up = !map.learn(state.cell_counts, job.samples, starts, warp_totals);
  if (!gives_up)
    map.with_function(starts, [&](auto bucket_of) {
      const u32 slice = round_up(ceil_div(job.n, gridDim.x), 128), begin = lesser(blockIdx.x * slice, job.n);
      for_each_key<WIDE>(job.keys_in + begin, int(lesser(job.n - begin, slice)), [&](Key key) {
        atomicAdd(&counts[bucket_of(job.packing.order.rank(key))], 1U);
        gives_up |= !Packing::HAS_POSITIONS && job.packing.order.loses_bits(key);
      });
    });
  __syncthreads();
  for (u32 bucket = threadIdx.x; bucket < job.buckets; bucket += WIDE)
    if (counts[bucket] != 0)
      atomicAdd(&state.bucket_cursors[bucket], counts[bucket]);
  for (int cell = thread_index(); blockIdx.x == 0 && cell <= CELLS; cell += WIDE)
    state.cell_starts[cell] = starts[cell];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    state.map.is_flat = map.is_flat;
  __threadfence();
  if (__syncthreads_or(gives_up))
    state.gave_up = 1;
  else if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(&state.blocks_counted, 1U) == gridDim.x - 1))
    place_buckets(job, counts, warp_totals);
}

} // namespace
