// One block finds the first k items of a source, in the order of rank and then position. No two items are
// equal in that order, so ties need no special care, and a bound can always be found that few enough meet.
//
// In a first read, each thread deals its keys into a few shares, and keeps only the best of each in
// registers. The k-th of those is a bound that at least k items meet, and seldom many more. A second read
// collects them in shared memory, where they are sorted. Of a long source, the first read takes only a
// sample, and is repeated in full if that has misled.
//
// Radix selection finds that bound among the best keys, and among all keys if it admits too many. It narrows
// a range of ranks down to the bin that holds the k-th item. Each round first shrinks the range to the keys
// that are in it, so shared leading bits cost nothing. If one rank is left and too many keys have it, the
// same rounds narrow their positions.
//
// Cost: usually one read of a long source and its sample, or two reads of a short one. On any input, four,
// and then two for every log2(BINS) bits of rank and position.
#pragma once

#include "block/bound.cuh"
#include "block/key_source.cuh"
#include "core/shapes.cuh"
#include "primitives/bin_sorter.cuh"

namespace sortlab {

// Without LONG_SOURCES it leaves out the sample and the quick test of keys. On a short source, fetching their
// instructions would take longer than they save.
template <class Shape, class Order, bool LONG_SOURCES = true>
struct BlockSelector {
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  using Source = KeySource<Key, Shape::THREADS>;
  static constexpr int THREADS = Shape::THREADS, CAPACITY = Shape::TILE;
  static constexpr int BINS_EACH = 4, BINS = BINS_EACH * THREADS, BIN_BITS = log2_ceil(BINS);
  // Sorting by counting takes the square of the count, but has the least latency. It also serves the keys
  // that are too wide to share a word with a position.
  static constexpr int COUNTED_UP_TO = 128;
  static constexpr bool HAS_WORDS = sizeof(Rank) <= 8;
  using Word = std::conditional_t<sizeof(Rank) == 4, u64, u128>;
  using Sorter = BinSorter<Word, THREADS, Shape::ITEMS>;

  struct Bin {
    u32 index, before, size;
  };

  struct Selection {
    Rank ranks[HAS_WORDS ? COUNTED_UP_TO : CAPACITY];
    u32 positions[CAPACITY];
    u32 groups[CAPACITY + 2]; // for a source that lists them
    union {
      u32 bins[BINS];
      Chunk bins_of_thread[THREADS];
    };
    Extent<Rank> extents[THREADS / WARP];
    u32 warp_totals[THREADS / WARP], collected;
    Bin found;
  };
  union {
    Selection s;
    std::conditional_t<HAS_WORDS, Sorter, char> sorter;
  };

  // Histograms `digit(rank, position)`, where BINS or more stands for none, and finds the bin of the k-th.
  template <class ForEach, class Digit>
  DEVICE Bin find_bin(ForEach for_each, u32 k, Digit digit) {
    s.bins_of_thread[threadIdx.x] = {};
    __syncthreads();
    for_each([&](Rank rank, u32 position) {
      if (const u32 bin = digit(rank, position); bin < BINS)
        atomicAdd(&s.bins[bin], 1U);
    });
    __syncthreads();
    const Chunk own = s.bins_of_thread[threadIdx.x];
    u32 before = block_sums(own.words[0] + own.words[1] + own.words[2] + own.words[3], s.warp_totals).before;
    UNROLL
    for (int i = 0; i < BINS_EACH; before += own.words[i++])
      if (before < k && k <= before + own.words[i])
        s.found = {BINS_EACH * threadIdx.x + i, before, own.words[i]};
    __syncthreads();
    return s.found;
  }

  // One round: narrows a range of number(rank, position), among the items that `takes_part`, to one bin. It
  // returns how many items come before that bin or lie in it, and takes the former off k.
  template <class ForEach, class Number, class Of, class TakesPart>
  DEVICE u32 narrow(ForEach for_each, Extent<Number> &range, u32 &k, Of number, TakesPart takes_part) {
    const Number width = range.most - range.least;
    const int shift = maximum(bit_length(width) - BIN_BITS, 0);
    const Bin bin = find_bin(for_each, k, [&](Rank rank, u32 position) {
      const Number distance = number(rank, position) - range.least;
      return distance <= width && takes_part(rank) ? u32(distance >> shift) : u32(BINS);
    });
    const Number first = Number(bin.index) << shift;
    range = {range.least + first, range.least + minimum(width, first | ((Number(1) << shift) - 1))};
    k -= bin.before;
    return bin.size;
  }

