// The kernels and launches of radix_msd_stable. radix_msd_stable.cu gives the idea and the cost.
#pragma once

#include "sort/msd/radix_msd.cuh"

namespace sortlab::msd::stable {
namespace {

using KeyOrder = Order<u32, Kind::EITHER>;
using Pairs = RadixTile<KeyOrder, u32>;

// The largest that leaves room for two blocks on a Hopper multiprocessor.
struct PairFinisher {
  using Sorter = BinSorter<u64, 512, 14>;
  Sorter sorter;
  u32 values[Sorter::CAPACITY];
};

// The mean size of a bucket stays a fifth below the finisher's capacity, or a tenth once the buckets run out.
constexpr int USUAL_PAIRS = LEAST_MEAN_BUCKET, MOST_MEAN_PAIRS = 6400;
constexpr float COST_IN_LSD_PASSES = 3.5F;
constexpr int64_t MOST_PAIRS = i64(MOST_BUCKETS) * MOST_MEAN_PAIRS;
constexpr int64_t EDGES[] = {USUAL_PAIRS, PairFinisher::Sorter::CAPACITY, 4 * USUAL_PAIRS, 0};

struct StableJob {
  RadixPass<KeyOrder> passes[2];
  Offsets statuses;
  u64 *histograms; // [pass][digit]
  State<u32> *state;
  u32 n, buckets;
  int low_bits;

  DEVICE bool goes_on() const { return passes_go_on(*state); }
  DEVICE u32 start_of(u32 bucket) const { return state->bucket_starts()[minimum(bucket, buckets)]; }
};

// For a radix pass whose digit is one half of the bucket's number.
template <class BucketOf>
struct ByBucket {
  using Key = u32;

  KeyOrder keys;
  BucketOf bucket_of;
  u32 mask;

