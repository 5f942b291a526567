// A block's stable counting sort of a tile of one-byte keys.
#pragma once

#include "core/digits.cuh"
#include "core/row_job.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {

using ByteJob = RowJob<Order<u8, Kind::INTEGER>>;

template <class Shape>
struct ByteTile {
  static constexpr int THREADS = Shape::THREADS, WARPS = THREADS / WARP,
                       DIGITS_EACH = ceil_div(RADIX, THREADS);

  alignas(Chunk) u32 cursors[WARPS][RADIX]; // first a warp's count of each digit, then where those keys start
  u32 sorted[Shape::TILE];                  // entries of key and position
  u32 warp_totals[WARPS];

  // An entry holds a key above a number of 16 bits.
  DEVICE static u32 entry(u32 key, u32 number) { return key << 16 | number; }
  DEVICE static u8 key_in(u32 entry) { return u8(entry >> 16); }
  DEVICE static u32 number_in(u32 entry) { return entry & 0xFFFF; }

  // By a whole warp: matches equal digits with eight ballots, and returns how many keys with this lane's
  // digit the warp has seen before it.
  DEVICE u32 count_off(u32 digit) {
    u32 peers = ALL_LANES, &count = cursors[warp_index()][digit];
    UNROLL
    for (int bit = 0; bit < RADIX_BITS; ++bit)
      peers &= lanes_agreeing_on(digit, 1U << bit);
    const u32 own_bit = 1U << lane_index(), earlier = count + __popc(peers & (own_bit - 1));
    __syncwarp();
    if (peers / 2 < own_bit) // the last matching lane updates the count
      count = earlier + 1;
    __syncwarp();
    return earlier;
  }

  // Scans the counts by digit, and within a digit by warp. Starts and ends with a barrier.
  DEVICE void turn_counts_into_cursors() {
    const int first = thread_index() * DIGITS_EACH;
    const auto for_own_cells = [&](auto visit) {
      UNROLL
      for (int i = 0; i < DIGITS_EACH * WARPS && first < RADIX; ++i)
        visit(i, cursors[i % WARPS][first + i / WARPS]);
    };
    u32 before[DIGITS_EACH * WARPS] = {}, sum = 0;
    __syncthreads();
    for_own_cells([&](int i, u32 count) {
      before[i] = sum;
      sum += count;
    });
    const u32 start = wide_block_sums(sum, warp_totals).before;
    for_own_cells([&](int i, u32 &cursor) { cursor = start + before[i]; });
    __syncthreads();
  }

  // Unrolled by two with no branch in between, so that the two steps can overlap.
  template <class Visit>
  DEVICE static void for_steps(int steps, Visit visit) {
    UNROLL
    for (int i = 0; i < Shape::ITEMS && i < steps; i += 2) {
      visit(i);
      visit(i + 1);
    }
  }

  // Each warp takes a consecutive share of the tile. Padding has the largest digit, so it sorts last.
  DEVICE void sort(const ByteJob &job, i64 start, int count) {
    const int steps = 2 * int(ceil_div(u32(count), 2 * THREADS));
    const int first = warp_index() * steps * WARP + lane_index(),
              reach = minimum(count - first, steps * WARP);

    // Load the keys, and clear the warp's counts.
    const u8 *keys = static_cast<const u8 *>(job.keys_in) + start + first;
    const u32 padding = job.order.key_of(RADIX - 1);
    u32 entries[Shape::ITEMS];
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i)
      entries[i] = i * WARP < reach ? keys[i * WARP] : padding;
    UNROLL
    for (int digit = 0; digit < RADIX; digit += WARP)
      cursors[warp_index()][digit + lane_index()] = 0;
    __syncwarp();

    // Number each key within its warp and digit, scan the counts, and move the keys to their slots.
    for_steps(steps, [&](int i) { entries[i] = entry(entries[i], count_off(job.order.rank(entries[i]))); });
    turn_counts_into_cursors();
    for_steps(steps, [&](int i) {
      const u8 key = key_in(entries[i]);
      sorted[cursors[warp_index()][job.order.rank(key)] + number_in(entries[i])] =
          entry(key, first + i * WARP);
    });
    __syncthreads();
  }

  DEVICE u32 first_slot_of(int digit) const { return cursors[0][digit]; }

  // Writes a tile that starts at `first` in its row. Slot s goes to s + shift(key).
  template <class Shift>
  DEVICE void store(const ByteJob &job, i64 row_start, int first, int count, Shift shift) const {
    const auto for_own = [&](auto visit) {
      for (int slot = thread_index(); slot < count; slot += THREADS)
        visit(slot + shift(key_in(sorted[slot])), first + number_in(sorted[slot]), key_in(sorted[slot]));
    };
    u8 *keys = static_cast<u8 *>(job.keys_out) + row_start;
    if (job.values.bytes == 0) {
      for_own([&](int to, u32, u8 key) { keys[to] = key; });
    } else if (job.values.bytes == 4 && !job.values.stored) {
      u32 *values = static_cast<u32 *>(job.values_out) + row_start;
      for_own([&](int to, u32 from, u8 key) {
        keys[to] = key;
        values[to] = job.values.counted<u32>(from);
      });
    } else {
      for_own([&](int to, u32 from, u8 key) { job.store(row_start, to, from, key); });
    }
  }
};

} // namespace sortlab
