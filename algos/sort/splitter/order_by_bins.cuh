// Orders staged keys by interpolation. The line from the least key to the greatest gives each key a bin, with
// less than one key in a bin on average, and a fraction within it. A counting sort groups the keys by bin,
// and each then counts the members of its bin that have a smaller fraction, or the same and an earlier slot.
//
// Cost: about 10 accesses to shared memory a key. It gives up, early, if any bin is crowded.
#pragma once

#include "primitives/bin_sorter.cuh"

namespace sortlab {

template <class Stage, class Order>
struct OrderByBins {
  using Rank = typename Order::Rank;
  static constexpr int THREADS = Stage::THREADS, ITEMS = Stage::ITEMS, WARPS = THREADS / WARP;
  // An odd number of chunks, which a warp reads without bank conflicts.
  static constexpr int CHUNKS_EACH = (ITEMS / 4 - 1) | 1, BINS_EACH = 4 * CHUNKS_EACH;
  static constexpr int FRACTION_BITS = 16, CROWD = 32, GROUP = ITEMS % 3 == 0 ? 3 : 2;
  // A bin's cell holds its start, its size, and how many of its keys have arrived.
  static constexpr u32 A_MEMBER = 1 << 16, AN_ARRIVAL = 1 << 24;

  enum Kind { ALL_EQUAL, SORTED, NEARLY_SORTED, CROWDED };
  struct Outcome {
    Kind kind;
    Extent<Rank> extent;
    u32 occupied_bins;
  };

  Extent<Rank> extents[WARPS];
  Rank rooms[WARPS];
  u32 warp_totals[WARPS], waste[WARP];

  // Calls visit(i) for a thread's items, a few at a time with no branch between them.
  template <class Visit>
  DEVICE static void for_own(int count, Visit visit) {
    UNROLL
    for (int first = 0; first < ITEMS && first * THREADS < count; first += GROUP) {
      UNROLL
      for (int i = first; i < first + GROUP; ++i)
        visit(i);
    }
  }
  DEVICE static int slot_of(int i) { return i * THREADS + thread_index(); }
  DEVICE static bool is_real(int i, int count) { return i * THREADS < count - thread_index(); }
  DEVICE static Chunk *own_cells(Stage &stage) {
    return reinterpret_cast<Chunk *>(stage.spare) + threadIdx.x * CHUNKS_EACH;
  }

  // Nearly half of all float bit patterns are tiny numbers that real data lacks. That leaves an empty range
  // of ranks on each side of zero, which would waste most of the bins, so the ranks are moved toward zero.
  DEVICE Extent<Rank> close_gaps(Rank (&ranks)[ITEMS], int count, Extent<Rank> extent, Rank zero) {
    Rank room = ~Rank(0); // for zero itself, the room wraps around to the greatest number
    for_own(count,
            [&](int i) { room = minimum(room, maximum(ranks[i], zero) - minimum(ranks[i], zero) - 1); });
    room = block_least(room, rooms);
    const auto closed = [&](Rank rank) {
      return rank > zero ? rank - room : rank < zero ? rank + room : rank;
    };
    for_own(count, [&](int i) { ranks[i] = closed(ranks[i]); });
    return {closed(extent.least), closed(extent.most)};
  }

  // Turns the bins' counts into cells. Returns whether a bin is crowded.
  DEVICE bool scan_bins(Stage &stage, bool has_bins, u32 &occupied) {
    constexpr u32 AN_OCCUPIED_BIN = 1 << 16;
    Chunk own[CHUNKS_EACH];
    u32 sum = 0, any_bits = 0, nonempty = 0;
    UNROLL
    for (int bin = 0; bin < BINS_EACH; ++bin) {
      if (bin % 4 == 0)
        own[bin / 4] = has_bins ? own_cells(stage)[bin / 4] : Chunk{};
      u32 &cell = own[bin / 4].words[bin % 4];
      const u32 size = cell;
      cell = size * A_MEMBER + sum;
      any_bits |= size;
      nonempty += minimum(size, 1);
      sum += size;
    }
    const Sums<u32> sums = wide_block_sums(nonempty * AN_OCCUPIED_BIN + sum, warp_totals);
    occupied = sums.total / AN_OCCUPIED_BIN;
    UNROLL
    for (int bin = 0; bin < BINS_EACH; ++bin) {
      own[bin / 4].words[bin % 4] += sums.before % AN_OCCUPIED_BIN;
      if (has_bins && bin % 4 == 3)
        own_cells(stage)[bin / 4] = own[bin / 4];
    }
    return __syncthreads_or(any_bits >= CROWD);
  }

