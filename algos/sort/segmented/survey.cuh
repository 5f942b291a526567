// The first kernel of segmented_classes. A block looks at some neighbouring segments, drops the empty ones,
// sorts the short ones, and lists the others for the later kernels.
//
// Cost: one read of the offsets, and for each 128 listed segments one atomic on each class's counter.
#pragma once

#include "sort/segmented/long_segments.cuh"
#include "sort/segmented/medium_segments.cuh"

namespace sortlab {
namespace {

struct Survey {
  static constexpr int THREADS = 128, MOST_ROUNDS = 8, SLOTS = THREADS * MOST_ROUNDS;
  static constexpr u32 A_LONGER = 1 << 16;

  u16 numbers[SLOTS]; // of the block's segments: the short ones from the front, and the longer from the back
  u32 counts;         // of the short ones, and above that of the longer
  u32 class_counts[ClassLists::MOST_CLASSES];

  // A thread takes several segments if most are short or empty, unless that leaves the GPU idle.
  static int rounds_for(const Problem &p) {
    constexpr i64 ITEMS_A_THREAD = 32, BLOCKS_PER_SM = 16;
    const i64 for_work = ceil_div(ITEMS_A_THREAD * p.segments, maximum(p.n, 1)),
              to_fill = p.segments / (BLOCKS_PER_SM * THREADS * multiprocessors());
    return int(maximum(minimum(minimum(for_work, to_fill), MOST_ROUNDS), 1));
  }

  // Fills in `numbers` and `counts`. A warp's segments stay neighbours. Ends with a barrier, and
  // returns whether the block's offsets are valid.
  DEVICE bool divide(const Ranges &ranges, i64 first, int rounds) {
    // The offsets are checked without a branch between the loads, so that they are all in flight at once.
    u32 lengths[MOST_ROUNDS];
    bool are_valid = true;
    UNROLL
    for (int round = 0; round < MOST_ROUNDS && round < rounds; ++round) {
      const i64 i = first + round * THREADS + threadIdx.x;
      const i64 begin = ranges.offsets[minimum(i, ranges.count)],
                end = ranges.offsets[minimum(i + 1, ranges.count)];
      are_valid &= ranges.are_bounds(begin, end);
      lengths[round] = u32(minimum(u64(end) - u64(begin), UINT32_MAX));
    }
    if (threadIdx.x == 0)
      counts = 0;
    __syncthreads();
    UNROLL
    for (int round = 0; round < MOST_ROUNDS && round < rounds; ++round) {
      const bool is_longer = lengths[round] > LONGEST_SHORT_SEGMENT;
      const u32 longer = __ballot_sync(ALL_LANES, is_longer),
                shorter = __ballot_sync(ALL_LANES, lengths[round] > 0) & ~longer;
      u32 before = lane_index() == 0 ? atomicAdd(&counts, __popc(longer) * A_LONGER + __popc(shorter)) : 0;
      before = __shfl_sync(ALL_LANES, before, 0);
      const u32 earlier = __popc((is_longer ? longer : shorter) & ((1U << lane_index()) - 1));
      if (lengths[round] > 0)
        numbers[is_longer ? SLOTS - 1 - before / A_LONGER - earlier : before % A_LONGER + earlier] =
            u16(round * THREADS + threadIdx.x);
    }
    return !__syncthreads_or(!are_valid);
  }
};

// Not inlined, so that a rare path takes none of the survey's registers.
__device__ __attribute__((noinline)) void report_bad_offsets(Ranges ranges, i64 first, int rounds,
                                                             u32 *flag) {
  if (threadIdx.x == 0)
    atomicMax(flag, 1U);
  NO_UNROLL
  for (int round = 0; round < rounds; ++round)
    ranges[first + round * Survey::THREADS + threadIdx.x];
}

template <class Order>
__global__ void __launch_bounds__(Survey::THREADS, sizeof(typename Order::Key) == 4 ? 7 : 3)
    survey_segments(RangeJob<Order> job, int rounds, const __grid_constant__ ClassLists medium,
                    LongSegments long_ones) {
  SHARED(Survey, survey);
  SHARED(ShortSegments<Order>[Survey::THREADS / WARP], of_warps);
  const i64 first = i64(blockIdx.x) * rounds * Survey::THREADS;
  if (!survey.divide(job.ranges, first, rounds))
    return report_bad_offsets(job.ranges, first, rounds, &long_ones.counters->has_bad_offset);
  const auto numbered = [&](int slot) {
    const i64 i = first + survey.numbers[slot], begin = job.ranges.offsets[i];
    return ItemRange{begin, job.ranges.offsets[i + 1] - begin};
  };
  const int short_count = int(survey.counts % Survey::A_LONGER),
            longer_count = int(survey.counts / Survey::A_LONGER);

  // List the longer segments.
  NO_UNROLL
  for (int i = thread_index(); i - thread_index() < longer_count; i += Survey::THREADS) {
    const ItemRange range = i < longer_count ? numbered(Survey::SLOTS - 1 - i) : ItemRange{};
    medium.add(range, survey.class_counts);
    long_ones.add(range);
  }

  // Sort the short ones, while the keys of the next round arrive.
  auto &sorter = of_warps[warp_index()];
  const auto short_one = [&](int i) { return i < short_count ? numbered(i) : ItemRange{}; };
  NO_UNROLL
  for (int i = thread_index(); i - lane_index() < short_count; i += Survey::THREADS) {
    const ItemRange range = short_one(i);
    sorter.prefetch_ends(job.values.stored, job.values.bytes, range);
    sorter.prefetch_ends(job.keys_in, job.key_bytes, short_one(i + Survey::THREADS));
    sorter.sort(job, range.begin, int(range.length));
  }
}

} // namespace
} // namespace sortlab
