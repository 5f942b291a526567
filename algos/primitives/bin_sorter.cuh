// A block-wide interpolation sort of words. Interpolating between the least and the greatest word gives each
// word a bin, with about one word in a bin. A counting sort groups the words by bin, and each word then finds
// its place by comparing itself with its neighbours. If the words crowd into a few bins, it falls back on a
// merge sort.
//
// Cost: about 13 accesses to shared memory a word, whatever its width; if they crowd, 3 for each of up to 10
// merge rounds.
#pragma once

#include "core/counting.cuh"
#include "core/digits.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/networks.cuh"
#include "primitives/splitters.cuh"
#include "primitives/striped.cuh"
#include "primitives/words.cuh"

namespace sortlab {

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

template <class Word_, int THREADS_, int ITEMS_>
struct BinSorter : Striped<THREADS_, ITEMS_,
                           ITEMS_ <= 4       ? 1
                           : ITEMS_ % 4 == 0 ? 4
                                             : 2> {
  using BinSorter::Striped::for_own, BinSorter::Striped::is_real;
  using Word = Word_;
  static constexpr int THREADS = THREADS_, ITEMS = ITEMS_, CAPACITY = THREADS * ITEMS;
  // An odd number of chunks, which a warp reads without bank conflicts.
  static constexpr int BINS_EACH = sizeof(Word) == 4 ? 20 : 12;
  // A word always looks at REACH neighbours on each side. The merge sort is cheaper if the bins of some
  // warp need more looks than CROWD for each of their words, and SPARE_LOOKS for the warp's share of all
  // words.
  static constexpr int REACH = 3, CROWD = 32, SPARE_LOOKS = 48;
  static constexpr int LONG_RUN = ITEMS | 1, SHORT_RUN = minimum(LONG_RUN, 9);

  // The words in bin order. Sentinels stand at both ends, so that reading a neighbour needs no bounds check,
  // and the merge sort may read a run past the end.
  Word fenced[REACH + CAPACITY + maximum(REACH, LONG_RUN + 1)];
  // For each bin: its count, then its cursor, which ends up at its end. Bin 0 stays empty.
  union {
    Chunk chunks[THREADS][BINS_EACH / 4];
    u32 ends[THREADS * BINS_EACH];
  } bins;
  Extent<Word> extents[THREADS / WARP];
  u32 warp_totals[THREADS / WARP], waste[WARP];

  DEVICE Word *grouped() { return fenced + REACH; }

  // Increments an item's bin, and returns the old value. An item past the end increments a dummy counter: an
  // `if` around the atomic would become a branch, and keep the next item's atomic from starting.
  DEVICE u32 advance(u32 bin, bool real) {
    return atomicAdd(real ? &bins.ends[bin] : &waste[lane_index()], 1U);
  }

  DEVICE void clear(int bin_count) {
    UNROLL
    for (int chunk = 0; chunk < BINS_EACH / 4; ++chunk)
      if (thread_index() * BINS_EACH < bin_count)
        bins.chunks[threadIdx.x][chunk] = {};
  }

  // Counts the words of each bin, and turns the counts into cursors. Returns whether the bins are crowded.
  template <class BinOf>
  DEVICE bool count_bins(const Word (&words)[ITEMS], int count, int bin_count, BinOf bin_of) {
    for_own(count, [&](int i, int) { advance(bin_of(words[i]), is_real(i, count)); });
    __syncthreads();

    // Each thread scans its own bins, and then adds the counts of the threads before it.
    const bool has_bins = thread_index() * BINS_EACH < bin_count;
    Chunk own[BINS_EACH / 4];
    u32 sum = 0, looks = 0;
    UNROLL
    for (int bin = 0; bin < BINS_EACH; ++bin) {
      if (bin % 4 == 0)
        own[bin / 4] = has_bins ? bins.chunks[threadIdx.x][bin / 4] : Chunk{};
      u32 &cell = own[bin / 4].words[bin % 4];
      looks += cell * cell;
      sum += cell;
      cell = sum - cell;
    }
    const bool is_crowded = int(warp_sum(looks - CROWD * sum)) > SPARE_LOOKS * count / (THREADS / WARP);
    const u32 before = block_sums(sum, warp_totals).before;
    UNROLL
    for (int bin = 0; bin < BINS_EACH; ++bin) {
      own[bin / 4].words[bin % 4] += before;
      if (has_bins && bin % 4 == 3)
        bins.chunks[threadIdx.x][bin / 4] = own[bin / 4];
    }
    return __syncthreads_or(is_crowded);
  }

  // Groups the words by bin, and ranks each within its bin. If `bins_are_exact`, the words of a bin are all
  // equal.
  template <class BinOf, class Prefetch, class Emit>
  DEVICE void finish(const Word (&words)[ITEMS], int count, BinOf bin_of, bool bins_are_exact,
                     Prefetch prefetch, Emit emit) {
    for_own(count, [&](int i, int) {
      const u32 slot = advance(bin_of(words[i]), is_real(i, count));
      if (is_real(i, count))
        grouped()[slot] = words[i];
    });
    if (thread_index() < REACH) {
      fenced[threadIdx.x] = 0;
      grouped()[count + thread_index()] = ~Word(0);
    }
    prefetch();
    __syncthreads();

    // A word's place is its slot, corrected for each neighbour that is on the wrong side of it. Words of
    // other bins never are, so looking too far does no harm, and most words need no loop.
    NO_UNROLL
    for (int slot = thread_index(); slot < count; slot += THREADS) {
      const Word *own = grouped() + slot, word = *own;
      const u32 bin = bin_of(word);
      const int left = slot - int(bins.ends[bin - 1]), right = int(bins.ends[bin]) - 1 - slot;
      int place = slot;
      const auto look = [&](int from, int direction) {
        UNROLL
        for (int k = 1; k <= REACH; ++k)
          place += direction < 0 ? -int(word < own[-from - k]) : int(own[from + k] < word);
      };
      look(0, -1);
      look(0, 1);
      if (maximum(left, right) > REACH && !bins_are_exact) {
        NO_UNROLL
        for (int from = REACH; from < left; from += REACH)
          look(from, -1);
        NO_UNROLL
        for (int from = REACH; from < right; from += REACH)
          look(from, 1);
      }
      emit(place, word);
    }
  }

  // Sorts the words in shared memory. An odd RUN for each thread avoids bank conflicts.
  template <int RUN>
  DEVICE void merge_sort(int count) {
    const int first = thread_index() * RUN;
    Word own[RUN];
    UNROLL
    for (int i = 0; i < RUN; ++i)
      own[i] = first + i < count ? grouped()[first + i] : ~Word(0);
    if (first < count)
      batcher_network<RUN>([&](int i, int j) {
        const Word low = minimum(own[i], own[j]);
        own[j] = maximum(own[i], own[j]);
        own[i] = low;
      });
    const auto share = [&] {
      __syncthreads();
      UNROLL
      for (int i = 0; i < RUN && first < count; ++i)
        grouped()[first + i] = own[i];
      __syncthreads();
    };
    Counter uncounted(nullptr);
    merge_rounds<THREADS, RUN, true>(grouped(), count, WordOrder<Word>{}, uncounted, count, share,
                                     [&](int i, Word word, int) { own[i] = word; });
  }

  template <class Prefetch, class Emit>
  DEVICE void sort_by_merging(Word (&words)[ITEMS], int count, Prefetch prefetch, Emit emit) {
    for_own(count, [&](int i, int slot) {
      if (is_real(i, count))
        grouped()[slot] = words[i];
    });
    UNROLL
    for (Word &word : words)
      word = 0; // tells the compiler that their registers are free
    __syncthreads();
    if (count <= SHORT_RUN * THREADS)
      merge_sort<SHORT_RUN>(count);
    else if constexpr (LONG_RUN > SHORT_RUN)
      merge_sort<LONG_RUN>(count);
    prefetch();
    NO_UNROLL
    for (int slot = thread_index(); slot < count; slot += THREADS)
      emit(slot, grouped()[slot]);
  }

  DEVICE static int bins_for(int count) {
    return minimum(round_up(2 * count, BINS_EACH), THREADS * BINS_EACH);
  }

  // Step 1, after for_own has loaded the words: clears the bins, and finds the least and the greatest word.
  DEVICE Extent<Word> prepare(const Word (&words)[ITEMS], int count) {
    clear(bins_for(count));
    Extent<Word> own = {words[0], words[0]};
    for_own(count, [&](int i, int) { own = {minimum(own.least, words[i]), maximum(own.most, words[i])}; });
    return block_extent(own, extents);
  }

  // Step 2: calls emit(place, word) for each word. Before that it calls prefetch(), which may overwrite
  // `words` with the next input. A barrier must pass before the sorter is used again.
  template <class Prefetch, class Emit>
  DEVICE void sort(Word (&words)[ITEMS], int count, Extent<Word> extent, Prefetch prefetch, Emit emit) {
    const int bin_count = bins_for(count);
    const Distance<Word> distance(extent);
    // Rounded down with room to spare, so that the greatest word stays inside the last bin.
    const u32 scale = u32(float(bin_count - 2) * 0x1p32F / float(distance(extent.most) | 1U << 31));
    const int distinct_bits = 8 * int(sizeof(Word)) - distance.spare_bits;
    const bool bins_are_exact = distinct_bits < 32 && scale >> distinct_bits != 0;
    const auto bin_of = [&](Word word) { return 1 + times_fraction(distance(word), scale); };
    if (count_bins(words, count, bin_count, bin_of) && !bins_are_exact)
      sort_by_merging(words, count, prefetch, emit);
    else
      finish(words, count, bin_of, bins_are_exact, prefetch, emit);
  }
};

} // namespace sortlab
