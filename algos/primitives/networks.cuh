// Sorting networks on registers. Every index is a compile-time constant once the loops are unrolled.
#pragma once

#include "primitives/collectives.cuh"

namespace sortlab {

// The pairs of Batcher's odd-even merge sort, which works for any count: 19 for 8 items, 63 for 16.
template <int ITEMS>
struct BatcherPairs {
  int count = 0;
  u8 low[ITEMS * ITEMS] = {}, high[ITEMS * ITEMS] = {};

  HOST_DEVICE constexpr BatcherPairs() {
    for (int run = 1; run < ITEMS; run *= 2)
      for (int gap = run; gap > 0; gap /= 2)
        for (int i = 0; i + gap < ITEMS; ++i) {
          const bool same_merge = i / (2 * run) == (i + gap) / (2 * run);
          if (same_merge && (i / gap % 2 == 0) == (gap == run)) {
            low[count] = u8(i);
            high[count++] = u8(i + gap);
          }
        }
  }
};

// Calls order(i, j), with i < j, for each pair of the network in turn.
template <int ITEMS, class OrderPair>
DEVICE void batcher_network(OrderPair order) {
  constexpr BatcherPairs<ITEMS> PAIRS;
  UNROLL
  for (int k = 0; k < PAIRS.count; ++k)
    order(PAIRS.low[k], PAIRS.high[k]);
}

HOST_DEVICE constexpr int least_factor(int number) {
  for (int factor = 2; factor < number; ++factor)
    if (number % factor == 0)
      return factor;
  return number;
}

// Sorts a bitonic sequence of COUNT items, from `first` on, for any COUNT. View the items as a matrix of a
// few rows: once its columns are sorted, each row is a bitonic sequence of its own.
template <int COUNT, class OrderPair>
DEVICE void bitonic_merge(OrderPair order, int first = 0) {
  constexpr int ROWS = least_factor(COUNT), WIDTH = COUNT / ROWS;
  UNROLL
  for (int top = 0; top < WIDTH; ++top)
    batcher_network<ROWS>([&](int i, int j) { order(first + top + i * WIDTH, first + top + j * WIDTH); });
  if constexpr (WIDTH > 1) {
    UNROLL
    for (int row = 0; row < ROWS; ++row)
      bitonic_merge<WIDTH>(order, first + row * WIDTH);
  }
}

// Sorts LANES * ITEMS words, not stably, leaving each lane a consecutive run of them. Each lane sorts its
// own, then bitonic merges double the runs. Their first step mirrors one run, so all steps sort upward.
//
// `lanes` names the lanes of the warp that take part. A row wider than a warp must be the whole block, and
// exchanges words through `spare`, which holds LANES * ITEMS words.
template <int LANES, int ITEMS, class Word, class Less>
DEVICE void bitonic_network(Word (&words)[ITEMS], u32 lanes, Word *spare, Less less) {
  static_assert(ITEMS % 2 == 0);
  const int lane = int(threadIdx.x % LANES);
  const auto order_pair = [&](int i, int j) {
    const Word a = words[i], b = words[j];
    const bool swap = less(b, a);
    words[i] = swap ? b : a;
    // Min, max and select all use the ALU pipe. Computing the greater word by a multiply-add moves that work
    // to the FMA pipe, which is otherwise idle.
    words[j] = sizeof(Word) == 4 ? (a - words[i]) * opaque_one() + b : swap ? a : b;
  };
  // One compare-exchange with another lane. Items i and ITEMS - 1 - i are handled together, so that only two
  // of the other lane's words are in registers at a time.
  const auto keep_half = [&](bool mirrored, bool keep_smaller, auto other_word) {
    const auto keep = [&](Word &own, Word theirs) { own = less(theirs, own) == keep_smaller ? theirs : own; };
    UNROLL
    for (int i = 0; i < ITEMS / 2; ++i) {
      const int j = ITEMS - 1 - i;
      const Word front = other_word(i), back = other_word(j);
      keep(words[i], mirrored ? back : front);
      keep(words[j], mirrored ? front : back);
    }
  };
  const auto exchange_with_lane = [&](int flip, bool mirrored, bool keep_smaller) {
    if (LANES > WARP && flip >= WARP) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        spare[i * LANES + lane] = words[i];
      __syncthreads();
      keep_half(mirrored, keep_smaller, [&](int i) { return spare[i * LANES + (lane ^ flip)]; });
      __syncthreads();
    } else {
      keep_half(mirrored, keep_smaller, [&](int i) { return shuffle_xor(words[i], flip, lanes); });
    }
  };

  batcher_network<ITEMS>(order_pair);
  NO_UNROLL
  for (int half = 1; half < LANES; half *= 2) {
    exchange_with_lane(2 * half - 1, true, !(lane & half));
    NO_UNROLL
    for (int flip = half / 2; flip > 0; flip /= 2)
      exchange_with_lane(flip, false, !(lane & flip));
    bitonic_merge<ITEMS>(order_pair);
  }
}

} // namespace sortlab
