// The two scatters of radix_msd.
#pragma once

#include "sort/msd/msd_job.cuh"

namespace sortlab::msd {
namespace {

constexpr int WIDE_ITEMS_OF_64_BITS = 14;

// The shared memory of a scatter's block. A tile is as large as registers and shared memory allow.
template <class Packing, int THREADS_>
struct Scatterer {
  using Word = typename Packing::Word;
  static constexpr int THREADS = THREADS_;
  static constexpr int ITEMS = sizeof(Word) == 4   ? (THREADS == WIDE ? 24 : 20)
                               : sizeof(Word) == 8 ? (THREADS == WIDE ? WIDE_ITEMS_OF_64_BITS : 12)
                                                   : 8;
  static constexpr int TILE = THREADS * ITEMS;
  using Own = Striped<THREADS, ITEMS>;
  static constexpr int DIGITS =
      sizeof(Word) == 4 && THREADS == WIDE ? MOST_GROUPS : RADIX; // for large buckets
  static constexpr bool IS_SHORT_OF_REGISTERS = sizeof(Word) == 16 || (sizeof(Word) == 4 && THREADS == WIDE);

  Word words[TILE];
  u32 counts[DIGITS], starts[DIGITS], shifts[DIGITS], warp_totals[THREADS / WARP];
  u32 tiles_before_group[DIGITS + 1], group_starts[DIGITS + 1], cell_starts[CELLS + 1];
  u32 next_index;

  // Groups one tile by digit, and reserves a run for each digit at its cursor. It finds `counts` zeroed, and
  // leaves them so.
  template <bool FULL, class DigitOf>
  DEVICE void group(const Word (&own)[ITEMS], int count, DigitOf digit_of, u32 *cursors, int stride) {
    // Count the digits with atomics, whose old values also number the items of each digit.
    u32 tickets[ITEMS]; // an item's number within its digit, times DIGITS, plus the digit
    const auto take_tickets = [&](auto arrive) {
      Own::template for_real<FULL>(count, [&](int i, int) {
        const u32 digit = digit_of(own[i]);
        tickets[i] = arrive(digit) * DIGITS + digit;
      });
    };
    const auto alone = [&](u32 digit) { return atomicAdd(&counts[digit], 1U); };
    // In nearly sorted input, a warp's atomics would all hit one counter, so one lane adds for all.
    const auto together = [&](u32 digit) {
      if (!is_same_in_warp(digit))
        return alone(digit);
      return __shfl_sync(ALL_LANES, lane_index() == 0 ? atomicAdd(&counts[digit], u32(WARP)) : 0, 0) +
             lane_index();
    };
    if (FULL && is_same_in_warp(digit_of(own[0])))
      take_tickets(together);
    else
      take_tickets(alone);
    __syncthreads();

    // One thread for each digit reserves its run in global memory, and scans the counts.
    const bool has_digit = threadIdx.x < DIGITS;
    const u32 size = has_digit ? counts[threadIdx.x] : 0;
    const u32 reserved = size > 0 ? atomicAdd(cursors + threadIdx.x * stride, size) : 0;
    const u32 start = block_sums(size, warp_totals).before;
    if (has_digit) {
      counts[threadIdx.x] = 0;
      starts[threadIdx.x] = start;
    }
    __syncthreads();

    // Move the items to their places in the tile.
    Own::template for_real<FULL>(
        count, [&](int i, int) { tickets[i] = starts[tickets[i] % DIGITS] + tickets[i] / DIGITS; });
    Own::template for_real<FULL>(count, [&](int i, int) { words[tickets[i]] = own[i]; });
    if (has_digit)
      shifts[threadIdx.x] = reserved - start;
  }

