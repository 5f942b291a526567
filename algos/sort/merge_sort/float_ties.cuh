// Makes an unstable sort of float ranks stable afterwards. Only zeros and NaNs tie without being identical,
// so it is enough to copy those from the input, in order, over the two stretches that they fill in the
// output. Unlike device/restore_floats.cuh, it takes its census from sorted tiles, and so needs no second
// read. They stay apart because a shared kernel is 9% to 21% slower on bf16 keys with many NaNs.
#pragma once

#include "primitives/collectives.cuh"
#include "primitives/merge_path.cuh"

namespace sortlab {
namespace {

constexpr int TIES = 2; // the kinds: zeros and NaNs

// Of one tile, for the zeros and for the NaNs: how many keys go before them, and how many there are.
struct TieCensus {
  u32 before[TIES], tied[TIES];
};

template <class Order>
DEVICE typename Order::Rank tied_rank(const Order &order, int tie) {
  return order.rank(typename Order::Key(tie == 0 ? 0 : order.sign - 1));
}

// Warp 0 finds the zeros among a block's sorted ranks, and warp 1 the NaNs.
template <class Order, class Ranks>
DEVICE void take_census(const Order &order, Ranks &sorted, int count, TieCensus &census) {
  if (warp_index() >= TIES)
    return;
  const auto rank = tied_rank(order, warp_index());
  const i64 first = warp_first_where(0, count, [&](i64 i) { return sorted[u32(i)] >= rank; });
  const i64 end = warp_first_where(first, count, [&](i64 i) { return sorted[u32(i)] > rank; });
  if (lane_index() == 0) {
    census.before[warp_index()] = u32(first);
    census.tied[warp_index()] = u32(end - first);
  }
}

// Copies one tile's keys of the given rank to `out`. Each warp takes a consecutive piece.
template <class Shape, class Order, class Key>
DEVICE void copy_tied(const Order &order, typename Order::Rank rank, const Key *tile, int count, Key *out,
                      u32 (&warp_totals)[Shape::THREADS / WARP]) {
  const int first = warp_index() * WARP * Shape::ITEMS + lane_index();
  Key keys[Shape::ITEMS];
  u32 tied = 0; // a bit for each of the thread's keys
  UNROLL
  for (int i = 0; i < Shape::ITEMS; ++i)
    keys[i] = tile[minimum(first + i * WARP, count - 1)];
  UNROLL
  for (int i = 0; i < Shape::ITEMS; ++i)
    tied |= u32(first + i * WARP < count && order.rank(keys[i]) == rank) << i;
  out += __shfl_sync(ALL_LANES, block_sums(u32(__popc(tied)), warp_totals).before, 0);
  UNROLL
  for (int i = 0; i < Shape::ITEMS; ++i) {
    const u32 lanes = __ballot_sync(ALL_LANES, tied >> i & 1);
    if (tied >> i & 1)
      out[__popc(lanes & ((1U << lane_index()) - 1))] = keys[i];
    out += __popc(lanes);
  }
}

// A block takes neighbouring tiles, and reads only those that hold ties.
template <class Shape, class Order, class Key = typename Order::Key>
DEVICE void restore_ties(Order order, const Key *in, Key *out, i64 n, const TieCensus *censuses) {
  SHARED(u32[Shape::THREADS / WARP], warp_totals);
  const u32 tiles = u32(ceil_div(n, Shape::TILE)), each = ceil_div(tiles, gridDim.x);
  const u32 first = blockIdx.x * each, end = minimum(first + each, tiles);
  NO_UNROLL
  for (int tie = 0; tie < TIES; ++tie) {
    // Find where in the output this block's first tied key goes.
    u32 before = 0;
    bool has_ties = false;
    for (u32 tile = threadIdx.x; tile < tiles; tile += Shape::THREADS) {
      before += censuses[tile].before[tie] + (tile < first ? censuses[tile].tied[tie] : 0);
      has_ties |= first <= tile && tile < end && censuses[tile].tied[tie] > 0;
    }
    if (!__syncthreads_or(has_ties))
      continue;

    // Copy the tied keys of its tiles, in input order.
    Key *to = out + block_sums(before, warp_totals).total;
    for (u32 tile = first; tile < end; to += censuses[tile++].tied[tie])
      if (censuses[tile].tied[tie] > 0) {
        __syncthreads();
        copy_tied<Shape>(order, tied_rank(order, tie), in + i64(tile) * Shape::TILE,
                         int(minimum(n - i64(tile) * Shape::TILE, Shape::TILE)), to, warp_totals);
      }
  }
}

template <class Shape, class Order, class Key = typename Order::Key>
__global__ void __launch_bounds__(Shape::THREADS)
    restore_all_ties(Order order, const Key *in, Key *out, i64 n, const TieCensus *censuses) {
  wait_for_previous_kernel();
  restore_ties<Shape>(order, in, out, n, censuses);
}

} // namespace
} // namespace sortlab
