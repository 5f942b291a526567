// The heart of a radix pass: gives each key of a tile its place in the stable order of one digit.
//
// Each half-warp owns a consecutive share of the tile, and one word per digit: a 16-bit cursor, below a
// 16-bit mask in which the lanes that hold that digit meet. Packing both makes a step three accesses to
// shared memory (join, read, advance), which is what bounds a pass.
#pragma once

#include "primitives/collectives.cuh"

namespace sortlab {

template <class Shape, int BITS>
struct DigitRanker {
  static constexpr int DIGITS = 1 << BITS, GROUP = 16, GROUPS = Shape::THREADS / GROUP;
  static constexpr u32 NO_DIGIT = DIGITS, ONLY_DIGIT = DIGITS + 1;
  static_assert(DIGITS <= Shape::THREADS && Shape::TILE < 1 << 16);

  u32 words[GROUPS][DIGITS + 1]; // the odd stride keeps one digit of two groups in different banks
  u32 warp_totals[Shape::THREADS / WARP];
  u32 waste[Shape::THREADS]; // where a lane meets nobody, which is cheaper than a branch
  u32 majority;              // the digit of more than half of the tile, NO_DIGIT or ONLY_DIGIT

  // Where in the tile a thread's item i stands.
  DEVICE static int slot(int i) {
    return int(threadIdx.x / GROUP * (GROUP * Shape::ITEMS) + threadIdx.x % GROUP) + i * GROUP;
  }

  // Step 1. Each group clears only its own words, so counting may follow without a barrier.
  DEVICE void clear() {
    UNROLL
    for (int digit = 0; digit < DIGITS; digit += GROUP)
      words[threadIdx.x / GROUP][digit + threadIdx.x % GROUP] = 0;
    if (threadIdx.x == 0)
      majority = NO_DIGIT;
    __syncwarp();
  }

  // Step 2, for each item.
  DEVICE void count(u32 digit) { atomicAdd(&words[threadIdx.x / GROUP][digit], 1U); }

  struct Bucket {
    u32 start, size;
  };

  // Step 3: turns the counts into cursors. Thread d gets the bucket of digit d, and is told its size
  // through `sized` as early as possible. Starts and ends with a barrier.
  template <class Sized>
  DEVICE Bucket scan(Sized sized) {
    const bool has_digit = thread_index() < DIGITS;
    __syncthreads();
    u32 size = 0;
    if (has_digit) {
      UNROLL
      for (int group = 0; group < GROUPS; ++group)
        size += words[group][threadIdx.x];
      sized(size);
      if (size > Shape::TILE / 2)
        majority = size == Shape::TILE ? ONLY_DIGIT : threadIdx.x;
    }
    const u32 start = block_sums(size, warp_totals).before;
    if (has_digit) {
      u32 cursor = start;
      UNROLL
      for (int group = 0; group < GROUPS; ++group) {
        const u32 count = words[group][threadIdx.x];
        words[group][threadIdx.x] = cursor;
        cursor += count;
      }
    }
    __syncthreads();
    return {start, size};
  }

  // Step 4, by all threads for item 0, then item 1, and so on: the item's place in the tile.
  DEVICE u32 place(u32 digit) { return meet_in(words[threadIdx.x / GROUP][digit]); }

  // Step 4 for all items: calls put(i, place). Lanes that meet in one word take turns there, so those with
  // the majority's digit meet in a ballot instead, and keep their cursor in a register. The votes tell
  // the compiler that a warp takes one branch.
  template <class Digit, class Put>
  DEVICE void place_all(Digit digit, Put put) {
    if (__all_sync(ALL_LANES, majority == NO_DIGIT)) {
      UNROLL
      for (int i = 0; i < Shape::ITEMS; ++i)
        put(i, place(digit(i)));
      return;
    }
    if (__all_sync(ALL_LANES, majority == ONLY_DIGIT)) {
      UNROLL
      for (int i = 0; i < Shape::ITEMS; ++i)
        put(i, slot(i));
      return;
    }
    const u32 group_lanes = 0xFFFFU << (lane_index() & GROUP), earlier_lanes = (1U << lane_index()) - 1;
    u32 *group_words = words[threadIdx.x / GROUP], *common_word = group_words + majority;
    u32 cursor = *common_word;
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i) {
      u32 *word = group_words + digit(i);
      const bool is_common = word == common_word;
      const u32 met = __ballot_sync(ALL_LANES, is_common) & group_lanes;
      const u32 rare_place = meet_in(*(is_common ? &waste[threadIdx.x] : word));
      put(i, is_common ? cursor + __popc(met & earlier_lanes) : rare_place);
      cursor += __popc(met);
    }
  }

  DEVICE static u32 meet_in(u32 &word) {
    const u32 own_bit = 0x10000U << threadIdx.x % GROUP;
    atomicOr(&word, own_bit);
    __syncwarp();
    const u32 met = word;
    const u32 place = (met & 0xFFFF) + __popc(met & (own_bit - 0x10000));
    __syncwarp();
    if (met / 2 < own_bit) // the last of the lanes that met
      word = place + 1;
    __syncwarp();
    return place;
  }
};

} // namespace sortlab