  // Writes the grouped tile to the reserved runs.
  template <bool FULL, class DigitOf, class Put>
  DEVICE void write(int count, DigitOf digit_of, Put put) {
    Own::template for_real<FULL>(
        count, [&](int, int slot) { put(shifts[digit_of(words[slot])] + slot, words[slot]); });
  }
};

// The first pass moves the input into its groups, and the second each group into its buckets. The blocks are
// persistent: they load the next tile while they write one, read the map only once, and are few enough to
// cost little when the fallback has taken over.
template <class Packing, int THREADS, bool FIRST>
__global__ void __launch_bounds__(THREADS, blocks_per_sm(THREADS, WIDE / THREADS)) scatter(Job<Packing> job) {
  using Word = typename Packing::Word;
  using Tile = Scatterer<Packing, THREADS>;
  constexpr u32 TILE = Tile::TILE;
  Tile &tile = dynamic_shared<Tile>();
  if (!job.goes_on())
    return;

  // Copy the map and the groups' bounds to shared memory.
  auto &state = *job.state;
  const auto map = state.map;
  for (int cell = thread_index(); !map.is_flat && cell <= CELLS; cell += THREADS)
    tile.cell_starts[cell] = state.cell_starts[cell];
  if (threadIdx.x < Tile::DIGITS)
    tile.counts[threadIdx.x] = 0;
  if (!FIRST && threadIdx.x <= Tile::DIGITS) {
    tile.tiles_before_group[threadIdx.x] = state.tiles_before_group[threadIdx.x];
    tile.group_starts[threadIdx.x] = job.group_start(threadIdx.x);
  }
  __syncthreads();

  // Loads the tile with this index into registers. No tile of the second pass spans two groups.
  Word own[Tile::ITEMS] = {};
  const auto load = [&](u32 index, u32 group) -> Piece {
    if (index >= (FIRST ? ceil_div(job.n, TILE) : tile.tiles_before_group[Tile::DIGITS]))
      return {};
    while (!FIRST && tile.tiles_before_group[group + 1] <= index)
      ++group;
    const u32 first =
        FIRST ? index * TILE : tile.group_starts[group] + (index - tile.tiles_before_group[group]) * TILE;
    const u32 count = minimum((FIRST ? job.n : tile.group_starts[group + 1]) - first, TILE);
    const auto get = [&](int i, int slot) {
      own[i] = FIRST ? Word((job.keys_in + first)[slot]) : job.from_outputs(first, slot);
    };
    if (count == TILE)
      Tile::Own::template for_real<true>(TILE, get);
    else
      Tile::Own::template for_real<false>(count, get);
    return {group, first, count};
  };
  const auto put = [&](u32 to, Word word) {
    FIRST ? job.put_in_outputs(to, word) : job.put_in_scratch(to, word);
  };
  // Tiles are handed out in order, so that all blocks write to the same few groups and L2 can combine their
  // writes.
  const auto take_ticket = [&] { return threadIdx.x == 0 ? atomicAdd(&state.tiles_taken[FIRST], 1U) : 0; };

  // For each tile: group it in shared memory, start loading the next, and write it out.
  Piece next = load(blockIdx.x, 0);
  map.template with_function<Tile::IS_SHORT_OF_REGISTERS>(tile.cell_starts, [&](auto bucket_of) {
    for (u32 ticket = take_ticket(); next.count > 0;) {
      const Piece now = next;
      if (threadIdx.x == 0)
        tile.next_index = gridDim.x + ticket;
      const auto digit_of = [&](Word word) {
        const u32 bucket = bucket_of(Packing::rank_of(word), Packing::tag_of(word));
        return FIRST ? bucket >> job.low_bits : bucket - (now.group << job.low_bits);
      };
      if (FIRST)
        Tile::Own::template for_real<true>(TILE, [&](int i, int slot) {
          own[i] = job.packing.pack(typename Packing::Key(own[i]), now.first + slot);
        });
      u32 *cursors = FIRST ? state.group_cursors : job.bucket_cursors() + (now.group << job.low_bits);
      constexpr int STRIDE = FIRST ? CURSOR_STRIDE : 1;
      now.count == TILE ? tile.template group<true>(own, now.count, digit_of, cursors, STRIDE)
                        : tile.template group<false>(own, now.count, digit_of, cursors, STRIDE);
      next = load(tile.next_index, now.group);
      ticket = take_ticket();
      __syncthreads();
      now.count == TILE ? tile.template write<true>(now.count, digit_of, put)
                        : tile.template write<false>(now.count, digit_of, put);
    }
  });
}

} // namespace
} // namespace sortlab::msd
