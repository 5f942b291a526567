// The first two kernels of radix_msd: they learn the map, and find where each bucket goes.
#pragma once

#include "primitives/staging.cuh"
#include "sort/msd/msd_job.cuh"

namespace sortlab::msd {
namespace {

constexpr int SAMPLES_IN_FLIGHT = 8, SAMPLES_A_BLOCK = SAMPLES_IN_FLIGHT * WIDE;

// A bucket may exceed the mean size by what its block has room for, but a map that needs more than this fails
// anyway.
constexpr float MOST_SLACK = 0.5F;

struct FallbackChoices {
  bool may_set_aside;  // heavy keys
  float fewest_passes; // below this, it is faster than the MSD passes
  float most_passes;   // beyond this, it leaves the job to another sort
};

// Counts a sample of the keys into the map's cells. The last block instead looks for heavy keys, in case the
// fallback needs them. If it is the only block, the MSD passes are not tried.
template <class Packing>
__global__ void __launch_bounds__(WIDE) count_sample(Job<Packing> job, FallbackChoices choices) {
  using Rank = typename Packing::Rank;
  using Finder = FrequentKeyFinder<Rank, WIDE>;
  static_assert(HeavyKeyFinder<Rank>::THREADS == WIDE && sizeof(Finder) <= sizeof(HeavyKeyFinder<Rank>));
  SHARED(u32[CELLS + 1], counts);
  SHARED(Extent<Rank>[WIDE / WARP], extents);
  let_next_kernel_start();
  const auto rank_at = [&](u32 i) { return job.packing.order.rank(job.keys_in[minimum(i, job.n - 1)]); };
  const u32 counters = gridDim.x - 1;
  if (blockIdx.x == counters) {
    const auto [passes, several_crowd] =
        dynamic_shared<HeavyKeyFinder<Rank>>().find(job.n, rank_at, job.state->heavy, choices.may_set_aside);
    if (threadIdx.x == 0) {
      const bool skips_msd = counters == 0 || several_crowd || passes < choices.fewest_passes;
      job.state->way = (skips_msd ? NOT_BY_MSD : 0) | (passes > choices.most_passes ? MANY_LSD_PASSES : 0);
      job.state->prefers_fallback = skips_msd;
    }
    return;
  }

  // Every block finds the same frequent key and the same range of the others, from the same few keys. The
  // frequent key needs a bucket on each side of its own.
  const Rank own = rank_at(sample_place(threadIdx.x, log2_ceil(WIDE), job.n));
  for (int cell = thread_index(); cell <= CELLS; cell += WIDE)
    counts[cell] = 0;
  auto frequent = dynamic_shared<Finder>().find(own);
  frequent.exists &= job.usual_buckets >= 3;
  const Extent<Rank> seen = frequent.is(own) ? Extent<Rank>{~Rank(0), 0} : Extent<Rank>{own, own};
  const auto map = BucketMap<Rank>::around(block_extent(seen, extents), job.usual_buckets, frequent);

  // Count this block's share of the sample in shared memory, then add that to the global counts.
  const int run_bits = bit_length(job.samples / RUN) - 1;
  for (u32 first = blockIdx.x * SAMPLES_A_BLOCK + threadIdx.x; first < job.samples;
       first += counters * SAMPLES_A_BLOCK) {
    Rank ranks[SAMPLES_IN_FLIGHT];
    UNROLL
    for (int i = 0; i < SAMPLES_IN_FLIGHT; ++i)
      ranks[i] = rank_at(sample_place((first + i * WIDE) / RUN, run_bits, ceil_div(job.n, RUN)) * RUN +
                         lane_index());
    UNROLL
    for (const Rank rank : ranks)
      atomicAdd(&counts[frequent.is(rank) ? CELLS : map.position(rank) >> (32 - CELL_BITS)], 1U);
  }
  __syncthreads();
  for (int cell = thread_index(); cell <= CELLS; cell += WIDE)
    if (counts[cell] != 0)
      atomicAdd(&job.state->cell_counts[cell], counts[cell]);
  if (blockIdx.x == 0 && threadIdx.x == 0)
    job.state->unlearnt_map = map;
}

// A block's counters, which fill its dynamic shared memory.
template <bool HALVES>
struct BucketCounters {
  DEVICE static u32 *words() { return &dynamic_shared<u32>(); }
  HOST_DEVICE static u32 words_for(u32 buckets) { return HALVES ? ceil_div(buckets, 2) : buckets; }

