// Sorts the rows of a tile by a bitonic network on 32-bit words, whatever the key's width. A word packs the
// position under a prefix: the leading bits of the key's distance from the least key of the tile. Minimum and
// maximum of such words are single instructions. Keys that share a prefix are then put right by swapping
// neighbours, or in a longer run by counting. If a sample shows many such keys, or a run is too long, the
// same network sorts by all the bits, one prefix-sized digit at a time.
//
// Cost: with n padded to a tile of at most 2^k, about k (k + 1) / 2 steps of one or two instructions per key.
// Keys in tight clusters that lie far apart take a run of the network for every 32 - k of their bits.
#pragma once

#include "core/counting.cuh"
#include "core/digits.cuh"
#include "primitives/networks.cuh"
#include "primitives/row_tile.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {

// Shape::THREADS lanes share a row, and the tile has as many rows as THREADS allows.
template <class Shape, class Order, int THREADS_ = maximum(Shape::THREADS, 2 * WARP)>
struct PrefixSorter {
  using Rank = typename Order::Rank;
  static constexpr int ITEMS = Shape::ITEMS, THREADS = THREADS_;
  // Long runs of ties are rare in shorter rows, whose kernels would only lose registers to the counting.
  static constexpr bool COUNTS_LONG_RUNS = Shape::THREADS > WARP;
  static constexpr int REPAIR_ROUNDS = COUNTS_LONG_RUNS ? 3 : 6, MOST_COUNTED = 4 * WARP, SAMPLED_PAIRS = 8,
                       MANY_COLLISIONS = 3;
  static constexpr u32 EVEN_PAIRS = 0x55555555, ODD_PAIRS = ~EVEN_PAIRS;
  static constexpr int POSITION_BITS = log2_ceil(Shape::TILE), PREFIX_BITS = 32 - POSITION_BITS;
  static constexpr u32 POSITION_MASK = (1U << POSITION_BITS) - 1;

  RowTile<Shape, THREADS, typename Order::Key> tile;
  Extent<Rank> warp_ranges[THREADS / WARP];
  u32 spare[Shape::THREADS > WARP ? THREADS *ITEMS : 1];

  DEVICE int first_position() const { return tile.lane() * ITEMS; }