  // `points` holds each key's bin above its fraction. Returns whether two keys have the same point.
  DEVICE bool place_keys(Stage &stage, u32 (&points)[ITEMS], int count) {
    // Take a seat in the bin. The fraction waits in `order`, since registers are short.
    u32(&cells)[ITEMS] = points;
    for_own(count, [&](int i) {
      stage.order[slot_of(i)] = u16(points[i]);
      const bool real = is_real(i, count);
      cells[i] = atomicAdd(real ? &stage.spare[points[i] >> FRACTION_BITS] : &waste[lane_index()],
                           real ? AN_ARRIVAL : 0);
    });
    const auto start = [&](int i) { return cells[i] % A_MEMBER; };
    const auto size = [&](int i) { return cells[i] % AN_ARRIVAL / A_MEMBER; };
    const auto seat = [&](int i) { return start(i) + cells[i] / AN_ARRIVAL; };
    __syncthreads();

    // The keys that share a bin leave their fraction and slot in their seats, over the cells. These words
    // have 31 bits, so their differences have a sign.
    constexpr u32 A_FRACTION = 1 << 15;
    static_assert(Stage::CAPACITY <= A_FRACTION / 2);
    for_own(count, [&](int i) {
      const u32 word = stage.order[slot_of(i)] * A_FRACTION + slot_of(i);
      if (size(i) > 1)
        stage.spare[seat(i)] = word;
    });
    __syncthreads();

    // Count the smaller words of the bin. Few bins hold more than three.
    constexpr u32 USUAL_MOST = 3;
    u32 nearest_below = 0;
    for_own(count, [&](int i) {
      const u32 *members = stage.spare + start(i), own = size(i) > 1 ? stage.spare[seat(i)] : 0;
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
        stage.order[place] = u16(slot_of(i));
    });
    return __syncthreads_or(nearest_below > -(A_FRACTION / 2));
  }

  // Fills in `order` unless the keys are all equal or crowded. NEARLY_SORTED means that keys with the same
  // point are in the order of their slots, though they may differ. Ends with a barrier.
  DEVICE Outcome sort(Stage &stage, const Order &order, int count) {
    // Clear the bins, and find the least and the greatest key.
    const int bins = minimum(round_up(2 * count, BINS_EACH), THREADS * BINS_EACH);
    const bool has_bins = thread_index() * BINS_EACH < bins;
    UNROLL
    for (int chunk = 0; chunk < CHUNKS_EACH; ++chunk)
      if (has_bins)
        own_cells(stage)[chunk] = {};
    if (threadIdx.x < WARP)
      waste[threadIdx.x] = 0;
    Rank ranks[ITEMS];
    Extent<Rank> own = {~Rank(0), 0};
    order.settled([&](auto settled) {
      for_own(count, [&](int i) {
        ranks[i] = settled.rank(stage.keys[minimum(slot_of(i), count - 1)]);
        own = {minimum(own.least, ranks[i]), maximum(own.most, ranks[i])};
      });
    });
    Outcome outcome = {ALL_EQUAL, block_extent(own, extents), 1};
    Extent<Rank> extent = outcome.extent;
    if (extent.least == extent.most)
      return outcome;
    if (const Rank zero = order.rank(0); order.has_floats() && extent.least <= zero && zero <= extent.most)
      extent = close_gaps(ranks, count, extent, zero);

    // Interpolate, and count the bins. The scale leaves a bin to spare for its rounding.
    const Distance<Rank> distance(extent);
    const u32 scale = u32(float((bins - 1) << FRACTION_BITS) * 0x1p32F / float(distance(extent.most)));
    const int distinct_bits = 8 * int(sizeof(Rank)) - distance.spare_bits;
    const bool points_are_exact = distinct_bits < 32 && scale >> distinct_bits != 0;
    u32 points[ITEMS];
    for_own(count, [&](int i) {
      points[i] = times_fraction(distance(ranks[i]), scale);
      const bool real = is_real(i, count);
      atomicAdd(real ? &stage.spare[points[i] >> FRACTION_BITS] : &waste[lane_index()], u32(real));
    });
    __syncthreads();

    if (scan_bins(stage, has_bins, outcome.occupied_bins))
      outcome.kind = CROWDED;
    else
      outcome.kind = place_keys(stage, points, count) && !points_are_exact ? NEARLY_SORTED : SORTED;
    return outcome;
  }
};

} // namespace sortlab
