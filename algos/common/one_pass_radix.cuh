// The kernels of radix_one_pass. A GATED sort runs only if a word on the device is set by then. Its blocks
// stay for many tiles, because even blocks that leave at once would cost too much at one a tile.
#pragma once

#include "common/look_back.cuh"
#include "common/radix_tile.cuh"
#include "common/staging.cuh"

namespace {

constexpr int COUNT_THREADS = 512, MOST_COUNTED_AT_ONCE = 1 << 28;
constexpr int COUNT_BLOCKS_PER_SM = blocks_per_sm(COUNT_THREADS, 3);
constexpr int PREFETCH_TILES = 64; // a few microseconds ahead, and a small part of L2

constexpr u32 COUNTED = 1U << 31;

struct OnePassScratch {
  u64 *histograms; // [row][pass][digit]
  u32 *tickets;    // [pass]: tiles are handed out in the order that blocks start
  u32 *varying;    // a bit for each digit that differs within a row, and COUNTED
  size_t zeroed_bytes;
  Offsets statuses;                        // [tile][digit]
  void *keys = nullptr, *values = nullptr; // adjacent, so that they can also hold pairs
  u64 *spill = nullptr;
  size_t bytes;

  OnePassScratch(const Problem &p, void *base) : statuses(Offsets::for_problem(p)) {
    ScratchCutter cutter = {base};
    histograms = cutter.take<u64>(p.rows * radix_passes(p) * RADIX);
    tickets = cutter.take<u32>(radix_passes(p) + 1);
    varying = tickets ? tickets + radix_passes(p) : nullptr;
    zeroed_bytes = cutter.used;
    statuses.memory = cutter.take<char>(statuses.bytes(p.rows * radix_tiles_per_row(p) * RADIX));
    if (radix_passes(p) > 1) {
      keys = cutter.take<char>(sortlab_items(&p) * sortlab_key_bytes(p.key));
      values = cutter.take<char>(sortlab_items(&p) * sortlab_value_bytes(&p));
      spill = cutter.take<u64>(Interleaved::MOST_SPILLED);
    }
    bytes = cutter.used;
  }
};

struct Rows {
  i64 n;
  u32 blocks_per_row;
  int passes;
};

// Each block counts every digit of a slice of one row. On the side, the grid clears the statuses.
// Lanes spread over several copies of the counters, since bank conflicts would cost more than the read.
template <class Order>
__global__ void __launch_bounds__(COUNT_THREADS, COUNT_BLOCKS_PER_SM)
    count_digits(RadixPass<Order> first, Rows rows, int copies, u64 *histograms, Chunk *statuses,
                 i64 status_chunks, u32 *varying, const u32 *gate) {
  using Key = typename Order::Key;
  u32 *counts = &dynamic_shared<u32>(); // [pass][digit][copy]
  u32 *own_copy = counts + (threadIdx.x & (copies - 1));
  let_next_kernel_start();
  wait_for_previous_kernel();
  if (gate && *gate == 0)
    return;
  for (int i = thread_index(); i < rows.passes * RADIX * copies; i += COUNT_THREADS)
    counts[i] = 0;
  for (i64 i = i64(blockIdx.x) * COUNT_THREADS + threadIdx.x; i < status_chunks;
       i += i64(gridDim.x) * COUNT_THREADS)
    statuses[i] = {};
  __syncthreads();

  const auto count_key = [&](Key key) {
    const auto rank = first.order.rank(key) >> first.bit;
    UNROLL
    for (int pass = 0; pass < int(sizeof(Key)); ++pass)
      if (pass < rows.passes)
        atomicAdd(&own_copy[(pass * RADIX + u32(rank >> pass * RADIX_BITS) % RADIX) * copies], 1U);
  };
  const i64 row = blockIdx.x / rows.blocks_per_row, part = blockIdx.x % rows.blocks_per_row;
  const i64 slice = round_up(ceil_div(rows.n, rows.blocks_per_row), 128),
            begin = lesser(part * slice, rows.n);
  const Key *keys = first.keys_in + row * rows.n + begin;
  for_each_key<COUNT_THREADS>(keys, int(lesser(rows.n - begin, slice)), count_key);
  const auto model = first.order.rank(first.keys_in[row * rows.n]) >> first.bit;
  u32 differing = COUNTED;
  __syncthreads();
  for (int i = thread_index(); i < rows.passes * RADIX; i += COUNT_THREADS) {
    u32 sum = 0;
    for (int copy = 0; copy < copies; ++copy)
      sum += counts[i * copies + ((i + copy) & (copies - 1))];
    if (sum != 0)
      atomicAdd(&histograms[row * rows.passes * RADIX + i], u64(sum));
    if (sum != 0 && u32(model >> i / RADIX * RADIX_BITS) % RADIX != u32(i % RADIX))
      differing |= 1U << i / RADIX;
  }
  differing = warp_reduce(differing, [](u32 a, u32 b) { return a | b; });
  if (lane_index() == 0 && (differing & ~observe(varying)) != 0)
    atomicOr(varying, differing);
}

// A digit that all keys of each row share needs no pass, and only the device knows which those are. So a pass
// is given every way between the buffers, and picks the one from which the last will reach the output.
template <class Order>
struct Routes {
  enum { LAST, TO_OUTPUT, TO_SCRATCH, KINDS };
  RadixPass<Order> ways[2][KINDS]; // from the input, or from an earlier pass

