// The kernels and launches of a one-pass radix sort, for one type of tile. sort/radix/radix_one_pass.cu gives
// the idea and the cost.
#pragma once

#include "device/gate.cuh"
#include "device/radix/one_pass.cuh"

namespace sortlab {
namespace {

template <class Order>
__global__ void __launch_bounds__(COUNT_THREADS, COUNT_BLOCKS_PER_SM)
    count_digits(Gate gate, DigitCount count, RadixPass<Order> first, OnePassScratch scratch) {
  let_next_kernel_start();
  if (gate.is_open())
    count.run(first, scratch, [](auto) { return true; });
}

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    scatter_digit(Gate gate, PassBuffers<typename Tile::Order> buffers, int bit, RadixRows rows, int index,
                  OnePassScratch scratch) {
  SHARED(u32, ticket);
  let_next_kernel_start();

  // Tiles are numbered in the order that blocks start, so a look-back never waits for a block that has not.
  if (threadIdx.x == 0)
    ticket = atomicAdd(&scratch.tickets[index], 1U);
  wait_for_previous_kernel();

  // Skip the pass if all keys share its digit.
  const u32 wanted = scratch.wanted_passes();
  if ((wanted >> index & 1) == 0 || !gate.is_open())
    return;
  const int left = __popc(wanted >> index), done = __popc(wanted) - left;
  __syncthreads();
  scatter_tile<Tile>(buffers.pick(bit, done, left), rows, scratch.histograms + index * RADIX,
                     scratch.statuses, done, ticket);
}

// The problem must have at least one digit to sort by. Its scratch is that of OnePassScratch.
template <class Tile>
sortlab_result sort_by_digits(const Problem &p, const Buffers &b, typename Tile::Order order, Stream stream,
                              Gate gate = {}) {
  const OnePassScratch scratch(p, b.scratch);
  fill_bytes(b.scratch, 0, scratch.zeroed_bytes, stream);
  const auto buffers = plan_buffers<Tile>(p, b, scratch, order);
  const DigitCount count(p, scratch);
  const RadixRows tiled = {p.n, u32(radix_tiles_per_row(p)), radix_passes(p)};
  launch(count_digits<decltype(order)>, count.grid(p, false), stream, gate, count, buffers.ways[0][0],
         scratch);
  for (int index = 0; index < tiled.passes; ++index)
    launch(scatter_digit<Tile>, {p.rows * tiled.blocks_per_row, Tile::THREADS, sizeof(Tile), true}, stream,
           gate, buffers, first_sorted_bit(p) + index * RADIX_BITS, tiled, index, scratch);
  return took(scratch.statuses.name());
}

} // namespace
} // namespace sortlab
