// What the kernels of radix_msd share: their arguments, and their state in scratch memory.
#pragma once

#include "common/bucket_map.cuh"
#include "common/heavy_keys.cuh"
#include "common/interleaved.cuh"
#include "common/values.cuh"

namespace {

constexpr int WIDE = 1024, RUN = WARP;
constexpr int MOST_BUCKETS = 3 << 14, MOST_DIGITS = 256,
              CURSOR_STRIDE = 32; // a line each, or L2 would queue them
constexpr int USUAL_BUCKET = 7168, LARGEST_USUAL_BUCKET = 8192;
constexpr int64_t MOST_ITEMS = i64(MOST_BUCKETS) * LARGEST_USUAL_BUCKET;

// The largest that leaves room for two blocks of 64-bit words on a Hopper multiprocessor.
template <class Packing>
using BucketSorter = BinSorter<typename Packing::Word, 512, 22>;

// All in scratch memory. What comes before `map` starts as zeros.
template <class Rank>
struct State {
  u32 gave_up, blocks_counted, tiles_taken[2];
  u32 cell_counts[CELLS], bucket_cursors[MOST_BUCKETS + 1]; // the second holds sizes first
  HeavyKeys<Rank> heavy;                                    // these three are the fallback's
  u64 class_sizes[RADIX];
  u32 class_tickets;
  BucketMap<Rank> map;
  u32 cell_starts[CELLS + 1], bucket_starts[MOST_BUCKETS + 1];
  u32 group_cursors[MOST_DIGITS * CURSOR_STRIDE], tiles_before_group[MOST_DIGITS + 1];
};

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
  Scattered *scattered; // by the second pass; the widest words leave their positions apart, to save scratch
  u32 *scattered_tags;
  Interleaved pairs;
  State<typename Packing::Rank> *state;
  u32 n, buckets, samples, tile; // the last is of the scatters
  int low_bits;                  // of a bucket's number; the others name its group

  DEVICE u32 group_start(u32 group) const { return state->bucket_starts[lesser(group << low_bits, buckets)]; }

  DEVICE void put_in_scratch(u32 i, Word word) const {
    scattered[i] = Scattered(sizeof(Word) == 16 ? packing.rank_of(word) : word);
    if constexpr (sizeof(Word) == 16)
      scattered_tags[i] = packing.tag_of(word);
  }
  DEVICE Word from_scratch(u32 first, int i) const {
    return sizeof(Word) == 16 ? packing.join(Key((scattered + first)[i]), (scattered_tags + first)[i])
                              : (scattered + first)[i];
  }

  // Between the first and the second pass, the outputs hold the words: whole if they fit, for longer runs.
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

  // The three passes start with this.
  DEVICE bool goes_on() const {
    let_next_kernel_start();
    wait_for_previous_kernel();
    return state->gave_up == 0;
  }
};

// A tile of a group, or a bucket.
struct Piece {
  u32 group, first, count;
};

} // namespace
