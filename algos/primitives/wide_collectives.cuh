// Minima and maxima of words of any width over a warp or a block, and matching digits within a warp.
#pragma once

#include "primitives/collectives.cuh"

namespace sortlab {

DEVICE u64 warp_union(u64 x) { return u64(warp_union(u32(x >> 32))) << 32 | warp_union(u32(x)); }

// The warp's maximum of a wide word: first of the high halves, then of the low halves of the lanes that had
// it.
template <class Word, class Half = std::conditional_t<sizeof(Word) == 8, u32, u64>>
DEVICE Word warp_most(Word x) {
  constexpr int BITS = 8 * sizeof(Half);
  const Half high = warp_most(Half(x >> BITS));
  return Word(high) << BITS | warp_most(Half(x >> BITS) == high ? Half(x) : Half(0));
}

// The mask of the lanes whose x agrees with this lane's in `bit`. From the C++ below, nvcc emits twice as
// many instructions as the PTX has.
DEVICE u32 lanes_agreeing_on(u32 x, u32 bit) {
#ifdef __CUDA_ARCH__
  u32 lanes;
  asm volatile("{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0;"
               "vote.sync.ballot.b32 %0, is_set, -1; @!is_set mad.lo.u32 %0, %0, %2, %2; }"
               : "=&r"(lanes)
               : "r"(x & bit), "r"(-opaque_one()));
  return lanes;
#else
  return __ballot_sync(ALL_LANES, x & bit) ^ (x & bit ? 0 : ALL_LANES);
#endif
}

// The mask of the lanes whose digit, of up to 8 bits, equals this lane's. On a GPU, ballots are much faster
// than the match instruction.
DEVICE u32 lanes_with_same_digit(u32 digit, [[maybe_unused]] int bits) {
#ifdef __CUDA_ARCH__
  const auto on_two = [&](u32 bit) {
    return lanes_agreeing_on(digit, bit) & lanes_agreeing_on(digit, 2 * bit);
  };
  u32 lanes = on_two(1) & on_two(1 << 2);
  if (bits > 4) {
    lanes &= on_two(1 << 4);
    if (bits > 6)
      lanes &= on_two(1 << 6);
  }
  return lanes;
#else
  return __match_any_sync(ALL_LANES, digit);
#endif
}

DEVICE bool is_same_in_warp(u32 x) { return __all_sync(ALL_LANES, x == __shfl_sync(ALL_LANES, x, 0)); }

// The block's minimum. It contains one barrier; another must pass before `of_warps` is reused.
template <class Word, int WARPS>
DEVICE Word block_least(Word own, Word (&of_warps)[WARPS]) {
  own = warp_most(Word(~own));
  if (lane_index() == 0)
    of_warps[warp_index()] = own;
  __syncthreads();
  return ~warp_most(of_warps[lane_index() % WARPS]);
}

template <class Word>
struct Extent {
  Word least, most;
};

// The block's minimum and maximum. It contains one barrier; another must pass before `of_warps` is reused.
template <class Word, int WARPS>
DEVICE Extent<Word> block_extent(Extent<Word> own, Extent<Word> (&of_warps)[WARPS]) {
  const auto over_warp = [](Extent<Word> e) {
    return Extent<Word>{~warp_most(Word(~e.least)), warp_most(e.most)};
  };
  own = over_warp(own);
  if (lane_index() == 0)
    of_warps[warp_index()] = own;
  __syncthreads();
  return over_warp(of_warps[lane_index() % WARPS]);
}

} // namespace sortlab
