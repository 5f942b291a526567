// Orders a tile's keys by interpolation. The line from the least key to the greatest gives each key a bin,
// with less than one key in a bin on average, and a fraction within it. A counting sort groups the keys by
// bin, and each then counts the members of its bin that have a smaller fraction, or the same and an earlier
// slot. If 32-bit keys crowd into a few bins, the line is redrawn so that each bin gets a share of the bins
// for its size. Wider keys, for which a radix sort is no cheap way out, put up with fuller bins
// (full_bins.cuh).
//
// Cost: about 10 accesses to shared memory a key, and 3 more for each of up to two redrawings. It gives up if
// the bins stay crowded, or if many keys are equal.
#pragma once

#include "block/full_bins.cuh"
#include "primitives/bin_sorter.cuh"

namespace sortlab {

template <class Tile, class Order>
struct OrderByBins : Striped<Tile::THREADS, Tile::ITEMS, Tile::ITEMS % 3 == 0 ? 3 : 2> {
  using OrderByBins::Striped::for_own, OrderByBins::Striped::is_real, OrderByBins::Striped::slot_of;
  using Rank = typename Order::Rank;
  static constexpr int THREADS = Tile::THREADS, ITEMS = Tile::ITEMS, WARPS = THREADS / WARP;
  // An odd number of chunks, which a warp reads without bank conflicts.
  static constexpr int CHUNKS_EACH = (ITEMS / 4 - 1) | 1, BINS_EACH = 4 * CHUNKS_EACH;
  static constexpr int FRACTION_BITS = 18;
  static_assert(ITEMS >= 6 && (ITEMS % 2 == 0 || ITEMS % 3 == 0));
  // A bin of BUSY keys calls for redrawing. After the last of those, one below CROWD is put up with.
  static constexpr int REDRAWINGS = 2, DROPPED_BITS = FRACTION_BITS - 16;
  static constexpr u32 BUSY = 16, CROWD = 64;
  // For wide keys, the size of the mean key's bin decides too. No bin may hold TOO_FULL.
  static constexpr bool IS_WIDE = sizeof(Rank) == 8;
  static constexpr u32 SPARSE_UP_TO = 2, FULL_UP_TO = 40, TOO_FULL = 256;
  static constexpr int MANY_TIES = 12;
  using Full = FullBins<Tile, Order>;
  // A bin's cell holds its start, its size, and how many of its keys have arrived.
  static constexpr u32 A_MEMBER = 1 << 16, AN_ARRIVAL = 1 << 24;

  enum Kind { ALL_EQUAL, SORTED, NEARLY_SORTED, TIED, CROWDED };
  struct Outcome {
    Kind kind;
    Extent<Rank> extent;
    u32 occupied_bins;
  };

  Extent<Rank> extents[WARPS];
  Rank rooms[WARPS];
  Extent<u32> low_extents[WARPS]; // of the lower halves of wide keys
  u32 squares;                    // of the bins' sizes
  std::conditional_t<IS_WIDE, Full, u32> full;
  u32 warp_totals[WARPS];
  u32 waste[WARP]; // dummy cells for padding, since an `if` around an atomic would become a branch

  DEVICE static Extent<u32> warp_extent(Extent<u32> own) {
    return {~warp_most(~own.least), warp_most(own.most)};
  }

  DEVICE static Chunk *own_cells(Tile &tile) {
    return reinterpret_cast<Chunk *>(tile.spare) + threadIdx.x * CHUNKS_EACH;
  }

  // Nearly half of all float bit patterns are tiny numbers that real data lacks. That leaves an empty range
  // of ranks on each side of zero, which would waste most of the bins, so the ranks are moved toward zero.
  DEVICE Extent<Rank> close_gaps(Rank (&ranks)[ITEMS], int count, Extent<Rank> extent, Rank zero) {
    Rank room = ~Rank(0); // for zero itself, the room wraps around to the greatest number
    for_own(count,
            [&](int i, int) { room = minimum(room, maximum(ranks[i], zero) - minimum(ranks[i], zero) - 1); });
    room = block_least(room, rooms);
    const auto closed = [&](Rank rank) {
      return rank > zero ? rank - room : rank < zero ? rank + room : rank;
    };
    for_own(count, [&](int i, int) { ranks[i] = closed(ranks[i]); });
    return {closed(extent.least), closed(extent.most)};
  }