  template <class ForEach>
  DEVICE Extent<Rank> ranks_within(ForEach for_each, Extent<Rank> range) {
    Extent<Rank> own = {range.most, range.least};
    for_each([&](Rank rank, u32) {
      if (Rank(rank - range.least) <= Rank(range.most - range.least))
        own = {minimum(own.least, rank), maximum(own.most, rank)};
    });
    return block_extent(own, s.extents);
  }

  // A bound that admits from k to `limit` items. At least k have a rank up to `most`, and none a position
  // above `last`. for_each(visit) calls visit(rank, position) for each.
  template <class ForEach>
  DEVICE Bound<Rank> find_bound(ForEach for_each, u32 last, u32 k, u32 limit, Rank most) {
    const u32 spare = limit - k;
    Extent<Rank> ranks = {0, most};
    NO_UNROLL
    while (ranks.least < ranks.most) {
      ranks = ranks_within(for_each, ranks);
      if (ranks.least == ranks.most)
        break;
      const u32 in_bin = narrow(
          for_each, ranks, k, [](Rank rank, u32) { return rank; }, [](Rank) { return true; });
      if (in_bin - k <= spare)
        return {ranks.most, ~0U};
    }
    Extent<u32> positions = {0, last};
    NO_UNROLL
    for (;;) {
      const u32 in_bin = narrow(
          for_each, positions, k, [](Rank, u32 position) { return position; },
          [&](Rank rank) { return rank == ranks.most; });
      if (in_bin - k <= spare)
        return {ranks.most, positions.most};
    }
  }

  // Lists one group in every few as a sample, and lowers k to match. It does neither, and returns false, if
  // the sample's bound would be too loose. Groups count whole, since their keys may be alike.
  DEVICE bool take_sample(Source &source, u32 &k, u32 tolerated) {
    constexpr u32 LEAST_STRIDE = 4, MOST_STRIDE = 16, GROUP = KEYS_IN_GROUP<Key>;
    const auto deviation = [](u32 mean) { return u32(sqrtf(float(mean))); };
    u32 stride = minimum(source.groups * CHUNKS_IN_GROUP / Source::STEP, MOST_STRIDE), wanted;
    for (;; stride /= 2) {
      if (source.listed || stride < LEAST_STRIDE || source.groups > stride * CAPACITY)
        return false;
      wanted = k / stride + 3 * deviation(k / stride) + GROUP + 1;
      if ((wanted + spare_for(wanted) + 2 * deviation(wanted)) * stride <= tolerated)
        break;
    }
    k = wanted;
    source.groups /= stride;
    source.listed = s.groups;
    for (u32 i = threadIdx.x; i < source.groups; i += THREADS)
      s.groups[i] = i * stride + times_fraction(stride, scrambled(i + 1));
    __syncthreads();
    return true;
  }

  DEVICE static u32 spare_for(u32 k) { return k / 32 + 16; }

  // A bound that at least k items of the source meet, from the best key of each share. Neighbouring keys are
  // in different shares, so sorted input does no harm.
  DEVICE Bound<Rank> estimate_bound(const Source &source, const Order &order, u32 k) {
    constexpr int SHARES = Shape::ITEMS, PER_CHUNK = KeyChunk<Key>::COUNT;
    Bound<Rank> best[SHARES];
    UNROLL
    for (int i = 0; i < SHARES; ++i)
      best[i] = {~Rank(0), source.length};
    const auto keep_best = [&](auto settled, auto is_better) {
      source.for_each_batch([&](const KeyBatch<Key> &batch) {
        batch.for_each([&](int i, Key key, u32 first) {
          const Bound<Rank> item = {settled.rank(key), first + i % PER_CHUNK};
          Bound<Rank> &own = best[i % SHARES];
          own.position = is_better(item, own) ? item.position : own.position;
          own.rank = minimum(own.rank, item.rank);
        });
      });
    };
    // Of equal keys a share must keep the earliest, or the bound would admit most ties. That is the first
    // that it meets, unless the groups come from a list, which has no order.
    order.settled([&](auto settled) {
      if (source.listed)
        keep_best(settled,
                  [](Bound<Rank> item, Bound<Rank> own) { return own.admits(item.rank, item.position); });
      else
        keep_best(settled, [](Bound<Rank> item, Bound<Rank> own) { return item.rank < own.rank; });
    });
    if constexpr (LONG_SOURCES)
      source.prefetch_start(); // for the read that follows a sample
    const auto for_each = [&](auto visit) {
      UNROLL
      for (int i = 0; i < SHARES; ++i)
        if (best[i].position < source.length)
          visit(best[i].rank, best[i].position);
    };
    u32 filled = 0;
    for_each([&](Rank, u32) { ++filled; });
    if (block_sums(filled, s.warp_totals).total < k)
      return Bound<Rank>::none();
    return find_bound(for_each, source.length - 1, k, k + spare_for(k), ~Rank(0));
  }

