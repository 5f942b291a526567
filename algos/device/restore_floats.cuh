// For sorts of floats without values that recover keys from their ranks, and so lose the sign of a zero and
// the bits of a NaN. Only those keys tie without being identical, so it is enough to copy them from the
// input, in order, over the two stretches that they fill in the output. A census of each slice of the input
// says where.
//
// Cost: a read of the slices that hold such keys, and another of all keys if the sort has taken no census.
#pragma once

#include "core/row_job.cuh"
#include "core/shapes.cuh"
#include "primitives/collectives.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/staging.cuh"

namespace sortlab {
namespace {

constexpr int TIES = 2; // the kinds: zeros and NaNs

// Of one slice, for the zeros and for the NaNs: how many keys go before them, and how many there are.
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

// Appends one tile's tied keys of each kind to `to`, and returns how many. Each warp takes a consecutive
// piece.
template <class Shape, class Order, class Key>
DEVICE u32 copy_tied(const Order &order, const Key *tile, int count, Key *(&to)[TIES],
                     u32 (&warp_totals)[Shape::THREADS / WARP]) {
  static_assert(Shape::TILE < 1 << 16, "one scan counts both kinds, in the halves of a word");
  const int first = warp_index() * WARP * Shape::ITEMS + lane_index();
  Key keys[Shape::ITEMS];
  u32 tied[TIES] = {}; // a bit for each of the thread's keys
  UNROLL
  for (int i = 0; i < Shape::ITEMS; ++i)
    keys[i] = tile[minimum(first + i * WARP, count - 1)];
  UNROLL
  for (int i = 0; i < TIES * Shape::ITEMS; ++i) {
    const int tie = i % TIES, item = i / TIES;
    tied[tie] |= u32(first + item * WARP < count && order.rank(keys[item]) == tied_rank(order, tie)) << item;
  }
  const Sums<u32> sums = block_sums(u32(__popc(tied[0]) | __popc(tied[1]) << 16), warp_totals);
  const u32 before_warp = __shfl_sync(ALL_LANES, sums.before, 0);
  UNROLL
  for (int tie = 0; tie < TIES; ++tie) {
    Key *out = to[tie] + u16(before_warp >> 16 * tie);
    to[tie] += u16(sums.total >> 16 * tie);
    if (!__any_sync(ALL_LANES, tied[tie] != 0))
      continue;
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i) {
      const u32 lanes = __ballot_sync(ALL_LANES, tied[tie] >> i & 1);
      if (tied[tie] >> i & 1)
        out[__popc(lanes & ((1U << lane_index()) - 1))] = keys[i];
      out += __popc(lanes);
    }
  }
  return u16(sums.total) + (sums.total >> 16);
}

// A block takes neighbouring slices, and reads only those that hold ties.
template <class Shape, class Order, class Key = typename Order::Key>
DEVICE void restore_ties(Order order, const Key *in, Key *out, u32 n, u32 slice, const TieCensus *censuses) {
  SHARED(u32[TIES][Shape::THREADS / WARP], warp_totals);
  const u32 slices = ceil_div(n, slice), each = ceil_div(slices, gridDim.x);
  const u32 first = blockIdx.x * each, end = minimum(first + each, slices);

  // Find where in the output this block's first tied key of each kind goes.
  u32 before[TIES] = {};
  bool has_ties = false;
  for (u32 i = threadIdx.x; i < slices; i += Shape::THREADS) {
    UNROLL
    for (int tie = 0; tie < TIES; ++tie) {
      before[tie] += censuses[i].before[tie] + (i < first ? censuses[i].tied[tie] : 0);
      has_ties |= first <= i && i < end && censuses[i].tied[tie] > 0;
    }
  }
  if (!__syncthreads_or(has_ties))
    return;

  // Copy the tied keys of its slices, in input order.
  Key *to[TIES] = {out + block_sums(before[0], warp_totals[0]).total,
                   out + block_sums(before[1], warp_totals[1]).total};
  for (u32 i = first; i < end; ++i)
    for (u32 from = i * slice, left = censuses[i].tied[0] + censuses[i].tied[1]; left > 0;
         from += Shape::TILE) {
      __syncthreads();
      left -= copy_tied<Shape>(order, in + from, int(minimum(n - from, Shape::TILE)), to, warp_totals[0]);
    }
}

// `slice` is a multiple of the tile. Nothing is done if there is a flag, and it is zero.
template <class Shape, class Order>
__global__ void __launch_bounds__(Shape::THREADS)
    restore_all_ties(RowJob<Order> job, u32 n, u32 slice, const TieCensus *censuses, const u32 *is_needed) {
  wait_for_previous_kernel();
  if (!is_needed || *is_needed != 0)
    restore_ties<Shape>(job.order, job.in(), job.out(), n, slice, censuses);
}

template <class Shape, class Order>
__global__ void __launch_bounds__(Shape::THREADS)
    count_ties(RowJob<Order> job, u32 n, u32 slice, TieCensus *censuses, const u32 *is_needed) {
  SHARED(u32[2 * TIES][Shape::THREADS / WARP], warp_totals);
  follow_previous_kernel();
  if (*is_needed == 0)
    return;
  TieCensus own = {};
  for_each_key<Shape::THREADS>(job.in() + blockIdx.x * slice, int(minimum(n - blockIdx.x * slice, slice)),
                               [&](auto key) {
                                 UNROLL
                                 for (int tie = 0; tie < TIES; ++tie) {
                                   own.before[tie] += job.order.rank(key) < tied_rank(job.order, tie);
                                   own.tied[tie] += job.order.rank(key) == tied_rank(job.order, tie);
                                 }
                               });
  UNROLL
  for (int tie = 0; tie < TIES; ++tie) {
    own.before[tie] = block_sums(own.before[tie], warp_totals[tie]).total;
    own.tied[tie] = block_sums(own.tied[tie], warp_totals[TIES + tie]).total;
  }
  if (threadIdx.x == 0)
    censuses[blockIdx.x] = own;
}

constexpr int MOST_CENSUSES = 512;

// For one row of up to 2^31 keys, after a kernel that sets *is_needed if some key has lost bits.
template <class Key>
void restore_floats(const Problem &p, const Buffers &b, const u32 *is_needed, TieCensus *censuses,
                    Stream stream) {
  using Tile = Shape<512, 8>;
  using Floats = Order<Key, Kind::FLOAT>;
  const u32 slice = u32(round_up(ceil_div(p.n, MOST_CENSUSES), Tile::TILE));
  const Grid grid = {ceil_div(p.n, slice), Tile::THREADS, 0, true};
  const RowJob job(p, b, Floats::of(p));
  launch(count_ties<Tile, Floats>, grid, stream, job, u32(p.n), slice, censuses, is_needed);
  launch(restore_all_ties<Tile, Floats>, grid, stream, job, u32(p.n), slice, censuses, is_needed);
}

} // namespace
} // namespace sortlab
