// The fallback of radix_msd for skewed keys. The most frequent (heavy) keys are set aside, and the rest get
// an LSD radix sort, after DovetailSort ("Parallel Integer Sort: Theory and Practice"):
//   1. count the heavy keys by class, and the light keys' digits;
//   2. a stable pass puts the light keys first, and the heavy keys behind them in sorted order;
//   3. one pass for each digit sorts the light keys;
//   4. a last pass interleaves the two sorted parts.
// If heavy keys are too rare to pay for steps 2 and 4, all keys count as light.
//
// The kernels return at once unless radix_msd has given up. Their blocks are persistent, because launching
// one block for each tile would cost too much even then.
#pragma once

#include "device/radix/one_pass.cuh"
#include "primitives/merge_path.cuh"
#include "sort/msd/msd_job.cuh"

namespace sortlab::msd {
namespace {

template <class Order>
struct Fallback {
  PassBuffers<Order> buffers;
  OnePassScratch scratch;
  u32 n;
  State<typename Order::Rank> *state;

  DEVICE bool is_on() const {
    follow_previous_kernel();
    return state->way == NOT_BY_MSD;
  }
  DEVICE const RadixPass<Order> &input() const { return buffers.ways[0][0]; }
  DEVICE bool peels() const { return state->heavy.count > 0; }
  DEVICE u32 light_count() const { return u32(state->class_sizes[0]); }
};

// Step 1.
template <class Order>
__global__ void __launch_bounds__(COUNT_THREADS, COUNT_BLOCKS_PER_SM)
    count_classes_and_digits(Fallback<Order> job, DigitCount count) {
  SHARED(HeavyKeys<typename Order::Rank>, heavy);
  SHARED(u32[RADIX], sizes);
  if (!job.is_on())
    return;
  if (!job.peels())
    return count.run(job.input(), job.scratch, [](auto) { return true; });
  heavy.copy_from(job.state->heavy);
  if (threadIdx.x < RADIX)
    sizes[threadIdx.x] = 0;
  count.run(job.input(), job.scratch, [&](auto rank) {
    const u32 own_class = heavy.class_of(rank);
    atomicAdd(&sizes[own_class], 1U);
    return own_class == 0;
  });
  if (threadIdx.x < RADIX && sizes[threadIdx.x] != 0)
    atomicAdd(&job.state->class_sizes[threadIdx.x], u64(sizes[threadIdx.x]));
}

template <class Tile>
DEVICE void scatter_tiles(const RadixPass<typename Tile::Order> &pass, u32 n, const u64 *histogram,
                          Offsets statuses, u32 epoch, u32 *tickets) {
  const RadixRows rows = {n, ceil_div(n, Tile::TILE), 0};
  for_drawn_tiles(tickets, rows.blocks_per_row,
                  [&](u32 tile) { scatter_tile<Tile>(pass, rows, histogram, statuses, epoch, tile); });
}

// Step 2. It writes to scratch; but if no key is light, it completes the sort and writes the output.
template <class Tile, class Order>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM) scatter_classes(Fallback<Order> job) {
  SHARED(HeavyKeys<typename Order::Rank>, heavy);
  if (!job.is_on() || !job.peels())
    return;
  heavy.copy_from(job.state->heavy);
  auto way = job.buffers.pick(0, 0, job.light_count() == 0 ? 1 : 2);
  way.pairs_in = {}; // known here, so that the code that reads pairs drops out
  scatter_tiles<Tile>(way.ordered_by(ByClass<Order>{way.order, &heavy}, 0), job.n, job.state->class_sizes,
                      job.scratch.statuses, 0, &job.state->class_tickets);
}

// Step 3, for the digit with this index.
template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    scatter_light_digit(Fallback<typename Tile::Order> job, int index) {
  if (!job.is_on())
    return;
  const bool peels = job.peels();
  u32 wanted = job.scratch.wanted_passes();
  if (peels && __popc(wanted) % 2 == 1)
    wanted |= wanted + 1; // an extra pass, so that the light keys end in the heavy keys' buffer
  if ((wanted >> index & 1) == 0)
    return;
  const int left = __popc(wanted >> index), done = __popc(wanted) - left + peels;
  scatter_tiles<Tile>(job.buffers.pick(job.input().bit + index * RADIX_BITS, done, left + peels),
                      peels ? job.light_count() : job.n, job.scratch.histograms + index * RADIX,
                      job.scratch.statuses, done, &job.scratch.tickets[index]);
}

template <class Tile>
constexpr int DOVETAILS_PER_SM = Tile::ITEM_BYTES <= 8 ? 6 : 4;

// Step 4. The scratch holds 2 * RADIX pieces, each of which moves as a whole: first the runs of light keys
// that lie between one heavy key and the next, and then the runs of heavy keys.
template <class Tile>
__global__ void __launch_bounds__(RADIX, blocks_per_sm(RADIX, DOVETAILS_PER_SM<Tile>))
    dovetail(Fallback<typename Tile::Order> job) {
  SHARED(u32[2 * RADIX], starts);
  SHARED(u32[2 * RADIX], shifts);
  SHARED(u32[RADIX / WARP], warp_totals);
  if (!job.is_on() || !job.peels() || job.light_count() == 0)
    return;
  using Key = typename Tile::Key;
  using Value = typename Tile::Value;
  const auto &pass = job.buffers.ways[1][job.buffers.LAST];
  const u32 n = job.n, light = job.light_count(), own = threadIdx.x;
  const auto item_at = [&](u32 i, Value &value) {
    if constexpr (Tile::CAN_INTERLEAVE) {
      value = u32(pass.pairs_in.pieces[0][i] >> 32);
      return Key(pass.pairs_in.pieces[0][i]);
    } else {
      if constexpr (Tile::PAIRS)
        value = static_cast<const Value *>(pass.values.stored)[i];
      return pass.keys_in[i];
    }
  };

  // Thread c finds where the two pieces of class c start, and how far they move.
  const u32 lighter = own == 0 ? 0
                      : own > job.state->heavy.count
                          ? light
                          : first_where(0U, light, [&](u32 i) {
                              Value unused;
                              return pass.order.rank(item_at(i, unused)) > job.state->heavy.ranks[own];
                            });
  const u32 size = own > 0 ? u32(job.state->class_sizes[own]) : 0,
            heavy_before = block_sums(size, warp_totals).before;
  starts[own] = lighter;
  shifts[own] = heavy_before + size;
  starts[RADIX + own] = light + heavy_before;
  shifts[RADIX + own] = lighter - light;
  __syncthreads();

  // Move every item by the shift of its piece.
  constexpr u32 IN_FLIGHT = 8, STEP = IN_FLIGHT * RADIX;
  for (u32 first = blockIdx.x * STEP + own; first < n; first += gridDim.x * STEP) {
    Key keys[IN_FLIGHT];
    Value values[IN_FLIGHT];
    UNROLL
    for (u32 k = 0; k < IN_FLIGHT; ++k)
      keys[k] = item_at(minimum(first + k * RADIX, n - 1), values[k]);
    int piece = first_where(1, 2 * RADIX, [&](int later) { return starts[later] > first; }) - 1;
    UNROLL
    for (u32 k = 0; k < IN_FLIGHT; ++k) {
      const u32 i = first + k * RADIX;
      if (i >= n)
        break;
      while (piece + 1 < 2 * RADIX && starts[piece + 1] <= i)
        ++piece;
      pass.keys_out[i + shifts[piece]] = keys[k];
      if constexpr (Tile::PAIRS)
        static_cast<Value *>(pass.values_out)[i + shifts[piece]] = values[k];
    }
  }
}

// For one row, and any values but records. The state starts the scratch memory.
template <class Tile>
void enqueue_fallback(const Problem &p, const Buffers &b, const OnePassScratch &scratch,
                      typename Tile::Order order, Stream stream) {
  using Order = decltype(order);
  using ClassTile = RadixTile<ByClass<Order>, typename Tile::Value>;
  const DigitCount count(p, scratch);
  const Fallback<Order> job = {plan_buffers<Tile>(p, b, scratch, order), scratch, u32(p.n),
                               static_cast<State<typename Order::Rank> *>(b.scratch)};
  const i64 tiles = radix_tiles_per_row(p), sms = multiprocessors();
  const Grid scattering = {minimum(tiles, Tile::BLOCKS_PER_SM * sms), Tile::THREADS, sizeof(Tile), true};
  launch(count_classes_and_digits<Order>, count.grid(p, true), stream, job, count);
  // A kernel that starts early inherits the last one's split between shared memory and L1, which would leave
  // these passes too little L1. In a large sort, a full wait costs little.
  constexpr i64 WAITS_FROM = 1 << 23;
  launch(scatter_classes<ClassTile, Order>,
         {scattering.blocks, Tile::THREADS, sizeof(Tile), p.n < WAITS_FROM}, stream, job);
  for (int index = 0; index < radix_passes(p); ++index)
    launch(scatter_light_digit<Tile>, scattering, stream, job, index);
  launch(dovetail<Tile>, {minimum(2 * tiles, DOVETAILS_PER_SM<Tile> * sms), RADIX, 0, true}, stream, job);
}

} // namespace
} // namespace sortlab::msd
