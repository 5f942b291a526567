// The last kernel of radix_msd: each block sorts one bucket after another in shared memory.
#pragma once

#include "sort/msd/msd_job.cuh"

namespace sortlab::msd {
namespace {

// One block of 32-bit words that has a multiprocessor to itself.
using LargeBucketSorter = BinSorter<u32, WIDE, 26>;

template <class Sorter>
constexpr int FINISHERS_PER_SM = sizeof(typename Sorter::Word) <= 8 ? WIDE / Sorter::THREADS : 1;

// Sorts this block's share of the buckets, and loads each while it writes the one before. load(first, slot)
// reads a word of a bucket. sort(words, bucket, prefetch) must call prefetch() as BinSorter does.
template <class Sorter, class Rank, class Load, class Sort>
DEVICE void for_own_buckets(const State<Rank> &state, u32 n, u32 buckets, u32 skipped, Load load, Sort sort) {

  const auto piece_of = [&](u32 bucket) {
    const u32 *starts = state.bucket_starts() + bucket;
    return bucket >= buckets   ? Piece{0, n}
           : bucket == skipped ? Piece{}
                               : Piece{bucket, starts[0], starts[1] - starts[0]};
  };
  typename Sorter::Word words[Sorter::ITEMS];
  Piece next = piece_of(blockIdx.x);
  const auto load_next = [&] {
    Sorter::for_own(int(next.count), [&](int i, int slot) { words[i] = load(next.first, slot); });
  };
  load_next();
  for (u32 bucket = blockIdx.x; next.first < n; bucket += gridDim.x) { // the last buckets may be unused
    const Piece now = next;
    next = piece_of(bucket + gridDim.x);
    if (now.count == 0) {
      load_next();
      continue;
    }
    sort(words, now, load_next);
    __syncthreads();
  }
}

// By the whole grid: calls visit(place) for the items of the frequent key's first bucket, and returns the
// number of that bucket, or NO_BUCKET.
template <class Rank, class Visit>
DEVICE u32 for_frequent_bucket(const State<Rank> &state, Visit visit) {
  if (!state.map.frequent.exists)
    return NO_BUCKET;
  const u32 bucket = state.map.frequent.first_bucket, end = state.bucket_starts()[bucket + 1];
  for (u32 place = state.bucket_starts()[bucket] + blockIdx.x * blockDim.x + threadIdx.x; place < end;
       place += gridDim.x * blockDim.x)
    visit(place);
  return bucket;
}

template <class Packing, class Sorter>
__global__ void __launch_bounds__(Sorter::THREADS, FINISHERS_PER_SM<Sorter>)
    finish_buckets(Job<Packing> job) {
  if (!job.goes_on())
    return;

  // Without positions, the copies of the frequent key are only written.
  u32 skipped = NO_BUCKET;
  if constexpr (!Packing::HAS_POSITIONS) {
    const auto key = job.packing.order.key_of(job.state->map.frequent.rank);
    skipped = for_frequent_bucket(*job.state, [&](u32 place) { job.keys_out[place] = key; });
  }

  // Sort the other buckets.
  const bool ranks_suffice = job.state->lost_bits == 0;
  const auto write = [&](u32 to, auto word) {
    job.keys_out[to] = ranks_suffice
                           ? job.packing.order.key_of(Packing::rank_of(word))
                           : job.packing.key_of(word, [&](u32 position) { return job.keys_in[position]; });
    if (Packing::HAS_POSITIONS && job.value_words == 1)
      job.values_out[to] = job.values.template counted<u32>(job.packing.position_of(word));
    else if (Packing::HAS_POSITIONS)
      reinterpret_cast<u64 *>(job.values_out)[to] = job.packing.position_of(word);
  };
  for_own_buckets<Sorter>(
      *job.state, job.n, job.buckets, skipped,
      [&](u32 first, int slot) { return job.from_scratch(first, slot); },
      [&](auto &words, Piece bucket, auto prefetch) {
        Sorter &sorter = dynamic_shared<Sorter>();
        sorter.sort(words, int(bucket.count), sorter.prepare(words, int(bucket.count)), prefetch,
                    [&](int place, auto word) { write(bucket.first + place, word); });
      });
}

} // namespace
} // namespace sortlab::msd
