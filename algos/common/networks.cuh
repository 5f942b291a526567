// Sorting networks on registers. Every index is a compile-time constant once the loops are unrolled.
#pragma once

#include "common/collectives.cuh"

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

// Sorts LANES * ITEMS distinct words, leaving each lane a consecutive run of them. Each lane sorts its own,
// then bitonic merges double the runs. Their first step mirrors one run, so all steps sort upward.
//
// `lanes` names the lanes of the warp that take part. A row wider than a warp must be the whole block, and
// trades through `spare`, which holds LANES * ITEMS words.
template <int LANES, int ITEMS, class Word, class Less>
DEVICE void bitonic_network(Word (&words)[ITEMS], u32 lanes, Word *spare, Less less) {
  const int lane = int(threadIdx.x % LANES);
  const auto order_pair = [&](int i, int j) {
    const Word a = words[i], b = words[j];
    const bool swap = less(b, a);
    words[i] = swap ? b : a;
    words[j] = swap ? a : b;
  };
  const auto trade = [&](int flip, bool mirrored, bool keep_lesser) {
    Word theirs[ITEMS];
    if (LANES > WARP && flip >= WARP) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        spare[i * LANES + lane] = words[i];
      __syncthreads();
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        theirs[i] = spare[(mirrored ? ITEMS - 1 - i : i) * LANES + (lane ^ flip)];
      __syncthreads();
    } else {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        theirs[i] = shuffle_xor(words[mirrored ? ITEMS - 1 - i : i], flip, lanes);
    }
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      words[i] = less(theirs[i], words[i]) == keep_lesser ? theirs[i] : words[i];
  };

  batcher_network<ITEMS>(order_pair);
  NO_UNROLL
  for (int half = 1; half < LANES; half *= 2) {
    trade(2 * half - 1, true, !(lane & half));
    NO_UNROLL
    for (int flip = half / 2; flip > 0; flip /= 2)
      trade(flip, false, !(lane & flip));
    UNROLL
    for (int gap = ITEMS / 2; gap > 0; gap /= 2) {
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        if (!(i & gap))
          order_pair(i, i + gap);
    }
  }
}
