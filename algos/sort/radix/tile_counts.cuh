// A table of every tile's histogram, which each block adds up for itself. With few tiles, that is quicker
// than a look-back, and the table need not be cleared first. If a second table can be cleared in advance, it
// takes the sums of groups of tiles, and a block reads about a fifth as much.
#pragma once

#include "core/digits.cuh"

namespace sortlab {

template <class Shape>
struct TileCounts {
  static constexpr int DIGITS_A_LANE = RADIX / WARP, WARPS = Shape::THREADS / WARP;
  static constexpr int GROUP = UINT16_MAX / Shape::TILE; // the most tiles whose counts add up in 16 bits

  // A row is one chunk for each lane. The i-th 16-bit number in it counts the digit i * WARP + lane.
  Chunk *of_tiles, *of_groups = nullptr;

  HOST_DEVICE static int chunks_of_tiles(int tiles) { return tiles * WARP; }
  HOST_DEVICE static int chunks_of_groups(int tiles) { return ceil_div(tiles, GROUP) * WARP; }

  // By a block of at least four warps, for the tile of its own number.
  DEVICE void store(const u32 (&counts)[RADIX]) const {
    if (threadIdx.x >= RADIX / 2)
      return;
    const u32 lane = threadIdx.x / 4, word = threadIdx.x % 4, *low = counts + 2 * word * WARP + lane;
    const u32 both = low[0] | low[WARP] << 16;
    of_tiles[blockIdx.x * WARP + lane].words[word] = both;
    if (of_groups)
      atomicAdd(&of_groups[blockIdx.x / GROUP * WARP + lane].words[word], both);
  }

  // Adds each digit's count in all tiles to `in_row`, and that in the tiles before this block's to `before`.
  DEVICE void add_up(u32 (&in_row)[RADIX], u32 (&before)[RADIX]) const {
    of_groups ? add_up_groups(in_row, before) : add_up_tiles(in_row, before);
  }

private:
  DEVICE static void add(Chunk own, u32 (&sums)[RADIX]) {
    UNROLL
    for (int i = 0; i < DIGITS_A_LANE; ++i)
      atomicAdd(&sums[i * WARP + lane_index()], u32(u16(own.words[i / 2] >> i % 2 * 16)));
  }

  // The warps share out the rows of all groups, and then those of the earlier tiles in this block's group.
  DEVICE void add_up_groups(u32 (&in_row)[RADIX], u32 (&before)[RADIX]) const {
    const u32 groups = ceil_div(gridDim.x, GROUP), own_group = blockIdx.x / GROUP;
    for (u32 row = warp_index(); row < groups + blockIdx.x % GROUP; row += WARPS) {
      const bool is_group = row < groups;
      const Chunk own = (is_group ? of_groups + row * WARP
                                  : of_tiles + (own_group * GROUP + row - groups) * WARP)[lane_index()];
      if (is_group)
        add(own, in_row);
      if (!is_group || row < own_group)
        add(own, before);
    }
  }

  DEVICE void add_up_tiles(u32 (&in_row)[RADIX], u32 (&before)[RADIX]) const {
    constexpr int USUAL_TILES = 132, IN_FLIGHT = minimum(ceil_div(USUAL_TILES, WARPS), GROUP);
    for (u32 first = warp_index(); first < gridDim.x; first += IN_FLIGHT * WARPS) {
      Chunk loaded[IN_FLIGHT] = {}, in_all = {}, in_earlier = {};
      UNROLL
      for (int k = 0; k < IN_FLIGHT; ++k)
        if (first + k * WARPS < gridDim.x)
          loaded[k] = of_tiles[(first + k * WARPS) * WARP + lane_index()];
      keep_order(); // or the compiler waits for each load before it issues the next
      UNROLL
      for (int k = 0; k < IN_FLIGHT; ++k) {
        UNROLL
        for (int word = 0; word < DIGITS_A_LANE / 2; ++word) {
          in_all.words[word] += loaded[k].words[word];
          in_earlier.words[word] += first + k * WARPS < blockIdx.x ? loaded[k].words[word] : 0;
        }
      }
      add(in_all, in_row);
      add(in_earlier, before);
    }
  }
};

} // namespace sortlab