  // Keeps the positions of the items that the bound admits, and returns their count. If they do not all fit,
  // it stops early, and returns some number above CAPACITY. Starts and ends with a barrier.
  DEVICE u32 collect(const Source &source, const Order &order, Bound<Rank> bound) {
    __syncthreads();
    if (threadIdx.x == 0)
      s.collected = 0;
    __syncthreads();
    source.for_each_loose([&](u32 position) {
      if (bound.admits(order.rank(source[position]), position))
        if (const u32 slot = atomicAdd(&s.collected, 1U); slot < CAPACITY)
          s.positions[slot] = position;
    });
    source.for_batches_while([&](const KeyBatch<Key> &batch) {
      u32 admitted = 0;
      order.settled([&](auto settled) {
        const auto mark = [&](auto admits) {
          batch.for_each([&](int i, Key key, u32 first) {
            if (admits(key, first + i % batch.PER_CHUNK))
              admitted |= 1U << i;
          });
        };
        if constexpr (LONG_SOURCES)
          bound.with_test(settled, batch.positions().least, batch.positions().most, mark);
        else
          mark([&](Key key, u32 position) { return bound.admits(settled.rank(key), position); });
      });
      u32 slot = admitted != 0 ? atomicAdd(&s.collected, u32(__popc(admitted))) : 0;
      NO_UNROLL
      for (; admitted != 0 && slot < CAPACITY; admitted &= admitted - 1)
        s.positions[slot++] = batch.position(__ffs(admitted) - 1);
      return admitted == 0;
    });
    __syncthreads();
    return s.collected;
  }

  // Collects at least k of the first items, and returns how many. It tries up to four bounds, until one
  // admits no more items than are `tolerated`: the given one, if that is `promising`; estimates from a sample
  // and from all keys; and one that is sure to admit at most `limit`. The given bound must admit at least k.
  DEVICE u32 select(const Source &source, const Order &order, u32 k, u32 limit, u32 tolerated,
                    Bound<Rank> &bound, bool promising) {
    enum { AS_GIVEN, SAMPLED, ESTIMATED };
    const bool has_enough_shares = 5 * k <= 3 * CAPACITY;
    NO_UNROLL
    for (int attempt = promising ? AS_GIVEN : SAMPLED;; ++attempt) {
      Source part = source;
      u32 wanted = k;
      attempt += attempt == SAMPLED && !(LONG_SOURCES && take_sample(part, wanted, tolerated));
      if ((LONG_SOURCES && attempt == SAMPLED) || (attempt == ESTIMATED && has_enough_shares))
        bound = estimate_bound(part, order, wanted);
      else if (attempt != AS_GIVEN)
        bound = find_bound([&](auto visit) { source.for_each(order, visit); }, source.length - 1, k, limit,
                           bound.rank);
      if (const u32 count = collect(source, order, bound); LONG_SOURCES && count < k)
        bound = Bound<Rank>::none();
      else if (count <= tolerated)
        return count;
    }
  }

  // Calls emit(place, rank, position) for each of the collected items.
  template <class Emit>
  DEVICE void sort(const Source &source, const Order &order, int count, Emit emit) {
    if constexpr (HAS_WORDS)
      if (count > COUNTED_UP_TO) {
        // The shift spreads the words of equal keys evenly over the sorter's bins.
        const int shift = __clz(source.length);
        Key keys[Shape::ITEMS] = {}; // without zeros, these two would hold registers throughout the kernel
        Word words[Shape::ITEMS] = {};
        Sorter::for_own(count, [&](int i, int slot) { keys[i] = source[s.positions[slot]]; });
        Sorter::for_own(count, [&](int i, int slot) {
          words[i] = Word(order.rank(keys[i])) << 32 | s.positions[slot] << shift;
        });
        __syncthreads();
        const Extent<Word> extent = sorter.prepare(words, count);
        return sorter.sort(
            words, count, extent, [] {},
            [&](int place, Word word) { emit(place, Rank(word >> 32), u32(word) >> shift); });
      }
    for (int own = thread_index(); own < count; own += THREADS)
      s.ranks[own] = order.rank(source[s.positions[own]]);
    __syncthreads();
    for (int own = thread_index(); own < count; own += THREADS) {
      const Bound<Rank> item = {s.ranks[own], s.positions[own]};
      int place = -1;
      for (int other = 0; other < count; ++other)
        place += item.admits(s.ranks[other], s.positions[other]);
      emit(place, item.rank, item.position);
    }
  }
};

} // namespace sortlab
