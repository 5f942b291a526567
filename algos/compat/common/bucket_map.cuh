// A rising map from ranks to buckets of about equal size, learnt from a sample. The ranks are cut into cells
// of equal width, each cell gets buckets in proportion to its share of the sample, and within a cell the map
// is a straight line. That suits smooth densities, of floats too, but not spikes.
#pragma once

#include "common/bin_sorter.cuh"

constexpr int CELL_BITS = 12, CELLS = 1 << CELL_BITS, BUCKET_FRACTION_BITS = 16;

template <class Rank>
struct BucketMap {
  Extent<Rank> extent;
  Distance<Rank> distance;
  u32 buckets;
  bool is_flat; // the ranks spread evenly over all that there are, so no table is needed

  DEVICE u32 position(Rank rank) const { return distance(lesser(greater(rank, extent.least), extent.most)); }

  DEVICE u32 flat_bucket(Rank rank) const {
    return times_fraction(u32(rank >> (8 * sizeof(Rank) - 32)), buckets);
  }

  // starts[c] is the bucket at which cell c starts, with a fraction.
  DEVICE u32 bucket(Rank rank, const u32 *starts) const {
    const u32 x = position(rank), *cell = starts + (x >> (32 - CELL_BITS));
    return (cell[0] + times_fraction(cell[1] - cell[0], x << CELL_BITS)) >> BUCKET_FRACTION_BITS;
  }

  // Calls visit(bucket_of), with the choice between the two made once.
  template <class Visit>
  DEVICE void with_function(const u32 *starts, Visit visit) const {
    if (is_flat)
      visit([&](Rank rank) { return flat_bucket(rank); });
    else
      visit([&](Rank rank) { return bucket(rank, starts); });
  }

  // From the extent of a small sample, with room on both sides for the tails that it missed. Ranks thin out
  // exponentially in many, as do those of floats toward zero, and what lies beyond must fit one bucket.
  DEVICE static BucketMap around(Extent<Rank> seen, u32 buckets) {
    const Rank room = seen.most - seen.least;
    Extent<Rank> wider = {seen.least - lesser(room, seen.least), seen.most + lesser(room, Rank(~seen.most))};
    // Cells then start at round numbers, as the binades of floats do, where the density of ranks doubles.
    wider.least &= ~Rank(0) << greater(bit_length(Rank(wider.most - wider.least)) - CELL_BITS + 1, 0);
    return {wider, Distance<Rank>(wider), buckets, false};
  }

  // By a whole block: fills `starts` from the cells' counts. Returns false if the density has spikes.
  // A cell's keys may lean to one side, so it is weighted as a fuller neighbour, or by the slope from an
  // emptier.
  template <int WARPS>
  DEVICE bool learn(const u32 *counts, u32 samples, u32 *starts, u32 (&warp_totals)[WARPS]) {
    constexpr int EACH = CELLS / (WARPS * WARP);
    const int first = thread_index() * EACH;
    u32 weights[EACH], sum = 0, fullest = 0;
    UNROLL
    for (int i = 0; i < EACH; ++i) {
      const int cell = first + i;
      const u32 own = counts[cell], left = counts[greater(cell - 1, 0)],
                right = counts[lesser(cell + 1, CELLS - 1)];
      const u32 highest = greater(own, greater(left, right));
      sum += weights[i] = 1 + greater(highest, own + (own - lesser(own, lesser(left, right))) / 2);
      fullest = greater(fullest, own);
    }
    const Sums<u32> sums = wide_block_sums(sum, warp_totals);
    const u64 unit = ((u64(buckets) << BUCKET_FRACTION_BITS << 32) - 1) / sums.total;
    u32 before = sums.before;
    UNROLL
    for (int i = 0; i < EACH; before += weights[i++])
      starts[first + i] = u32(before * unit >> 32);
    if (first + EACH == CELLS)
      starts[CELLS] = u32(before * unit >> 32);
    const u32 mean = samples / CELLS, excess = fullest > mean ? fullest - mean : 0;
    const bool uneven = __syncthreads_or(u64(excess) * excess > 30 * mean); // beyond 5.5 standard deviations
    is_flat = !uneven && extent.least == 0 && Rank(~extent.most) == 0;
    return sums.total <= samples + samples / 2 + 4 * CELLS; // the last term allows for a sparse sample
  }
};