  // Wide keys are often two 32-bit fields, of which the low one uses little of its range. That leaves a gap
  // after each value of the high field, which this closes.
  DEVICE Extent<Rank> close_field_gaps(Rank (&ranks)[ITEMS], int count, Extent<Rank> extent) {
    const Extent<u32> low = warp_extent(low_extents[lane_index() % WARPS]);
    if (low.most - low.least >= 1U << 31)
      return extent;
    const auto closed = [&](u64 rank) {
      return Rank(u64(u32(rank >> 32)) * (low.most - low.least + 1) + (u32(rank) - low.least));
    };
    for_own(count, [&](int i, int) { ranks[i] = closed(ranks[i]); });
    return {closed(extent.least), closed(extent.most)};
  }

  DEVICE static void clear_bins(Tile &tile, bool has_bins) {
    UNROLL
    for (int chunk = 0; chunk < CHUNKS_EACH; ++chunk)
      if (has_bins)
        own_cells(tile)[chunk] = {};
  }

  // How many threads hold a pair of items for which tie(i, j) is true.
  template <class Tie>
  DEVICE static int threads_with_pair(int count, Tie tie) {
    bool has_pair = false;
    for_own(count, [&](int i, int) { has_pair |= i > 0 && is_real(i, count) && tie(i, maximum(i - 1, 0)); });
    return __syncthreads_count(has_pair);
  }

  // Moves each point to where its bin's share of the keys says it belongs. Ends with a barrier.
  DEVICE static void redraw(Tile &tile, u32 (&points)[ITEMS], int count, int bins) {
    const u32 bins_a_key = u32(float(bins - 1) * float(1 << FRACTION_BITS) / float(count));
    for_own(count, [&](int i, int) {
      const u32 cell = tile.spare[points[i] >> FRACTION_BITS];
      points[i] = cell % A_MEMBER * bins_a_key +
                  times_fraction(cell / A_MEMBER * bins_a_key, points[i] << (32 - FRACTION_BITS));
    });
    __syncthreads();
  }

  // Turns the bins' counts into cells. Returns whether a bin holds `limit` keys, which is a power of two.
  DEVICE bool scan_bins(Tile &tile, bool has_bins, u32 limit, u32 &occupied) {
    constexpr u32 AN_OCCUPIED_BIN = 1 << 16;
    Chunk own[CHUNKS_EACH];
    u32 sum = 0, any_bits = 0, nonempty = 0, own_squares = 0;
    UNROLL
    for (int bin = 0; bin < BINS_EACH; ++bin) {
      if (bin % 4 == 0)
        own[bin / 4] = has_bins ? own_cells(tile)[bin / 4] : Chunk{};
      u32 &cell = own[bin / 4].words[bin % 4];
      const u32 size = cell;
      cell = size * A_MEMBER + sum;
      any_bits |= size;
      nonempty += minimum(size, 1);
      sum += size;
      own_squares += size * size;
    }
    if (IS_WIDE)
      if (own_squares = warp_sum(any_bits < TOO_FULL ? own_squares : FULL_UP_TO * Tile::CAPACITY + 1);
          lane_index() == 0)
        atomicAdd(&squares, own_squares);
    const Sums<u32> sums = block_sums(nonempty * AN_OCCUPIED_BIN + sum, warp_totals);
    occupied = sums.total / AN_OCCUPIED_BIN;
    UNROLL
    for (int bin = 0; bin < BINS_EACH; ++bin) {
      own[bin / 4].words[bin % 4] += sums.before % AN_OCCUPIED_BIN;
      if (has_bins && bin % 4 == 3)
        own_cells(tile)[bin / 4] = own[bin / 4];
    }
    return __syncthreads_or(any_bits >= limit);
  }