  // A 16-bit counter can overflow, but only in a bucket that is too large anyway. The counts then add up to
  // less than n, since a carry is worth less in the next counter than it was in its own.
  DEVICE static void increment(u32 bucket) {
    atomicAdd(&words()[bucket >> HALVES], HALVES ? 1U << bucket % 2 * 16 : 1U);
  }
  DEVICE static u32 of(u32 bucket) {
    return HALVES ? u16(words()[bucket / 2] >> bucket % 2 * 16) : words()[bucket];
  }
};

// Run by the last block to finish counting: scans the buckets' sizes into their starts. A thread takes an odd
// number of neighbouring buckets, so that its warp meets no bank conflicts.
template <class Packing>
DEVICE void place_buckets(const Job<Packing> &job, u32 unsorted_bucket, u32 *sizes,
                          u32 (&warp_totals)[WIDE / WARP]) {
  auto &state = *job.state;
  __threadfence();
  const u32 each = ceil_div(job.buckets, WIDE) | 1, first = threadIdx.x * each,
            end = minimum(first + each, job.buckets);
  for (u32 bucket = first; bucket < end; ++bucket)
    sizes[bucket] = observe(&job.bucket_cursors()[bucket]);

  // Scan the sizes, and give up if a bucket that needs sorting would not fit one block.
  u32 sum = 0, largest = 0;
  for (u32 bucket = first; bucket < end; ++bucket) {
    sum += sizes[bucket];
    largest = maximum(largest, bucket == unsorted_bucket ? 0 : sizes[bucket]);
  }
  auto [place, total] = block_sums(sum, warp_totals);
  for (u32 bucket = first; bucket < end; ++bucket) {
    const u32 size = sizes[bucket];
    sizes[bucket] = place;
    place += size;
  }
  if (__syncthreads_or(largest > job.capacity || total != job.n) && threadIdx.x == 0) {
    atomicOr(&state.way, NOT_BY_MSD);
    state.lost_bits = 0; // the fallback moves the keys themselves
  }

  // Set the cursors of both scatters, and number the tiles of the second.
  const auto start_of = [&](u32 bucket) { return bucket < job.buckets ? sizes[bucket] : job.n; };
  for (u32 bucket = threadIdx.x; bucket <= job.buckets; bucket += WIDE)
    state.bucket_starts()[bucket] = job.bucket_cursors()[bucket] = start_of(bucket);
  const u32 start = start_of(threadIdx.x << job.low_bits),
            size = start_of((threadIdx.x + 1) << job.low_bits) - start;
  const u32 tiles_before = block_sums(ceil_div(size, job.tile), warp_totals).before;
  if (threadIdx.x < MOST_GROUPS)
    state.group_cursors[threadIdx.x * CURSOR_STRIDE] = start;
  if (threadIdx.x <= MOST_GROUPS)
    state.tiles_before_group[threadIdx.x] = tiles_before;
}

// Counts all keys into their buckets.
template <class Packing, bool LARGE>
__global__ void __launch_bounds__(WIDE) count_buckets(Job<Packing> job) {
  using Key = typename Packing::Key;
  using Counters = BucketCounters<LARGE>;
  SHARED(u32[CELLS + 1], starts);
  SHARED(u32[WIDE / WARP], warp_totals);
  let_next_kernel_start();
  for (u32 word = threadIdx.x; word < Counters::words_for(job.buckets); word += WIDE)
    Counters::words()[word] = 0;
  wait_for_previous_kernel();
  if (job.state->was_ordered || job.state->prefers_fallback)
    return;

  // Each block learns the map for itself, which is quicker than another launch.
  auto &state = *job.state;
  auto map = state.unlearnt_map;
  const u32 frequent_samples = state.cell_counts[CELLS];
  if (map.frequent.exists)
    map.make_room(float(frequent_samples) / float(job.samples), job.n, job.packing.position_shift);
  const float slack = minimum(float(job.capacity) * float(job.usual_buckets) / float(job.n) - 1, MOST_SLACK);
  const bool gives_up = !map.learn(state.cell_counts, job.samples - frequent_samples,
                                   job.buckets - job.usual_buckets, slack, starts, warp_totals);
  const u32 unsorted_bucket =
      map.frequent.exists && !Packing::HAS_POSITIONS ? map.frequent.first_bucket : NO_BUCKET;
  bool loses_bits = false;
  u32 unsorted = 0;

  // Count one slice of the keys in shared memory. The bucket that may be of any size needs a full counter.
  if (!gives_up)
    map.with_function(starts, [&](auto bucket_of) {
      const Slice own(job.n, blockIdx.x, gridDim.x);
      for_each_key_and_index<WIDE>(job.keys_in + own.first, own.count, [&](Key key, int i) {
        const auto word = job.packing.pack(key, own.first + i);
        const u32 bucket = bucket_of(Packing::rank_of(word), Packing::tag_of(word));
        if (LARGE && bucket == unsorted_bucket)
          ++unsorted;
        else
          Counters::increment(bucket);
        loses_bits |= job.packing.order.loses_bits(key);
      });
    });
  if (__syncthreads_or(loses_bits) && threadIdx.x == 0)
    atomicOr(&state.lost_bits, 1U);

  // Add to the global counts. Block 0 also stores the map for the scatters.
  for (u32 bucket = threadIdx.x; bucket < job.buckets; bucket += WIDE)
    if (const u32 count = Counters::of(bucket); count != 0)
      atomicAdd(&job.bucket_cursors()[bucket], count);
  if (const u32 count = LARGE ? warp_sum(unsorted) : 0; count != 0 && lane_index() == 0)
    atomicAdd(&job.bucket_cursors()[unsorted_bucket], count);
  for (int cell = thread_index(); blockIdx.x == 0 && cell <= CELLS; cell += WIDE)
    state.cell_starts[cell] = starts[cell];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    state.map = map;

  // The last block to arrive scans the counts. If shared memory cannot hold them, it borrows the scratch of
  // the second scatter.
  __threadfence();
  __syncthreads();
  if (gives_up && threadIdx.x == 0)
    atomicOr(&state.way, NOT_BY_MSD);
  if (__syncthreads_or(!gives_up && threadIdx.x == 0 &&
                       atomicAdd(&state.blocks_counted, 1U) == gridDim.x - 1))
    place_buckets(job, unsorted_bucket, LARGE ? reinterpret_cast<u32 *>(job.scattered) : Counters::words(),
                  warp_totals);
}

} // namespace
} // namespace sortlab::msd