  DEVICE RadixPass<Order> pick(int done, int left) const {
    const int kind = left == 1 ? LAST : left % 2 == 1 ? TO_OUTPUT : TO_SCRATCH;
    RadixPass<Order> pass = ways[done > 0][kind];
    pass.order = ways[0][0].order; // at a fixed place, so that it needs no registers
    return pass;
  }
};

// A pass that writes keys and values apart needs all of L2 for its writes, and does not prefetch.
template <class Tile>
DEVICE void prefetch_tile(const RadixPass<typename Tile::Order> &pass, i64 first) {
  if (Tile::PAIRS && !pass.pairs_out)
    return;
  if (!pass.pairs_in)
    prefetch(pass.keys_in + first, Tile::TILE * sizeof(*pass.keys_in));
  else if (pass.pairs_in.is_contiguous(first, Tile::TILE))
    prefetch(&pass.pairs_in[first], Tile::TILE * sizeof(u64));
}

template <class Tile, class Located>
DEVICE void scatter_tile(const RadixPass<typename Tile::Order> &pass, Rows rows, int index, u32 epoch,
                         const OnePassScratch &scratch, u32 ticket, Located located) {
  SHARED(u64[Tile::THREADS / WARP], warp_totals);
  const i64 row = ticket / rows.blocks_per_row, tile = ticket % rows.blocks_per_row;
  if (threadIdx.x == 0 && (tile + PREFETCH_TILES + 1) * Tile::TILE <= rows.n)
    prefetch_tile<Tile>(pass, row * rows.n + (tile + PREFETCH_TILES) * Tile::TILE);
  const i64 status = i64(ticket) * RADIX + threadIdx.x;

  // The first tile of a row starts the scan from the histogram, so totals are places in the row.
  u64 before = 0;
  if (tile == 0)
    before =
        block_sums(scratch.histograms[(row * rows.passes + index) * RADIX + threadIdx.x], warp_totals).before;
  const auto announce = [&](u32 size) {
    with_statuses(scratch.statuses, epoch,
                  [&](auto statuses) { statuses.announce(status, before + size, tile == 0); });
  };
  const auto locate = [&](u32 size) {
    if (tile > 0)
      with_statuses(scratch.statuses, epoch, [&](auto statuses) {
        before = statuses.sum_before(status, RADIX, tile);
        statuses.announce(status, before + size, true);
      });
    located();
    return i64(before);
  };
  dynamic_shared<Tile>().scatter(pass, row * rows.n, rows.n, tile, announce, locate);
}

template <class Tile, bool GATED>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    scatter_digit(Routes<typename Tile::Order> routes, int bit, Rows rows, int index,
                  OnePassScratch scratch) {
  SHARED(u32, ticket);
  const auto take_ticket = [&] {
    if (threadIdx.x == 0)
      ticket = atomicAdd(&scratch.tickets[index], 1U);
  };
  let_next_kernel_start();
  wait_for_previous_kernel();
  const u32 varying = *scratch.varying;
  if (!GATED)
    take_ticket();
  const u32 wanted = varying == COUNTED ? 1 : varying & ~COUNTED; // equal keys still need a copy
  if ((wanted >> index & 1) == 0)
    return;
  if (GATED)
    take_ticket();
  const int left = __popc(wanted >> index), done = __popc(wanted) - left;
  auto pass = routes.pick(done, left);
  pass.bit = bit;
  __syncthreads();
  if (GATED) {
    while (ticket < rows.blocks_per_row) // the next is taken as late as a barrier still follows
      scatter_tile<Tile>(pass, rows, index, done, scratch, ticket, take_ticket);
  } else {
    scatter_tile<Tile>(pass, rows, index, done, scratch, ticket, [] {});
  }
}

template <class Tile>
Routes<typename Tile::Order> plan_routes(const Problem &p, const Buffers &b, const OnePassScratch &scratch,
                                         typename Tile::Order order) {
  using Key = typename Tile::Key;
  using Pass = RadixPass<decltype(order)>;
  const Pass last = {static_cast<const Key *>(b.keys_in),
                     static_cast<Key *>(b.keys_out),
                     ValueSource::of(p, b),
                     b.values_out,
                     order,
                     first_sorted_bit(p)};
  Pass to_output = last, to_scratch = last;
  to_scratch.keys_out = static_cast<Key *>(scratch.keys);
  to_scratch.values_out = scratch.values;
  if (Tile::CAN_INTERLEAVE && !last.values.is_record) {
    to_output.pairs_out =
        Interleaved::in_two_arrays(b.keys_out, b.values_out, sortlab_items(&p), scratch.spill);
    to_scratch.pairs_out = Interleaved::in_one_buffer(scratch.keys, sortlab_items(&p));
  }
  const auto after = [](const Pass &earlier, Pass pass) {
    pass.keys_in = earlier.keys_out;
    pass.values = pass.values.once_stored_in(earlier.values_out);
    pass.pairs_in = earlier.pairs_out;
    return pass;
  };
  return {{{last, to_output, to_scratch},
           {after(to_scratch, last), after(to_scratch, to_output), after(to_output, to_scratch)}}};
}

// Enough blocks to fill the GPU once, but none with less than a tile or more than it can count.
inline u32 count_blocks_per_row(const Problem &p) {
  const i64 to_fill =
      lesser(ceil_div(i64(COUNT_BLOCKS_PER_SM) * multiprocessors(), p.rows), radix_tiles_per_row(p));
  return u32(greater(to_fill, ceil_div(p.n, MOST_COUNTED_AT_ONCE)));
}

// The scratch's first bytes must have been zeroed. A gated sort takes one row.
template <class Tile, bool GATED>
void enqueue_one_pass_sort(const Problem &p, const Buffers &b, const OnePassScratch &scratch,
                           typename Tile::Order order, const u32 *gate, Stream stream) {
  const int passes = radix_passes(p);
  using Key = typename Tile::Key;
  const auto routes = plan_routes<Tile>(p, b, scratch, order);
  const Rows counted = {p.n, count_blocks_per_row(p), passes},
             tiled = {p.n, u32(radix_tiles_per_row(p)), passes};
  const i64 tiles = p.rows * tiled.blocks_per_row;
  // As many copies as fit in 64 KB, if a block has enough keys to pay for clearing them.
  const int copies = p.n / counted.blocks_per_row < 1 << 15 ? 1 : 64 / greater(int(sizeof(Key)), 4);
  launch(count_digits<decltype(order)>,
         {p.rows * counted.blocks_per_row, COUNT_THREADS, sizeof(u32) * passes * RADIX * copies, GATED},
         stream, routes.ways[0][0], counted, copies, scratch.histograms,
         static_cast<Chunk *>(scratch.statuses.memory),
         scratch.statuses.bytes(tiles * RADIX) / i64(sizeof(Chunk)), scratch.varying, gate);
  const i64 blocks = GATED ? lesser(tiles, Tile::BLOCKS_PER_SM * multiprocessors()) : tiles;
  for (int index = 0; index < passes; ++index)
    launch(scatter_digit<Tile, GATED>, {blocks, Tile::THREADS, sizeof(Tile), true}, stream, routes,
           first_sorted_bit(p) + index * RADIX_BITS, tiled, index, scratch);
}

} // namespace
