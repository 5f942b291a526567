// Reading a bucket that lies in many runs, as if it were one array.
#pragma once

#include "device/splitters/levels.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {
namespace {

// A batch of runs in shared memory. Positions count a bucket's items through all of its runs.
template <int THREADS>
struct RunTable {
  static constexpr int RUNS = MOST_BATCHED_RUNS, WARPS = THREADS / WARP;
  static_assert(RUNS <= THREADS);

  struct alignas(8) Run {
    u32 end, shift; // the position after its last item; from a position to the item's place in memory
  };
  Run runs[RUNS];
  u32 warp_totals[WARPS], warp_starts[WARPS];

  struct Totals {
    u32 items, items_before; // in these runs; and in the same tiles, of the earlier buckets
  };

  // Loads the runs from `first_tile` on, which follow `before` items. Ends with a barrier.
  DEVICE Totals load(Column column, u32 first_tile, u32 before) {
    const u32 tile = first_tile + threadIdx.x;
    const bool has_run = threadIdx.x < column.batch && tile < column.tiles;
    const u32 start = has_run ? column.start(tile) : 0, size = has_run ? column.end(tile) - start : 0;
    if (const u32 of_warp = warp_sum(start); lane_index() == 0)
      warp_starts[warp_index()] = of_warp;
    const Sums<u32> sums = block_sums(size, warp_totals);
    const u32 position = before + sums.before;
    if (threadIdx.x < RUNS)
      runs[threadIdx.x] = {position + size, column.first_item + tile * column.tile_items + start - position};
    const u32 all_starts = warp_sum(lane_index() < WARPS ? warp_starts[lane_index()] : 0);
    __syncthreads();
    return {sums.total, all_starts};
  }

  // Calls visit(position, from) for the positions of [begin, end), which must lie in the loaded runs. Each
  // warp takes a share, and finds its first run by two ballots.
  template <class Visit>
  DEVICE void for_each_loaded(u32 begin, u32 end, Visit visit) const {
    constexpr int STRIDE = RUNS / WARP, IN_FLIGHT = 4;
    const u32 share = ceil_div(end - begin, THREADS) * WARP, first = begin + warp_index() * share;
    if (first >= end)
      return;
    const auto ended = [&](int run) { return __popc(__ballot_sync(ALL_LANES, runs[run].end <= first)); };
    const int coarse = STRIDE * ended(lane_index() * STRIDE + STRIDE - 1);
    const Run *next = runs + coarse + ended(coarse + lane_index() % STRIDE) / (WARP / STRIDE);
    Run run = *next;
    const u32 stop = minimum(first + share, end);
    NO_UNROLL
    for (u32 position = first + lane_index(); position < stop; position += IN_FLIGHT * WARP) {
      u32 shifts[IN_FLIGHT];
      UNROLL
      for (int i = 0; i < IN_FLIGHT; ++i) {
        NO_UNROLL
        while (minimum(position + i * WARP, stop - 1) >= run.end)
          run = *++next;
        shifts[i] = run.shift;
      }
      UNROLL
      for (int i = 0; i < IN_FLIGHT; ++i)
        if (position + i * WARP < stop)
          visit(position + i * WARP, position + i * WARP + shifts[i]);
    }
  }

  // The same for any positions from the bookmark on. With `is_loaded`, they are all in the table already.
  template <class Visit>
  DEVICE void for_each(Column column, Bookmark from, bool is_loaded, u32 begin, u32 end, Visit visit) {
    NO_UNROLL
    for (; begin < end; from.parent_tile += column.batch) {
      from.before = is_loaded ? end : from.before + load(column, from.parent_tile, from.before).items;
      if (const u32 stop = minimum(from.before, end); begin < stop) {
        for_each_loaded(begin, stop, visit);
        begin = stop;
      }
    }
  }
};

// The items of one tile or bucket, from position `begin` of their segment on.
template <int THREADS>
struct Gather {
  RunTable<THREADS> &table;
  Column column; // without `starts`, the segment is a row of the input
  Bookmark from;
  bool is_loaded;

  // Calls visit(slot, from) for each item. A barrier must pass between two calls.
  template <class Visit>
  DEVICE void for_each(u32 begin, u32 count, Visit visit) const {
    if (column.starts)
      return table.for_each(column, from, is_loaded, begin, begin + count,
                            [&](u32 position, u32 place) { visit(position - begin, place); });
    for (u32 slot = threadIdx.x; slot < count; slot += THREADS)
      visit(slot, column.first_item + begin + slot);
  }
};

} // namespace
} // namespace sortlab
