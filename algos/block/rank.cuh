// Gives each item of a tile its place in the stable order of one digit. Lanes match equal digits by ballots,
// so the cost does not depend on the digits, and falls with their width.
#pragma once

#include "core/digits.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {

// Each warp owns a consecutive share of a tile, and its lanes step through that together. Steps are unrolled
// in groups with no branch inside, so a share may end in padding.
template <int THREADS, int ITEMS, int GROUP>
struct WarpShares {
  int count, steps, first;

  DEVICE explicit WarpShares(int count)
      : count(count), steps(minimum(GROUP * int(ceil_div(u32(count), GROUP * THREADS)), ITEMS)),
        first(warp_index() * steps * WARP + lane_index()) {}

  DEVICE int slot(int i) const { return first + i * WARP; }
  DEVICE bool is_real(int i) const { return i * WARP < count - first; }
  DEVICE int real_slot(int i) const { return minimum(slot(i), count - 1); }

  // Calls visit(for_group), and for_group(step) calls step(i) for the steps of one group.
  template <class Visit>
  DEVICE void for_each_group(Visit visit) const {
    UNROLL
    for (int group = 0; group < ITEMS && group < steps; group += GROUP)
      visit([&](auto step) {
        UNROLL
        for (int i = group; i < minimum(group + GROUP, ITEMS); ++i)
          step(i);
      });
  }

  template <class Step>
  DEVICE void for_each(Step step) const {
    for_each_group([&](auto for_group) { for_group(step); });
  }
};

template <int THREADS>
struct BallotRanker {
  static constexpr int WARPS = THREADS / WARP, DIGITS_EACH = ceil_div(RADIX, THREADS);

  union {
    u16 cursors[WARPS][RADIX]; // first a warp's count of each digit, then where those items start
    Chunk chunks[WARPS][WARP];
  };
  u32 warp_totals[WARPS];

  // Step 1.
  DEVICE void clear() {
    chunks[warp_index()][lane_index()] = {};
    __syncwarp();
  }

  // Step 2, by all lanes for each step in turn: how many items with this digit the warp has seen before.
  DEVICE u32 count_off(u32 digit, int bits) {
    u16 &count = cursors[warp_index()][digit];
    const u32 peers = lanes_with_same_digit(digit, bits), own_bit = 1U << lane_index();
    const u32 earlier = count + __popc(peers & (own_bit - 1));
    __syncwarp();
    if (peers / 2 < own_bit) // the last matching lane updates the count
      count = u16(earlier + 1);
    __syncwarp();
    return earlier;
  }

  // Step 3: scans the counts by digit, and within a digit by warp. Thread t gets the first place of digit
  // t * DIGITS_EACH. Starts and ends with a barrier.
  DEVICE u32 scan(int bits) {
    const auto for_own_cells = [&](auto visit) {
      if (threadIdx.x * DIGITS_EACH >> bits == 0) {
        UNROLL
        for (int i = 0; i < DIGITS_EACH * WARPS; ++i)
          visit(cursors[i % WARPS][threadIdx.x * DIGITS_EACH + i / WARPS]);
      }
    };
    __syncthreads();
    u32 size = 0;
    for_own_cells([&](u16 &count) { size += count; });
    const u32 start = block_sums(size, warp_totals).before;
    u32 cursor = start;
    for_own_cells([&](u16 &cell) {
      const u32 count = cell;
      cell = u16(cursor);
      cursor += count;
    });
    __syncthreads();
    return start;
  }

  // Step 4.
  DEVICE u32 place(u32 digit, u32 earlier) const { return cursors[warp_index()][digit] + earlier; }
};

} // namespace sortlab