  DEVICE u32 rank(Key key) const { return bucket_of(keys.rank(key), 0) & mask; }
};

// Clears the look-back statuses. The first blocks also add up the buckets' sizes, each for one low digit.
template <class>
__global__ void __launch_bounds__(RADIX) prepare_passes(StableJob job, u32 status_chunks) {
  SHARED(u32[RADIX / WARP], warp_totals);
  if (!job.goes_on())
    return;
  for (u32 i = blockIdx.x * RADIX + threadIdx.x; i < status_chunks; i += gridDim.x * RADIX)
    static_cast<Chunk *>(job.statuses.memory)[i] = {};
  const u32 group = threadIdx.x << job.low_bits, digit = blockIdx.x;
  const u32 size = job.start_of(group + digit + 1) - job.start_of(group + digit);
  if (const u32 total = block_sums(size, warp_totals).total; threadIdx.x == 0)
    job.histograms[digit] = total;
  if (digit == 0)
    job.histograms[RADIX + threadIdx.x] = job.start_of(group + (1 << job.low_bits)) - job.start_of(group);
}

template <class>
__global__ void __launch_bounds__(Pairs::THREADS, Pairs::BLOCKS_PER_SM)
    scatter_stably(const __grid_constant__ StableJob job, int index) {
  SHARED(u32[CELLS + 1], cell_starts);
  if (!job.goes_on())
    return;
  const auto map = job.state->map;
  for (int cell = thread_index(); !map.is_flat && cell <= CELLS; cell += Pairs::THREADS)
    cell_starts[cell] = job.state->cell_starts[cell];
  map.with_function<true>(cell_starts, [&](auto bucket_of) {
    const ByBucket<decltype(bucket_of)> half = {job.passes[0].order, bucket_of,
                                                index == 0 ? (1U << job.low_bits) - 1 : ~0U};
    scatter_tiles<RadixTile<ByBucket<decltype(bucket_of)>, u32>>(
        job.passes[index].ordered_by(half, index * job.low_bits), job.n, job.histograms + index * RADIX,
        job.statuses, index, &job.state->tiles_taken[index]);
  });
}

template <class>
__global__ void __launch_bounds__(PairFinisher::Sorter::THREADS, 2)
    finish_pairs(StableJob job, Packing<KeyOrder, true> packing, u32 *keys_out, u32 *values_out) {
  using Sorter = PairFinisher::Sorter;
  if (!job.goes_on())
    return;
  const u64 *pairs = job.passes[1].pairs_out.pieces[0];

  // The copies of the frequent key are in order already.
  const u32 skipped = for_frequent_bucket(*job.state, [&](u32 place) {
    const u64 pair = pairs[place];
    keys_out[place] = u32(pair);
    values_out[place] = u32(pair >> 32);
  });

  // In the other buckets, each value waits in shared memory, and its slot takes its place in the word.
  const bool ranks_suffice = job.state->lost_bits == 0;
  for_own_buckets<Sorter>(
      *job.state, job.n, job.buckets, skipped, [&](u32 first, int slot) { return (pairs + first)[slot]; },
      [&](auto &words, Piece bucket, auto prefetch) {
        Sorter &sorter = dynamic_shared<PairFinisher>().sorter;
        u32 *values = dynamic_shared<PairFinisher>().values;
        const int count = int(bucket.count);
        Sorter::for_own(count, [&](int i, int slot) {
          values[i * Sorter::THREADS + thread_index()] = u32(words[i] >> 32);
          words[i] = packing.pack(u32(words[i]), slot);
        });
        sorter.sort(words, count, sorter.prepare(words, count), prefetch, [&](int place, u64 word) {
          keys_out[bucket.first + place] =
              ranks_suffice ? packing.order.key_of(packing.rank_of(word))
                            : packing.key_of(word, [&](u32 slot) { return u32(pairs[bucket.first + slot]); });
          values_out[bucket.first + place] = values[packing.position_of(word)];
        });
      });
}

inline Buckets buckets_for(const Problem &p) {
  return {u32(minimum(ceil_div(p.n, USUAL_PAIRS), MOST_BUCKETS)), PairFinisher::Sorter::CAPACITY};
}

inline bool supports(const Problem *p) {
  return p->config == 0 && p->n <= MOST_PAIRS && sortlab_key_bytes(p->key) == 4 &&
         p->value == SORTLAB_VALUE_U32 && !p->has_bit_range && msd_can_count(*p, buckets_for(*p)) &&
         sizeof(PairFinisher) <= shared_memory_limit();
}

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  const Buckets buckets = buckets_for(p);
  const OnePassScratch spare(p, static_cast<char *>(b.scratch) + msd_state_bytes(p));
  const auto buffers = plan_buffers<Pairs>(p, b, spare, KeyOrder::of(p));
  const StableJob job = {{buffers.ways[0][buffers.TO_OUTPUT], buffers.ways[1][buffers.TO_SCRATCH]},
                         spare.statuses,
                         spare.histograms,
                         static_cast<State<u32> *>(b.scratch),
                         u32(p.n),
                         buckets.most(),

                         buckets.low_bits()};
  const i64 tiles = radix_tiles_per_row(p), sms = multiprocessors();
  Problem bucket = p; // the finish packs slots of a bucket as if they were positions in a row
  bucket.n = buckets.capacity;

  enqueue_msd_count(p, b, buckets, COST_IN_LSD_PASSES, stream);
  launch(prepare_passes<AnyProblem>, {i64(1) << job.low_bits, RADIX, 0, true}, stream, job,
         u32(spare.statuses.bytes(tiles * RADIX) / i64(sizeof(Chunk))));
  for (int index = 0; index < 2; ++index)
    launch(scatter_stably<AnyProblem>,
           {minimum(tiles, Pairs::BLOCKS_PER_SM * sms), Pairs::THREADS, sizeof(Pairs), true}, stream, job,
           index);
  launch(finish_pairs<AnyProblem>,
         {minimum(2 * sms, buckets.count), PairFinisher::Sorter::THREADS, sizeof(PairFinisher), true}, stream,
         job, {bucket, KeyOrder::of(p)}, static_cast<u32 *>(b.keys_out), static_cast<u32 *>(b.values_out));
  return took("msd_or_one_pass", enqueue_msd_fallback(p, b, stream));
}

} // namespace
} // namespace sortlab::msd::stable
