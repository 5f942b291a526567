// The middle step of count, scan and scatter: an exclusive scan of the tiles' counts.
#pragma once

#include "primitives/collectives.cuh"
#include "primitives/offsets.cuh"

namespace sortlab {

constexpr int MOST_SCAN_THREADS = 512, SCAN_ITEMS = 8;

static __global__ void __launch_bounds__(MOST_SCAN_THREADS)
    scan_series(Offsets counts, i64 tiles, u64 *totals) {
  SHARED(u64[2][MOST_SCAN_THREADS / WARP], warp_totals); // double-buffered, which saves a barrier
  if (threadIdx.x < MOST_SCAN_THREADS / WARP)
    warp_totals[0][threadIdx.x] = warp_totals[1][threadIdx.x] = 0; // for the warps that were not launched
  __syncthreads();
  const i64 first = blockIdx.x * tiles;
  u64 carried = 0;
  for (i64 begin = 0, turn = 0; begin < tiles; begin += i64(blockDim.x) * SCAN_ITEMS, turn ^= 1) {
    const i64 own = begin + i64(threadIdx.x) * SCAN_ITEMS;
    u64 sizes[SCAN_ITEMS], sum = 0;
    UNROLL
    for (int i = 0; i < SCAN_ITEMS; ++i) {
      sizes[i] = own + i < tiles ? counts.get(first + own + i) : 0;
      sum += sizes[i];
    }
    const Sums<u64> sums = block_sums(sum, warp_totals[turn]);
    u64 offset = carried + sums.before;
    UNROLL
    for (int i = 0; i < SCAN_ITEMS; offset += sizes[i++])
      if (own + i < tiles)
        counts.set(first + own + i, offset);
    carried += sums.total;
  }
  if (totals && threadIdx.x == 0)
    totals[blockIdx.x] = carried;
}

// Scans each of several series of `tiles` counts with one block, and writes their sums to `totals` if given.
static inline void scan_offsets(Offsets counts, int series, i64 tiles, u64 *totals, Stream stream) {
  const int threads = int(minimum(round_up(ceil_div(tiles, SCAN_ITEMS), WARP), MOST_SCAN_THREADS));
  launch(scan_series, {series, threads}, stream, counts, tiles, totals);
}

} // namespace sortlab
