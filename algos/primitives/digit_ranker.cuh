// The heart of a radix pass: gives each key of a tile its place in the stable order of one digit.
//
// Each half-warp owns a consecutive share of the tile, and one word of shared memory for each digit. The low
// 16 bits are the digit's cursor. The high 16 are a match mask: each lane that holds the digit sets its bit
// with an atomic. With both in one word, an item costs three accesses (set the bit, read, advance), and those
// bound a pass's speed.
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
  u32 waste[Shape::THREADS]; // dummy words, since matching in one is cheaper than a branch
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

  // Step 4 for all items: calls put(i, place). Atomics on one word are serialised, so lanes with the
  // majority's digit match by a ballot instead, and keep their cursor in a register. __all_sync tells the
  // compiler that the branches are uniform.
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
    waste[threadIdx.x] = 0;
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i) {
      u32 *word = group_words + digit(i);
      const bool is_common = word == common_word;
      const u32 matched = __ballot_sync(ALL_LANES, is_common) & group_lanes;
      const u32 rare_place = meet_in(*(is_common ? &waste[threadIdx.x] : word));
      put(i, is_common ? cursor + __popc(matched & earlier_lanes) : rare_place);
      cursor += __popc(matched);
    }
  }

  // Matches the lanes that pass the same word, gives them consecutive places, and advances the word's cursor.
  DEVICE static u32 meet_in(u32 &word) {
    constexpr u32 FIRST_LANE_BIT = 1U << 16, CURSOR_MASK = FIRST_LANE_BIT - 1;
    const u32 own_bit = FIRST_LANE_BIT << threadIdx.x % GROUP;
    atomicOr(&word, own_bit);
    __syncwarp();
    const u32 matched = word;
    const u32 place = (matched & CURSOR_MASK) + __popc(matched & (own_bit - FIRST_LANE_BIT));
    __syncwarp();
    if (matched / 2 < own_bit) // the last of the matching lanes also clears the mask
      word = place + 1;
    __syncwarp();
    return place;
  }
};

} // namespace sortlab
