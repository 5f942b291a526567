// Splitters without a sort. Every block holds the whole sample, and finds the places of a few of its keys by
// counting the smaller ones.
//
// Cost: a launch, and the square of the sample's size in comparisons, on any keys.
#pragma once

#include "core/row_job.cuh"
#include "primitives/splitters.cuh"
#include "primitives/striped.cuh"

namespace sortlab::two_launches {
namespace {

constexpr int MOST_BUCKET_BITS = 8, MOST_BUCKETS = 1 << MOST_BUCKET_BITS, OVERSAMPLING_BITS = 4;
constexpr int MOST_SAMPLES = MOST_BUCKETS << OVERSAMPLING_BITS, RANKING_THREADS = 512;

inline Grid grid_for_ranking(int bucket_bits) {
  return {minimum(2 << bucket_bits, MOST_SAMPLES / WARP), RANKING_THREADS};
}

// Every 16th word of the sorted sample is a splitter.
template <class Word>
DEVICE void keep_if_splitter(const SplitterTree<Word> &tree, u32 place, Word word) {
  if (place > 0 && place % (1 << OVERSAMPLING_BITS) == 0)
    tree.splitter(place >> OVERSAMPLING_BITS) = word;
}

template <class Packing>
__global__ void __launch_bounds__(RANKING_THREADS)
    rank_sample(RowJob<typename Packing::Order> job, Packing packing,
                SplitterTree<typename Packing::Word> tree, u32 seed) {
  using Rank = typename Packing::Rank;
  constexpr int ITEMS = MOST_SAMPLES / RANKING_THREADS;
  using Own = Striped<RANKING_THREADS, ITEMS>;
  SHARED(Rank[WARP], ranked);
  SHARED(u32[WARP], places);
  let_next_kernel_start();
  const int sample_bits = tree.levels + OVERSAMPLING_BITS, samples = 1 << sample_bits;
  const int each = samples / int(gridDim.x), first = int(blockIdx.x) * each;
  const auto position_of = [&](int number) { return sample_place(number, sample_bits, job.n, seed); };
  const u32 position = position_of(first + thread_index() % each);
  const auto key = job.load(position);
  Rank ranks[ITEMS] = {};
  Own::for_real(samples, [&](int i, int number) { ranks[i] = job.load(position_of(number)); });
  Own::for_real(samples, [&](int i, int) { ranks[i] = job.order.rank(ranks[i]); });
  if (thread_index() < each) {
    ranked[threadIdx.x] = job.order.rank(key);
    places[threadIdx.x] = 0;
  }
  __syncthreads();

  // Two places of a sample may be the same. Their numbers never are, and they rise as the places do.
  u32 of_lane = 0;
  for (int nth = 0; nth < each; ++nth) {
    const u128 own = u128(ranked[nth]) << 32 | u32(first + nth);
    u32 before = 0;
    Own::for_real(samples, [&](int i, int number) { before += (u128(ranks[i]) << 32 | u32(number)) < own; });
    before = warp_sum(before);
    of_lane = lane_index() == nth ? before : of_lane;
  }
  if (lane_index() < each)
    atomicAdd(&places[lane_index()], of_lane);
  __syncthreads();
  if (thread_index() < each)
    keep_if_splitter(tree, places[threadIdx.x], packing.pack(key, position));
}

} // namespace
} // namespace sortlab::two_launches
