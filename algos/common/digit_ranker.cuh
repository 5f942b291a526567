// The heart of a radix pass: gives each key of a tile its place in the stable order of one digit.
//
// Each half-warp owns a consecutive share of the tile, and one word per digit: a 16-bit cursor, below a
// 16-bit mask in which the lanes that hold that digit meet. Packing both makes a step three accesses to
// shared memory (join, read, advance), which is what bounds a pass.
#pragma once

#include "common/collectives.cuh"

template <class Shape, int BITS>
struct DigitRanker {
  static constexpr int DIGITS = 1 << BITS, GROUP = 16, GROUPS = Shape::THREADS / GROUP;
  static_assert(DIGITS <= Shape::THREADS && Shape::TILE < 1 << 16);

  u32 words[GROUPS][DIGITS + 1]; // the odd stride keeps one digit of two groups in different banks
  u32 warp_totals[Shape::THREADS / WARP];

  // Where in the tile a thread's item i stands.
  DEVICE static int slot(int i) {
    return int(threadIdx.x / GROUP * (GROUP * Shape::ITEMS) + threadIdx.x % GROUP) + i * GROUP;
  }

  // Step 1. Each group clears only its own words, so counting may follow without a barrier.
  DEVICE void clear() {
    UNROLL
    for (int digit = 0; digit < DIGITS; digit += GROUP)
      words[threadIdx.x / GROUP][digit + threadIdx.x % GROUP] = 0;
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
  DEVICE u32 place(u32 digit) {
    u32 &word = words[threadIdx.x / GROUP][digit];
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
