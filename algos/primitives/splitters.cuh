// Sampling, and a tree of splitters in shared memory.
#pragma once

#include "primitives/wide_collectives.cuh"

namespace sortlab {

DEVICE u32 times_fraction(u32 x, u32 fraction) { return u32(u64(x) * fraction >> 32); }

// A place in the i-th of 2^strata_bits equal stretches of `count` items. It is scrambled, so that no regular
// pattern in the input lines up with the sample.
DEVICE u32 sample_place(u32 i, int strata_bits, u32 count) {
  const u32 mixed = (i + 1) * 0x9E3779B1;
  return times_fraction(count,
                        (i << 1 << (31 - strata_bits)) | (mixed ^ mixed >> 15) * 0x85EBCA6B >> strata_bits);
}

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