  // `points` holds each key's bin above its fraction. Returns whether two keys have the same point.
  DEVICE bool place_keys(Tile &tile, u32 (&points)[ITEMS], int count) {
    // Take a seat in the bin. The fraction waits in `order`, since registers are short.
    u32(&cells)[ITEMS] = points;
    for_own(count, [&](int i, int) {
      tile.order[slot_of(i)] = u16(points[i] >> DROPPED_BITS);
      cells[i] = atomicAdd(is_real(i, count) ? &tile.spare[points[i] >> FRACTION_BITS] : &waste[lane_index()],
                           AN_ARRIVAL);
    });
    const auto start = [&](int i) { return cells[i] % A_MEMBER; };
    const auto size = [&](int i) { return cells[i] % AN_ARRIVAL / A_MEMBER; };
    const auto seat = [&](int i) { return start(i) + cells[i] / AN_ARRIVAL; };
    __syncthreads();

    // The keys that share a bin leave their fraction and slot in their seats, over the cells. These words
    // have 31 bits, so their differences have a sign.
    constexpr u32 A_FRACTION = 1 << 15;
    static_assert(Tile::CAPACITY <= A_FRACTION / 2);
    for_own(count, [&](int i, int) {
      const u32 word = tile.order[slot_of(i)] * A_FRACTION + slot_of(i);
      if (size(i) > 1)
        tile.spare[seat(i)] = word;
    });
    __syncthreads();

    // Count the smaller words of the bin. Few bins hold more than three.
    constexpr u32 USUAL_MOST = 3;
    u32 nearest_below = 0;
    for_own(count, [&](int i, int) {
      const u32 *members = tile.spare + start(i), own = size(i) > 1 ? tile.spare[seat(i)] : 0;
      u32 place = start(i);
      const auto meet = [&](u32 other) {
        place += (other - own) >> 31;
        nearest_below = maximum(nearest_below, other - own);
      };
      UNROLL
      for (u32 k = 0; k < USUAL_MOST; ++k)
        meet(size(i) > maximum(k, 1) ? members[k] : own);
      NO_UNROLL
      for (u32 k = USUAL_MOST; k < size(i); ++k)
        meet(members[k]);
      if (size(i) > 0)
        tile.order[place] = u16(slot_of(i));
    });
    return __syncthreads_or(nearest_below > -(A_FRACTION / 2));
  }

  // The same for full bins. The words and reaches take their seats, and FullBins goes on from there.
  DEVICE void place_keys_of_full_bins(Tile &tile, const Order &order, u32 (&points)[ITEMS], int count) {
    constexpr u32 A_SEAT = 1 << 16;
    this->for_real_lean(count, [&](int i, int) {
      const u32 cell = atomicAdd(&tile.spare[points[i] >> FRACTION_BITS], AN_ARRIVAL);
      const u32 earlier = cell / AN_ARRIVAL, seat = cell % A_MEMBER + earlier;
      tile.order[seat] = u16((cell % AN_ARRIVAL / A_MEMBER - earlier) * Full::AHEAD + earlier);
      points[i] = seat * A_SEAT + u16(points[i] >> DROPPED_BITS);
    });
    __syncthreads();
    this->for_real_lean(count, [&](int i, int slot) {
      tile.spare[points[i] / A_SEAT] = points[i] % A_SEAT * Full::A_FRACTION + slot;
    });
    full.place_keys(tile, order, count);
  }

