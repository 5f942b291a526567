// A monotonic, piecewise linear map from ranks to buckets of about equal size, learnt from a sample. The
// ranks are cut into cells of equal width, each cell gets buckets in proportion to its share of the sample,
// and within a cell the map is a straight line. That suits smooth distributions, of floats too, but not very
// frequent keys, of which it can make room for only one. A rough distribution gets more buckets, so that the
// map's errors still leave each small enough.
#pragma once

#include "core/digits.cuh"
#include "primitives/bin_sorter.cuh"
#include "sort/msd/frequent_key.cuh"

namespace sortlab::msd {

constexpr int CELL_BITS = 12, CELLS = 1 << CELL_BITS, BUCKET_FRACTION_BITS = 15;

template <class Rank>
struct BucketMap {
  Extent<Rank> extent;
  Distance<Rank> distance;
  u32 buckets; // besides those that the frequent key adds

  bool is_flat; // the ranks spread evenly over all that there are, so no table is needed
  FrequentKey<Rank> frequent;

  DEVICE u32 position(Rank rank) const { return distance(minimum(maximum(rank, extent.least), extent.most)); }

  DEVICE u32 flat_bucket(Rank rank) const {
    return times_fraction(u32(rank >> (8 * sizeof(Rank) - 32)), buckets);
  }

  // starts[c] is the bucket at which cell c starts, with a fraction.
  DEVICE u32 bucket(Rank rank, const u32 *starts) const {
    const u32 x = position(rank), *cell = starts + (x >> (32 - CELL_BITS));
    return (cell[0] + times_fraction(cell[1] - cell[0], x << CELL_BITS)) >> BUCKET_FRACTION_BITS;
  }

  // Calls visit(bucket_of) with the cheapest function of a word's rank and tag that serves. A kernel that is
  // short of registers can do without the one that assumes no frequent key.
  template <bool SAVES_REGISTERS = false, class Visit>
  DEVICE void with_function(const u32 *starts, Visit visit) const {
    if (is_flat)
      visit([&](Rank rank, u32 = 0) { return flat_bucket(rank); });
    else if (SAVES_REGISTERS || frequent.exists)
      visit([&](Rank rank, u32 tag = 0) { return frequent.bucket(rank, tag, bucket(rank, starts)); });
    else
      visit([&](Rank rank, u32 = 0) { return bucket(rank, starts); });
  }

  // Gives the frequent key its share of the buckets. It also splits the bucket in which it lies.
  DEVICE void make_room(float share, u32 n, int position_shift) {
    const u32 its_own = minimum(u32(share * float(buckets)) + 1, buckets - 2);
    frequent.tag_scale = u32((u64(its_own) << (32 - position_shift)) / n);
    frequent.added_at = 1;
    frequent.added_above = its_own + 1;
    buckets -= frequent.added_above;
  }

  // Covers the range of a small sample, and as much again on each side for the tails that the sample missed.
  // The keys that lie beyond even that must fit into the first or the last bucket.
  DEVICE static BucketMap around(Extent<Rank> seen, u32 buckets, FrequentKey<Rank> frequent = {}) {
    const Rank room = seen.most - seen.least;
    Extent<Rank> wider = {seen.least - minimum(room, seen.least),
                          seen.most + minimum(room, Rank(~seen.most))};
    // Align the cells, so that none straddles a change of a float's exponent, where the keys for each rank
    // double.
    wider.least &= ~Rank(0) << maximum(bit_length(Rank(wider.most - wider.least)) - CELL_BITS + 1, 0);
    return {wider, Distance<Rank>(wider), buckets, false, frequent};
  }

  // By a whole block: fills `starts` from the cells' counts, which leave the frequent key out. Returns false
  // if the distribution is too skewed. The density may change within a cell, so a cell's weight is an upper
  // estimate: its fuller neighbour's count, or its own extrapolated from its emptier neighbour's. The more
  // the weights exceed the counts, the rougher the distribution is. `slack` is the share by which they may.
  template <int WARPS>
  DEVICE bool learn(const u32 *counts, u32 samples, u32 spare_buckets, float slack, u32 *starts,
                    u32 (&warp_totals)[WARPS]) {
    constexpr int EACH = CELLS / (WARPS * WARP);
    const int first = thread_index() * EACH;
    u32 weights[EACH], sum = 0, fullest = 0;
    UNROLL
    for (int i = 0; i < EACH; ++i) {
      const int cell = first + i;
      const u32 own = counts[cell], left = counts[maximum(cell - 1, 0)],
                right = counts[minimum(cell + 1, CELLS - 1)];
      const u32 highest = maximum(own, maximum(left, right));
      weights[i] = 1 + maximum(highest, own + (own - minimum(own, minimum(left, right))) / 2);
      sum += weights[i];
      fullest = maximum(fullest, own);
    }

    // A scan of the weights, scaled to the number of buckets, gives each cell its start.
    const Sums<u32> sums = block_sums(sum, warp_totals);
    const u32 excess_weight =
        sums.total - minimum(samples + 4 * CELLS, sums.total);  // a sparse sample has some
    buckets += excess_weight > samples / 4 ? spare_buckets : 0; // normal floats have a sixth, and need none
    const u64 unit = ((u64(buckets) << BUCKET_FRACTION_BITS << 32) - 1) / sums.total;
    u32 before = sums.before;
    UNROLL
    for (int i = 0; i < EACH; before += weights[i++])
      starts[first + i] = u32(before * unit >> 32);
    if (first + EACH == CELLS)
      starts[CELLS] = u32(before * unit >> 32);

    // The table is not needed if no cell is more than about 5.5 standard deviations above the mean.
    constexpr u32 MOST_VARIANCES = 30;
    const u32 mean = samples / CELLS, excess = fullest > mean ? fullest - mean : 0;
    const bool uneven = __syncthreads_or(u64(excess) * excess > MOST_VARIANCES * mean);
    frequent.first_bucket = bucket(frequent.rank, starts) + 1;
    is_flat = !uneven && !frequent.exists && extent.least == 0 && Rank(~extent.most) == 0;
    return float(excess_weight) <= slack * float(samples);
  }
};

} // namespace sortlab::msd
