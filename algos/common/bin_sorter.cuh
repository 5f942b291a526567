// A block's sort of words by distribution. It interpolates between the least and the greatest word to give
// each a bin, about one word a bin, groups the bins by counting, and lets each word count the lesser ones of
// its own bin. If the words crowd into a few bins, it draws splitters from them and bins by those.
//
// Cost: about ten accesses to shared memory a word, whatever its width; several times that with splitters.
#pragma once

#include "common/collectives.cuh"
#include "common/words.cuh"

template <class Word>
struct Extent {
  Word least, most;
};

// Over a block. It holds one barrier; another must pass before `of_warps` is reused.
template <class Word, int WARPS>
DEVICE Extent<Word> block_extent(Extent<Word> own, Extent<Word> (&of_warps)[WARPS]) {
  const auto over_warp = [](Extent<Word> e) {
    return Extent<Word>{warp_reduce(e.least, [](Word a, Word b) { return lesser(a, b); }),
                        warp_reduce(e.most, [](Word a, Word b) { return greater(a, b); })};
  };
  own = over_warp(own);
  if (lane_index() == 0)
    of_warps[warp_index()] = own;
  __syncthreads();
  return over_warp(of_warps[lane_index() % WARPS]);
}

// The leading 32 bits of a word's distance from the least, shifted so that the greatest fills them.
template <class Word>
struct Distance {
  Word least;
  int spare_bits;

  Distance() = default;
  DEVICE explicit Distance(Extent<Word> e)
      : least(e.least), spare_bits(8 * int(sizeof(Word)) - bit_length(Word((e.most - e.least) | 1))) {}
  DEVICE u32 operator()(Word word) const {
    return u32(Word(word - least) << spare_bits >> (8 * sizeof(Word) - 32));
  }
};

// With DISTINCT, no two words are equal.
template <class Word, bool DISTINCT, int THREADS_, int ITEMS_>
struct BinSorter {
  static constexpr int THREADS = THREADS_, ITEMS = ITEMS_, CAPACITY = THREADS * ITEMS;
  static constexpr int BINS_EACH = 16, MOST_SPLITTERS = THREADS / 2, CROWD = 40;
  static_assert(CAPACITY < 1 << 16);

  Word grouped[CAPACITY];
  // 16 bits for each bin: its count, then its cursor, which ends up at its end. Bin 0 stays empty.
  union {
    Chunk chunks[THREADS * BINS_EACH / 8];
    u32 pairs[THREADS * BINS_EACH / 2];
    u16 ends[THREADS * BINS_EACH];
    struct {
      u16 unused[THREADS * BINS_EACH / 2]; // more than splitters make bins
      Word splitters[MOST_SPLITTERS];
    } rear;
  } bins;
  Extent<Word> extents[THREADS / WARP];
  u32 warp_totals[THREADS / WARP];

