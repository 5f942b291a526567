// What the kernels of radix_msd share: their arguments, and their state in scratch memory.
#pragma once

#include "core/values.cuh"
#include "core/variant.cuh"
#include "device/radix/interleaved.cuh"
#include "device/restore_floats.cuh"
#include "sort/msd/bucket_map.cuh"
#include "sort/msd/heavy_keys.cuh"

namespace sortlab::msd {
namespace {

// The bits of the word that says which sort does the work. It is the first of the scratch. Without any, the
// MSD passes sort.
constexpr u32 NOT_BY_MSD = 1;      // alone, it calls for the LSD fallback
constexpr u32 MANY_LSD_PASSES = 2; // both together call for splitters
constexpr u32 BY_COPY = 4;         // with the first, the input was in order, and nothing is left to do

// This config takes the way of the largest arrays, so that small ones can test it.
constexpr int AS_IF_HUGE = 1;

constexpr int WIDE = 1024; // threads in a large block
constexpr int RUN = WARP;  // the sample is made of runs of consecutive keys, so that reading it is coalesced
constexpr int CURSOR_STRIDE = 32; // gives each cursor a cache line, since L2 serialises atomics on one line

// Shared memory must hold a counter for each bucket. Those of large buckets are half as wide.
constexpr int MOST_BUCKETS = 3 << 14, MOST_LARGE_BUCKETS = 2 * MOST_BUCKETS, MOST_GROUPS = 512;
constexpr u32 NO_BUCKET = MOST_LARGE_BUCKETS;

// These are mean sizes, not capacities. No sort's is below the first, which so bounds the size of the state.
constexpr int LEAST_MEAN_BUCKET = 5632, USUAL_BUCKET = 7168, LARGEST_USUAL_BUCKET = 8192;
constexpr int64_t MOST_ITEMS = i64(MOST_BUCKETS) * LARGEST_USUAL_BUCKET; // in such buckets

// The largest that leaves room for two blocks of 64-bit words on a Hopper multiprocessor.
template <class Packing>
using BucketSorter = BinSorter<typename Packing::Word, 512, 22>;

// All in scratch memory. It starts as zeros.
template <class Rank>
struct State {
  u32 way; // the bits are in radix_msd.cuh
  u32 prefers_fallback, lost_bits, blocks_counted, tiles_taken[2];
  u32 order_failed, ordered_blocks, was_ordered;
  u32 cell_counts[CELLS + 1]; // the last is the frequent key's
  HeavyKeys<Rank> heavy;      // this field and the next two are the fallback's
  u64 class_sizes[RADIX];
  u32 class_tickets;
  BucketMap<Rank> unlearnt_map, map;
  u32 censuses[RESTORING_BYTES / sizeof(u32)];
  u32 cell_starts[CELLS + 1];
  u32 group_cursors[MOST_GROUPS * CURSOR_STRIDE], tiles_before_group[MOST_GROUPS + 1];

  // Two arrays follow, with an entry for each bucket and one for the end. The second holds the cursors.
  HOST_DEVICE u32 *bucket_starts() { return reinterpret_cast<u32 *>(this + 1); }
  HOST_DEVICE const u32 *bucket_starts() const { return reinterpret_cast<const u32 *>(this + 1); }
  static constexpr size_t bytes(size_t buckets) { return sizeof(State) + 2 * (buckets + 1) * sizeof(u32); }
};

// Each kernel of the three passes starts with this. It is false if another sort has taken over.
template <class Rank>
DEVICE bool passes_go_on(const State<Rank> &state) {
  follow_previous_kernel();
  return (state.way & NOT_BY_MSD) == 0;
}

template <class Packing>
struct Job {
  using Key = typename Packing::Key;
  using Word = typename Packing::Word;
  using Scattered = std::conditional_t<sizeof(Word) == 16, Key, Word>;

  Packing packing;
  const Key *keys_in;
  Key *keys_out;
  u32 *values_out;
  int value_words; // of 32 bits
  ValueSource values;
  Scattered *scattered; // the second pass's output; 128-bit words are split into this and the tags
  u32 *scattered_tags;
  Interleaved pairs;
  State<typename Packing::Rank> *state;
  u32 n;
  u32 buckets, usual_buckets; // the map may leave those beyond the usual ones empty
  u32 capacity, samples;

  u32 tile;     // of the scatters
  int low_bits; // of a bucket's number, which the second pass sorts by; the high bits name its group

  // They hold the buckets' sizes until place_buckets has run.
  DEVICE u32 *bucket_cursors() const { return state->bucket_starts() + buckets + 1; }

  DEVICE u32 group_start(u32 group) const {
    return state->bucket_starts()[minimum(group << low_bits, buckets)];
  }

  DEVICE void put_in_scratch(u32 i, Word word) const {
    scattered[i] = Scattered(sizeof(Word) == 16 ? packing.rank_of(word) : word);
    if constexpr (sizeof(Word) == 16)
      scattered_tags[i] = packing.tag_of(word);
  }
  DEVICE Word from_scratch(u32 first, int i) const {
    return sizeof(Word) == 16 ? packing.join(Key((scattered + first)[i]), (scattered_tags + first)[i])
                              : (scattered + first)[i];
  }

  // Between the two scatters, the words are kept in the output buffers. A key with its position is kept as
  // one 64-bit word, so that each run written is twice as long.
  static constexpr bool IN_PAIRS = Packing::HAS_POSITIONS && sizeof(Word) == 8;
  DEVICE void put_in_outputs(u32 i, Word word) const {
    if constexpr (IN_PAIRS) {
      pairs[i] = word;
    } else {
      keys_out[i] = packing.rank_of(word);
      if (Packing::HAS_POSITIONS)
        values_out[i] = packing.tag_of(word);
    }
  }
  DEVICE Word from_outputs(u32 first, int i) const {
    if constexpr (IN_PAIRS)
      return pairs[first + i];
    else
      return packing.join((keys_out + first)[i], Packing::HAS_POSITIONS ? (values_out + first)[i] : 0);
  }

  DEVICE bool goes_on() const { return passes_go_on(*state); }
};

// A tile of a group, or a bucket.
struct Piece {
  u32 group, first, count;
};

} // namespace
} // namespace sortlab::msd