  // Bits of a prefix that do not fit fall off the top. Padding sorts last.
  template <class Prefix>
  DEVICE void pack(u32 (&words)[ITEMS], int data, Prefix prefix) const {
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      words[i] = u32(prefix(i)) * (POSITION_MASK + 1) + (first_position() + i);
    if (first_position() + ITEMS > data) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        words[i] |= i < data - first_position() ? 0 : ~POSITION_MASK;
    }
  }

  // Bit i says that this thread's word i shares its prefix with the word after it.
  DEVICE u32 find_ties(const u32 (&words)[ITEMS], int data) {
    const int pairs = data - first_position() - 1;
    u32 ties = 0;
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      const u32 next = i + 1 < ITEMS    ? words[(i + 1) % ITEMS]
                       : pairs >= ITEMS ? tile.order[(threadIdx.x + 1) * ITEMS]
                                        : 0;
      if (((words[i] ^ next) & ~POSITION_MASK) == 0)
        ties |= 1U << i;
    }
    return pairs <= 0 ? 0 : pairs >= ITEMS ? ties : ties & ((1U << pairs) - 1);
  }

  // Compares the whole keys of the given pairs, swaps those in the wrong order, and returns how many.
  DEVICE int swap_inversions(const Order &key_order, u32 pairs, Counter &count) {
    int swaps = 0;
    for (; pairs != 0; pairs &= pairs - 1) {
      const int slot = thread_index() * ITEMS + __ffs(pairs) - 1;
      u32 &low = tile.order[slot], &high = tile.order[slot + 1];
      if (count(key_order.rank(tile.key_named_by(tile.row(), high)) <
                key_order.rank(tile.key_named_by(tile.row(), low)))) {
        exchange(low, high);
        ++swaps;
      }
    }
    return swaps;
  }

  DEVICE Rank rank_at(const Order &key_order, int slot) {
    return key_order.rank(tile.key_named_by(slot / Shape::TILE, tile.order[slot]));
  }

  // By a warp: each of up to EACH * WARP keys counts those of its run that go before it.
  template <int EACH>
  DEVICE void count_within(const Order &key_order, int first, int length, Counter &count) {
    u32 words[EACH];
    Rank ranks[EACH];
    int places[EACH] = {};
    UNROLL
    for (int i = 0; i < EACH; ++i) {
      const int slot = first + minimum(i * WARP + lane_index(), length - 1);
      words[i] = tile.order[slot];
      ranks[i] = rank_at(key_order, slot);
    }
    UNROLL
    for (int j = 0; j < EACH && j * WARP < length; ++j) {
      NO_UNROLL
      for (int flip = 0, flips = minimum(1 << bit_length(u32(length - 1)), WARP); flip < flips; ++flip) {
        const Rank other = shuffle_xor(ranks[j], flip);
        const int from = j * WARP + (lane_index() ^ flip);
        UNROLL
        for (int i = 0; i < EACH; ++i)
          if (const int own = i * WARP + lane_index(); from < length && own < length)
            places[i] += count(from < own ? other <= ranks[i] : other < ranks[i]);
      }
    }
    __syncwarp();
    UNROLL
    for (int i = 0; i < EACH; ++i)
      if (i * WARP + lane_index() < length)
        tile.order[first + places[i]] = words[i];
  }

  // By a warp, for the run of ties that starts at this slot. Returns whether it is sorted.
  DEVICE bool sort_run(const Order &key_order, int first, Counter &count) {
    int length = 1;
    bool is_sorted = true;
    NO_UNROLL
    for (int tied = WARP; tied == WARP; length += tied) {
      const int slot = minimum(first + length - 1 + lane_index(), THREADS * ITEMS - 1);
      const u32 ends = __ballot_sync(ALL_LANES, (spare[slot / ITEMS] >> slot % ITEMS & 1) == 0);
      tied = ends ? __ffs(ends) - 1 : WARP;
      is_sorted &= lane_index() >= tied || !count(rank_at(key_order, slot + 1) < rank_at(key_order, slot));
    }
    if (__all_sync(ALL_LANES, is_sorted))
      return true;
    if (length <= WARP)
      count_within<1>(key_order, first, length, count);
    else if (length <= MOST_COUNTED)
      count_within<MOST_COUNTED / WARP>(key_order, first, length, count);
    return length <= MOST_COUNTED;
  }

  // Among a thread's slots, the starts of the runs that the rounds of swaps may not have sorted.
  DEVICE u32 long_runs_of(int thread) const {
    const u64 onward = u64(spare[thread + 1]) << ITEMS | spare[thread];
    u32 starts = spare[thread] & ~(spare[thread] << 1 | (thread > 0 ? spare[thread - 1] >> (ITEMS - 1) : 0));
    UNROLL
    for (int i = 1; i < 2 * REPAIR_ROUNDS; ++i)
      starts &= u32(onward >> i);
    return starts;
  }

  // The warps take those runs in turn, since they tend to lie together.
  DEVICE bool sort_long_runs(const Order &key_order, u32 ties, Counter &count) {
    spare[threadIdx.x] = ties;
    if (threadIdx.x == 0)
      spare[THREADS] = 0;
    __syncthreads();
    bool is_sorted = true;
    NO_UNROLL
    for (int thread = lane_index(), turn = 0; thread < THREADS; thread += WARP) {
      NO_UNROLL
      for (u32 starts = long_runs_of(thread), lanes;
           is_sorted && (lanes = __ballot_sync(ALL_LANES, starts != 0)) != 0;) {
        const int first = __shfl_sync(ALL_LANES, thread * ITEMS + __ffs(starts) - 1, __ffs(lanes) - 1);
        starts &= starts - (lane_index() == __ffs(lanes) - 1);
        if (turn++ % (THREADS / WARP) == warp_index())
          is_sorted = sort_run(key_order, first, count);
      }
    }
    return !__syncthreads_or(!is_sorted);
  }

  // Whether a run that is too long for counting needed a swap in this warp.
  DEVICE static bool has_hopeless_run(u32 ties, int swaps) {
    const u32 all_tied = __ballot_sync(ALL_LANES, __popc(ties) == ITEMS);
    u32 starts = __ballot_sync(ALL_LANES, swaps > 0);
    UNROLL
    for (int lane = 0; lane < ceil_div(MOST_COUNTED, ITEMS); ++lane)
      starts &= all_tied >> lane;
    return starts != 0;
  }

  // Odd-even transposition within each run of ties. Returns whether the tile is sorted.
  DEVICE bool repair(const Order &key_order, u32 ties, Counter &count) {
    if (!__syncthreads_or(ties != 0))
      return true;
    NO_UNROLL
    for (int round = 0; round < REPAIR_ROUNDS; ++round) {
      int swaps = swap_inversions(key_order, ties & EVEN_PAIRS, count);
      __syncthreads();
      swaps += swap_inversions(key_order, ties & ODD_PAIRS, count);
      if (!__syncthreads_or(swaps > 0))
        return true;
      if (!COUNTS_LONG_RUNS && __syncthreads_or(swaps > ITEMS / 2 + 2))
        break; // so many swaps mean long runs of ties, which a few rounds cannot sort
      if (COUNTS_LONG_RUNS && round == 0 && __syncthreads_or(has_hopeless_run(ties, swaps)))
        return false;
    }
    if constexpr (COUNTS_LONG_RUNS)
      return sort_long_runs(key_order, ties, count);
    return false;
  }

  // Whether some neighbours in the input are in the wrong order, and differ only in the dropped bits.
  DEVICE bool prefixes_collide(const Rank (&distances)[ITEMS], int dropped, int data, Counter &count) const {
    bool seen = false;
    UNROLL
    for (int i = 1; i <= minimum(SAMPLED_PAIRS, ITEMS - 1); ++i)
      seen |= (distances[i - 1] ^ distances[i]) < Rank(1) << dropped &&
              count(distances[i] < distances[i - 1], first_position() + i >= data);
    return __syncthreads_count(seen) >= MANY_COLLISIONS;
  }

  // After a later digit, the words hold positions in the previous order. This turns them into input
  // positions.
  DEVICE void trace_back(u32 (&words)[ITEMS]) {
    UNROLL
    for (u32 &word : words)
      word = tile.order[tile.row() * Shape::TILE + (word & POSITION_MASK)];
    __syncthreads();
  }

  // Fills in tile.order from tile.keys, and ends with a barrier. `data` is the length of this thread's row.
  DEVICE void sort(const Order &key_order, int data, Counter &count) {
    const bool takes_part = data > 0 || Shape::THREADS > WARP; // a wide row's network has barriers
    const u32 lanes = __ballot_sync(ALL_LANES, takes_part);
    u32 *own_spare =
        spare + (Shape::THREADS > WARP && THREADS > Shape::THREADS ? tile.row() * Shape::TILE : 0);

    // Take each key's distance from the least key of the tile.
    Rank ranks[ITEMS];
    key_order.settled([&](auto order) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        ranks[i] = order.rank(tile.own_key(i));
    });
    Extent<Rank> range = {ranks[0], ranks[0]};
    UNROLL
    for (const Rank rank : ranks)
      range = {minimum(range.least, rank), maximum(range.most, rank)};
    range = block_extent(range, warp_ranges);
    UNROLL
    for (Rank &rank : ranks)
      rank -= range.least;

    // Pack the distance's leading bits with the position, or its lowest digit if prefixes would collide.
    const int bits = bit_length(Rank(range.most - range.least)), dropped = maximum(bits - PREFIX_BITS, 0);
    const bool by_digits =
        dropped == 0 || (Shape::THREADS > 1 && prefixes_collide(ranks, dropped, data, count));
    u32 words[ITEMS];
    pack(words, data, [&](int i) { return ranks[i] >> (by_digits ? 0 : dropped); });

    // Sort by the prefix and repair the ties. If that fails or was not tried, sort by one digit after
    // another, least significant first. `sorted_bits` is 0 in the round that sorts by the prefix.
    NO_UNROLL
    for (int round = 0, sorted_bits = by_digits ? PREFIX_BITS : 0;; ++round, sorted_bits += PREFIX_BITS) {
      if (takes_part)
        bitonic_network<Shape::THREADS>(words, lanes, own_spare, [&](u32 a, u32 b) {
          return count(a < b, int(maximum(a & POSITION_MASK, b & POSITION_MASK)) >= data);
        });
      if (round > 0)
        trace_back(words);
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        tile.own_order(i) = words[i];
      __syncthreads();
      if (sorted_bits == 0 ? repair(key_order, find_ties(words, data), count) : sorted_bits >= bits)
        return;
      key_order.settled([&](auto order) {
        pack(words, data, [&](int i) {
          return (order.rank(tile.key_named_by(tile.row(), tile.own_order(i))) - range.least) >> sorted_bits;
        });
      });
    }
  }
};

} // namespace sortlab
