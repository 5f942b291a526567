// Least-significant-digit radix sort with one pass over the data for each digit, after Adinets and
// Merrill's Onesweep. One kernel counts all digits up front. In a pass, each tile learns from its
// predecessors, by look-back, where its keys of each digit go. The first pass takes values straight from
// their source, so indices are never stored unsorted, and no pass writes to the input.
//
// Cost: one read of the keys, then one read and one write of keys and values for each 8 bits in which
// the keys differ.
#include "device/copy_rows.cuh"
#include "device/radix/one_pass.cuh"

namespace sortlab {
namespace {

template <class Order>
__global__ void __launch_bounds__(COUNT_THREADS, COUNT_BLOCKS_PER_SM)
    count_digits(DigitCount count, RadixPass<Order> first, OnePassScratch scratch) {
  let_next_kernel_start();
  count.run(first, scratch, [](auto) { return true; });
}

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    scatter_digit(PassBuffers<typename Tile::Order> buffers, int bit, RadixRows rows, int index,
                  OnePassScratch scratch) {
  SHARED(u32, ticket);
  let_next_kernel_start();

  // Tiles are numbered in the order that blocks start, so a look-back never waits for a block that has not.
  if (threadIdx.x == 0)
    ticket = atomicAdd(&scratch.tickets[index], 1U);
  wait_for_previous_kernel();

  // Skip the pass if all keys share its digit.
  const u32 wanted = scratch.wanted_passes();
  if ((wanted >> index & 1) == 0)
    return;
  const int left = __popc(wanted >> index), done = __popc(wanted) - left;
  __syncthreads();
  scatter_tile<Tile>(buffers.pick(bit, done, left), rows, scratch.histograms + index * RADIX,
                     scratch.statuses, done, ticket);
}

bool supports(const Problem *p) { return is_radix_problem(*p); }

size_t scratch_bytes(const Problem *p) {
  return radix_passes(*p) > 0 ? OnePassScratch(*p, nullptr).bytes : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (radix_passes(p) == 0)
    return copy_rows(p, b, stream);
  const OnePassScratch scratch(p, b.scratch);
  fill_bytes(b.scratch, 0, scratch.zeroed_bytes, stream);
  with_radix_tile(p, [&](auto tile, auto order) {
    using Tile = typename decltype(tile)::type;
    const auto buffers = plan_buffers<Tile>(p, b, scratch, order);
    const DigitCount count(p, scratch);
    const RadixRows tiled = {p.n, u32(radix_tiles_per_row(p)), radix_passes(p)};
    launch(count_digits<decltype(order)>, count.grid(p, false), stream, count, buffers.ways[0][0], scratch);
    for (int index = 0; index < tiled.passes; ++index)
      launch(scatter_digit<Tile>, {p.rows * tiled.blocks_per_row, Tile::THREADS, sizeof(Tile), true}, stream,
             buffers, first_sorted_bit(p) + index * RADIX_BITS, tiled, index, scratch);
  });
  return took(scratch.statuses.name());
}

} // namespace

SORTLAB_VARIANT(sort, radix_one_pass) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "radix_one_pass",
    .summary = "radix sort with one pass for each digit, by look-back",
    .serves = "any rows and n, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Offsets::CONFIGS,
    .edges = RADIX_EDGES,
});

} // namespace sortlab