  // Calls visit(i, slot) for each of a thread's items that holds a word.
  template <class Visit>
  DEVICE static void for_own(int count, Visit visit) {
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      if (i % 4 == 0 && i * THREADS >= count)
        break;
      if (i * THREADS + thread_index() < count)
        visit(i, i * THREADS + thread_index());
    }
  }

  DEVICE void clear(int bin_count) {
    if (thread_index() * BINS_EACH < bin_count)
      bins.chunks[2 * threadIdx.x] = bins.chunks[2 * threadIdx.x + 1] = {};
  }

  // Adds one to a bin, and returns what it held.
  DEVICE u32 advance(u32 bin) {
    return atomicAdd(&bins.pairs[bin / 2], 1U << bin % 2 * 16) >> bin % 2 * 16 & 0xFFFF;
  }

  // Turns counts into cursors, and returns whether a bin is crowded. Starts and ends with a barrier.
  DEVICE bool scan(int bin_count) {
    const bool has_bins = thread_index() * BINS_EACH < bin_count;
    Chunk own[2] = {};
    __syncthreads();
    if (has_bins) {
      own[0] = bins.chunks[2 * threadIdx.x];
      own[1] = bins.chunks[2 * threadIdx.x + 1];
    }
    u32 sums = 0, crowded = 0; // both halves at once
    UNROLL
    for (int i = 0; i < 8; ++i) {
      sums += own[i / 4].words[i % 4];
      crowded |= own[i / 4].words[i % 4] + (0x8000 - CROWD) * 0x10001;
    }
    u32 cursor = block_sums((sums & 0xFFFF) + (sums >> 16), warp_totals).before;
    UNROLL
    for (int i = 0; i < 8; ++i) {
      const u32 pair = own[i / 4].words[i % 4];
      own[i / 4].words[i % 4] = cursor * 0x10001 + (pair << 16);
      cursor += (pair & 0xFFFF) + (pair >> 16);
    }
    if (has_bins) {
      bins.chunks[2 * threadIdx.x] = own[0];
      bins.chunks[2 * threadIdx.x + 1] = own[1];
    }
    return __syncthreads_or(int(crowded & 0x80008000));
  }

  // A bin `is_level` if all its words are equal, so that they need no order.
  template <class BinOf, class IsLevel, class Emit>
  DEVICE void finish(int count, BinOf bin_of, IsLevel is_level, Emit emit) {
    __syncthreads();
    NO_UNROLL
    for (int slot = thread_index(); slot < count; slot += THREADS) {
      const Word word = grouped[slot];
      const u32 bin = bin_of(word);
      int place = slot;
      if (!is_level(bin)) {
        const int end = bins.ends[bin];
        NO_UNROLL
        for (int other = place = bins.ends[bin - 1]; other < end; ++other)
          place += grouped[other] < word || (!DISTINCT && grouped[other] == word && other < slot);
      }
      emit(place, word);
    }
  }

  // Words that equal a splitter get a bin of their own, so that no crowd of equal words is ever compared.
  template <class Emit>
  DEVICE void sort_by_splitters(const Word (&words)[ITEMS], int count, Emit emit) {
    const int bits = lesser(bit_length(u32(count / 8)) - 1, log2_ceil(MOST_SPLITTERS)), splitters = 1 << bits;
    const Word *table = bins.rear.splitters;
    for_own(count, [&](int i, int slot) { grouped[slot] = words[i]; });
    clear(2 * splitters + 2);
    __syncthreads();
    const bool samples = thread_index() < splitters;
    const Word sample = grouped[samples ? sample_place(threadIdx.x, bits, count) : 0];
    __syncthreads();
    if (samples)
      grouped[threadIdx.x] = sample;
    __syncthreads();
    if (samples) {
      int place = 0;
      for (int other = 0; other < splitters; ++other)
        place += grouped[other] < sample || (grouped[other] == sample && other < thread_index());
      bins.rear.splitters[place] = sample;
    }
    __syncthreads();
    const auto bin_of = [&](Word word) {
      int below = 0;
      NO_UNROLL
      for (int step = splitters / 2; step > 0; step /= 2)
        below += table[below + step - 1] < word ? step : 0;
      return u32(1 + 2 * below + (table[below] <= word) + (table[below] < word));
    };
    for_own(count, [&](int i, int) { advance(bin_of(words[i])); });
    scan(2 * splitters + 2);
    for_own(count, [&](int i, int) { grouped[advance(bin_of(words[i]))] = words[i]; });
    finish(
        count, bin_of, [](u32 bin) { return bin % 2 == 0; }, emit);
  }

  // Sorts word_at(0) to word_at(count - 1), and calls emit(place, word) for each. A barrier lies between the
  // last read and the first emit, and another must pass before the sorter is used again.
  template <class WordAt, class Emit>
  DEVICE void sort(int count, WordAt word_at, Emit emit) {
    Word words[ITEMS];
    Extent<Word> own = {~Word(0), 0};
    for_own(count, [&](int i, int slot) { words[i] = word_at(slot); });
    const int bin_count = lesser(round_up(2 * count, BINS_EACH), THREADS * BINS_EACH);
    clear(bin_count);
    for_own(count, [&](int i, int) { own = {lesser(own.least, words[i]), greater(own.most, words[i])}; });
    const Extent<Word> extent = block_extent(own, extents);
    const Distance<Word> distance(extent);
    // Rounded down with room to spare, so that the greatest word stays inside the last bin.
    const u32 scale = u32(float(bin_count - 2) * 4294967296.0F / float(distance(extent.most) | 1U << 31));
    const int distinct_bits = 8 * int(sizeof(Word)) - distance.spare_bits;
    const bool level = distinct_bits < 32 && scale >> distinct_bits != 0;
    const auto bin_of = [&](Word word) { return 1 + times_fraction(distance(word), scale); };

    for_own(count, [&](int i, int) { advance(bin_of(words[i])); });
    if (scan(bin_count) && !level)
      return sort_by_splitters(words, count, emit);
    for_own(count, [&](int i, int) { grouped[advance(bin_of(words[i]))] = words[i]; });
    finish(
        count, bin_of, [&](u32) { return level; }, emit);
  }
};

// The largest that leaves room for two blocks of 64-bit words on a Hopper multiprocessor.
template <class Packing>
using BucketSorter = BinSorter<typename Packing::Word, Packing::HAS_POSITIONS, 512, 22>;
