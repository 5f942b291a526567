// The one most frequent key of the input, such as the zero after a ReLU or a sentinel. It would overflow its
// bucket, and a sentinel would also stretch the map's range, so the map leaves it out and inserts buckets for
// it. Its copies spread over those by their positions. Without positions they all take the first bucket,
// which needs no sorting and so may be of any size.
#pragma once

#include "primitives/splitters.cuh"

namespace sortlab::msd {

template <class Rank>
struct FrequentKey {
  Rank rank;
  bool exists;
  u32 first_bucket;          // of its own
  u32 tag_scale;             // times a tag, as a fraction, it gives a copy's bucket among those
  u32 added_at, added_above; // to the buckets of this rank and of greater ones; 0 if there is no such key

  DEVICE bool is(Rank other) const { return exists && other == rank; }

  // `among_others` is the bucket that the map gives the rank. The tag is that of the item's word.
  DEVICE u32 bucket(Rank other, u32 tag, u32 among_others) const {
    const u32 added = other > rank ? added_above : added_at + times_fraction(tag, tag_scale);
    return among_others + (other < rank ? 0 : added);
  }
};

// The shared memory of a block in which each thread has one key of a sample.
template <class Rank, int THREADS>
struct FrequentKeyFinder {
  static constexpr int SLOT_BITS = log2_ceil(2 * THREADS);
  // Fewer hits may be chance. With more, the fallback is faster, since it sorts only the other keys.
  static constexpr int FEWEST_HITS = 3, MOST_HITS = 3 * THREADS / 4;

  u32 hits[2][1 << SLOT_BITS]; // a count-min sketch, with two hashes
  u32 of_warps[THREADS / WARP];
  Rank candidate;

  DEVICE FrequentKey<Rank> find(Rank own) {
    const u32 hash = scrambled(u32(own) ^ scrambled(u32(u64(own) >> 32)));
    u32 &first = hits[0][hash >> (32 - SLOT_BITS)], &second = hits[1][scrambled(hash) >> (32 - SLOT_BITS)];
    for (int slot = thread_index(); slot < 1 << SLOT_BITS; slot += THREADS)
      hits[0][slot] = hits[1][slot] = 0;
    __syncthreads();
    atomicAdd(&first, 1U);
    atomicAdd(&second, 1U);
    __syncthreads();
    if (const u32 score = minimum(first, second) * THREADS + threadIdx.x;
        ~score == block_least(~score, of_warps))
      candidate = own;
    __syncthreads();
    const int copies = __syncthreads_count(own == candidate);
    return {candidate, copies >= FEWEST_HITS && copies <= MOST_HITS};
  }
};

} // namespace sortlab::msd
