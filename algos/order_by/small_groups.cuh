// The last kernel of an order-by. It puts each small group of tied rows in its final order within one block,
// so that such rows take part in no further round. A row finds its place by counting the smaller words of its
// group, for one word after another. Now and then the whole block leaps over what the long strings of a
// group have in common.

//
// Cost: for each word up to which a row ties, one gather, and a read of shared memory for each row it ties
// with.
#pragma once

#include "order_by/row_words.cuh"

namespace sortlab {
namespace {

constexpr u32 SMALL_GROUP = 128; // rows at most
// A block takes the groups that start in one stretch, and has threads for their ends too.
constexpr int SETTLING_THREADS = 512, SETTLED_STRETCH = SETTLING_THREADS - SMALL_GROUP;

constexpr u32 PASSES_FOR_A_LEAP = 32;

// What is known of the row at one place of the output.
struct alignas(4) TieMark {
  u8 earlier, size; // the rows of its group before it; all of them, or one more than SMALL_GROUP
  u16 round;        // the rows agree on all words before this one
};

// By the whole block, for the first group that still ties: how many words its rows share from `round` on.
// Each thread looks at another word. The threads of other groups get 0.
template <int THREADS>
__device__ __attribute__((noinline)) i64 words_shared(RowWords words, u32 row, u32 at, u32 begin, u32 size,
                                                      i64 round) {
  SHARED(u32[THREADS], rows);
  SHARED(u32[THREADS / WARP], of_warps);
  SHARED(u32, group_size);
  SHARED(i64, group_round);
  const u32 first = block_least(size > 1 ? begin : ~0U, of_warps);
  const bool is_member = size > 1 && begin == first;
  if (is_member)
    rows[at - begin] = row;
  if (is_member && at == begin) {
    group_size = size;
    group_round = round;
  }
  NO_UNROLL
  for (i64 passed = 0;; passed += THREADS) {
    __syncthreads();
    const i64 own = group_round + passed + threadIdx.x;
    const u64 word = words.of(rows[0], own);
    bool ends = words.is_last(word);
    for (u32 i = 1; i < group_size && !ends; ++i)
      ends = words.of(rows[i], own) != word;
    if (const u32 end = block_least(ends ? threadIdx.x : ~0U, of_warps); end != ~0U)
      return is_member ? passed + end : 0;
  }
}

template <int THREADS = SETTLING_THREADS>
__global__ void __launch_bounds__(THREADS, blocks_per_sm(THREADS, 3))
    settle_small_groups(RowWords words, const TieMark *marks, RowNumbers out, u32 n) {
  SHARED(u64[THREADS], next);
  follow_previous_kernel();
  if (!words.reach(1))
    return;
  for (u32 first = blockIdx.x * SETTLED_STRETCH; first < n; first += gridDim.x * SETTLED_STRETCH) {
    const TieMark mark = first + threadIdx.x < n ? marks[first + threadIdx.x] : TieMark{};
    u32 at = threadIdx.x, begin = at - mark.earlier;
    const bool is_own = begin < SETTLED_STRETCH && mark.size > 1 && mark.size <= SMALL_GROUP;
    const u32 row = is_own ? out.get(first + at) : 0;
    u32 size = is_own ? mark.size : 0;
    i64 round = mark.round;
    NO_UNROLL
    for (u32 pass = 1; __syncthreads_or(size > 1); ++pass, ++round) {
      if (words.has_strings && pass % PASSES_FOR_A_LEAP == 0)
        round += words_shared<THREADS>(words, row, at, begin, size, round);

      const u64 own = size > 1 ? next[at] = words.of(row, round) : 0;
      __syncthreads();
      if (size <= 1)
        continue;
      u32 smaller = 0, ties = 0, earlier_ties = 0;
      for (u32 other = begin; other < begin + size; ++other) {
        earlier_ties = other == at ? ties : earlier_ties;
        smaller += next[other] < own;
        ties += next[other] == own;
      }
      begin += smaller;
      at = begin + earlier_ties;
      size = words.is_last(own) || !words.reach(round + 1) ? 1 : ties;
    }
    if (is_own)
      out.put(first + at, row);
  }
}

} // namespace
} // namespace sortlab