  // Fills in `order` if the outcome is one of the two sorted ones. NEARLY_SORTED means that keys with the
  // same point are in the order of their slots, though they may differ. Ends with a barrier.
  DEVICE Outcome sort(Tile &tile, const Order &order, int count) {
    // Clear the bins, and find the least and the greatest key.
    const int bins = minimum(round_up(2 * count, BINS_EACH), THREADS * BINS_EACH);
    const bool has_bins = thread_index() * BINS_EACH < bins;
    clear_bins(tile, has_bins);
    if (threadIdx.x < WARP)
      waste[threadIdx.x] = 0;
    if (threadIdx.x == 0)
      squares = 0;
    Rank ranks[ITEMS] = {}; // in a loop, registers that may stay unset would be kept, and spill
    Extent<Rank> own = {~Rank(0), 0};
    order.settled([&](auto settled) {
      for_own(count, [&](int i, int slot) {
        ranks[i] = settled.rank(tile.keys[slot]);
        own = {minimum(own.least, ranks[i]), maximum(own.most, ranks[i])};
      });
    });
    if (IS_WIDE && !order.has_floats()) {
      Extent<u32> low = {~0U, 0};
      for_own(count, [&](int i, int) {
        low = {minimum(low.least, u32(ranks[i])), maximum(low.most, u32(ranks[i]))};
      });
      if (low = warp_extent(low); lane_index() == 0)
        low_extents[warp_index()] = low;
    }
    Outcome outcome = {ALL_EQUAL, block_extent(own, extents), 1};
    Extent<Rank> extent = outcome.extent;
    if (extent.least == extent.most)
      return outcome;
    if (const Rank zero = order.rank(0); order.has_floats() && extent.least <= zero && zero <= extent.most)
      extent = close_gaps(ranks, count, extent, zero);
    else if (IS_WIDE && !order.has_floats() && bit_length(Rank(extent.least ^ extent.most)) > 32)
      extent = close_field_gaps(ranks, count, extent);

    // Interpolate. The scale is halved so that it fits 32 bits, and the product doubled. The last bin is left
    // for what rounding adds.
    const Distance<Rank> distance(extent);
    const u32 scale = u32(float((bins - 1) << (FRACTION_BITS - 1)) * 0x1p32F / float(distance(extent.most)));
    const int distinct_bits = 8 * int(sizeof(Rank)) - distance.spare_bits;
    u32 points[ITEMS] = {};
    for_own(count, [&](int i, int) { points[i] = 2 * times_fraction(distance(ranks[i]), scale); });

    // Count the bins, and redraw the line while they are busy.
    int redrawn = 0;
    NO_UNROLL
    for (;; ++redrawn) {
      for_own(count, [&](int i, int) {
        atomicAdd(is_real(i, count) ? &tile.spare[points[i] >> FRACTION_BITS] : &waste[lane_index()], 1U);
      });
      __syncthreads();
      const bool is_busy =
          scan_bins(tile, has_bins, redrawn < REDRAWINGS ? BUSY : CROWD, outcome.occupied_bins);
      if (!is_busy && (!IS_WIDE || squares <= SPARSE_UP_TO * count))
        break;
      if constexpr (IS_WIDE)
        if (squares <= FULL_UP_TO * count) {
          place_keys_of_full_bins(tile, order, points, count);
          return {SORTED};
        }
      const auto same_point = [&](int i, int j) { return points[i] == points[j]; };
      outcome.kind = redrawn == 0 && threads_with_pair(count, same_point) >= MANY_TIES ? TIED : CROWDED;
      // TIED also promises that the leading 16 bits are likely to tell different keys apart.
      const auto *own_keys = tile.keys + threadIdx.x * opaque_one(); // or the slots are kept, and spill
      const auto are_close = [&](int i, int j) {
        return (points[i] ^ points[j]) >> (FRACTION_BITS - 3) == 0 &&
               own_keys[i * THREADS] != own_keys[j * THREADS];
      };
      if (IS_WIDE && outcome.kind == TIED && threads_with_pair(count, are_close) > 1)
        outcome.kind = CROWDED;
      if (IS_WIDE || outcome.kind == TIED || redrawn == REDRAWINGS)
        return outcome;
      redraw(tile, points, count, bins);
      clear_bins(tile, has_bins);
      __syncthreads();
    }

    // Different keys have different points if the line is steep enough. A redrawn line is flat across empty
    // bins, so it can give the same point to keys that are any distance apart.
    const int needed_bits = distinct_bits + DROPPED_BITS;
    const bool points_are_exact = redrawn == 0 && needed_bits < 32 && scale >> needed_bits != 0;
    outcome.kind = place_keys(tile, points, count) && !points_are_exact ? NEARLY_SORTED : SORTED;
    return outcome;
  }
};

} // namespace sortlab
