// Sampling, and a tree of splitters in shared memory.
#pragma once

#include "primitives/wide_collectives.cuh"

namespace sortlab {

// x * fraction / 2^32.
DEVICE u32 times_fraction(u32 x, u32 fraction) { return u32(u64(x) * fraction >> 32); }

DEVICE u32 scrambled(u32 x) {
  constexpr u32 GOLDEN_RATIO = 0x9E3779B1, MURMUR3_MULTIPLIER = 0x85EBCA6B;
  const u32 mixed = x * GOLDEN_RATIO;
  return (mixed ^ mixed >> 15) * MURMUR3_MULTIPLIER;
}

// Stratified sampling: a position in the i-th of 2^strata_bits equal parts of `count` items. It is hashed, so
// that no regular pattern in the input lines up with the sample.
DEVICE u32 sample_place(u32 i, int strata_bits, u32 count, u32 seed = 0) {
  const u32 hash = scrambled(seed + i + 1);
  const u32 stratum_start = i << 1 << (31 - strata_bits); // in two steps, since a shift by 32 is undefined
  return times_fraction(count, stratum_start | hash >> strata_bits);
}

// A stratified sample whose places depend on a seed. They never fall as i rises. Its size need not be a power
// of two, but must stay below 2^22, or a float could misjudge a stratum by more than one.
struct RandomSample {
  u32 size, population, seed, stratum; // a stratum's width is a fraction of 2^32

  DEVICE RandomSample(u32 size, u32 population, u32 seed)
      : size(size), population(population), seed(seed), stratum(~0U / size) {}

  DEVICE u32 place(u32 i) const {
    return times_fraction(population, i * stratum + times_fraction(stratum, scrambled(seed + i)));
  }

  // The first sample whose place is `position` or later; `size` if there is none.
  DEVICE u32 first_from(u32 position) const {
    const u32 estimate = u32(float(position) / float(population) * float(size));
    u32 i = maximum(estimate, 1) - 1;
    while (i < size && place(i) < position)
      ++i;
    return i;
  }
};

// 2^levels - 1 splitters in breadth-first order from node 1. In sorted order, a search would meet bank
// conflicts at every step, since its candidates lie a power of two apart.
template <class Word>
struct SplitterTree {
  Word *nodes;
  int levels;

  // Splitter k, from 1, is the least word of interval k.
  DEVICE Word &splitter(u32 k) const { return nodes[(k | 1U << levels) >> __ffs(k)]; }

  DEVICE u32 descend(u32 node, Word word) const { return 2 * node + (nodes[node] <= word); }
  DEVICE u32 interval_at(u32 leaf) const { return leaf - (1U << levels); }
};

} // namespace sortlab
