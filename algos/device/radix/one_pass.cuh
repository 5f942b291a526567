// The pieces of a one-pass radix sort, whose tiles find their places by look-back.
#pragma once

#include "block/histogram.cuh"
#include "device/radix/radix_tile.cuh"
#include "primitives/look_back.cuh"
#include "primitives/striped.cuh"

namespace sortlab {
namespace {

constexpr int COUNT_THREADS = 512, MOST_COUNTED_AT_ONCE = 1 << 28;
constexpr int COUNT_BLOCKS_PER_SM = blocks_per_sm(COUNT_THREADS, 3);
constexpr int PREFETCH_TILES = 64; // a few microseconds ahead, and a small part of L2

// The keys and values between passes. They are one piece, since interleaved pairs fill both arrays.
inline void take_spare_arrays(const Problem &p, ScratchCutter &cutter, void *&keys, void *&values) {
  const i64 key_bytes = round_up(sortlab_items(&p) * sortlab_key_bytes(p.key), SORTLAB_SCRATCH_ALIGNMENT);
  keys = cutter.take<char>(key_bytes + sortlab_items(&p) * sortlab_value_bytes(&p));
  values = keys ? static_cast<char *>(keys) + key_bytes : nullptr;
}

struct OnePassScratch {
  u64 *histograms; // [row][pass][digit]
  u32 *tickets;    // [pass]: tiles are handed out in the order that blocks start
  u32 *varying;    // a bit for each digit that differs within a row
  size_t zeroed_bytes;
  Offsets statuses; // [tile][digit]
  void *keys = nullptr, *values = nullptr;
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
      take_spare_arrays(p, cutter, keys, values);
      spill = cutter.take<u64>(Interleaved::MOST_SPILLED);
    }
    bytes = cutter.used;
  }

  // A bit for each pass that must run. If all keys are equal, one still has to copy them.
  DEVICE u32 wanted_passes() const { return maximum(*varying, 1); }
};

struct RadixRows {
  i64 n;
  u32 blocks_per_row;
  int passes;
};

struct DigitCount {
  RadixRows rows;
  int copies; // of the counters: lanes use different copies, to avoid bank conflicts
  i64 status_chunks;

  // Enough blocks to fill the GPU once, but none with less than a tile or more than it can count.
  DigitCount(const Problem &p, const OnePassScratch &scratch) {
    const i64 tiles = radix_tiles_per_row(p);
    const i64 to_fill = minimum(ceil_div(i64(COUNT_BLOCKS_PER_SM) * multiprocessors(), p.rows), tiles);
    rows = {p.n, u32(maximum(to_fill, ceil_div(p.n, MOST_COUNTED_AT_ONCE))), radix_passes(p)};
    // Copies pay only if a block has enough keys to make up for clearing them. They take up to 64 KB, and
    // must leave room for the kernel's static arrays.
    constexpr int KEYS_THAT_PAY = 1 << 15, MOST_COUNTER_BYTES = 64 << 10, STATIC_BYTES = 8 << 10;
    const int copy_bytes = maximum(sortlab_key_bytes(p.key), 4) * RADIX * int(sizeof(u32));
    const bool has_room = shared_memory_limit() >= MOST_COUNTER_BYTES + STATIC_BYTES;
    copies =
        p.n / rows.blocks_per_row < KEYS_THAT_PAY ? 1 : MOST_COUNTER_BYTES / copy_bytes / (has_room ? 1 : 2);
    status_chunks = scratch.statuses.bytes(p.rows * tiles * RADIX) / i64(sizeof(Chunk));
  }

  Grid grid(const Problem &p, bool overlaps) const {
    return {p.rows * rows.blocks_per_row, COUNT_THREADS, sizeof(u32) * rows.passes * RADIX * copies,
            overlaps};
  }

  // Each block counts every digit of those keys in a slice of one row for which takes_part(rank) is true.
  template <class Order, class TakesPart>
  DEVICE void run(const RadixPass<Order> &first, const OnePassScratch &scratch, TakesPart takes_part) const {
    // Clear this block's share of the look-back statuses that the passes will use.
    for (i64 i = i64(blockIdx.x) * COUNT_THREADS + threadIdx.x; i < status_chunks;
         i += i64(gridDim.x) * COUNT_THREADS)
      static_cast<Chunk *>(scratch.statuses.memory)[i] = {};

    const i64 row = blockIdx.x / rows.blocks_per_row;
    const Slice own(rows.n, blockIdx.x % rows.blocks_per_row, rows.blocks_per_row);
    const auto *keys = first.keys_in + row * rows.n;
    DigitHistograms<COUNT_THREADS>{&dynamic_shared<u32>(), first.bit, rows.passes, copies}.add(
        first.order, keys + own.first, own.count, keys[0], takes_part,
        scratch.histograms + row * rows.passes * RADIX, scratch.varying);
  }
};

// A digit that all keys of each row share needs no pass, and only the device knows which those are. So each
// pass is given every possible pair of source and destination buffers, and picks the pair that lets the last
// pass write the output.
template <class Order>
struct PassBuffers {
  enum { LAST, TO_OUTPUT, TO_SCRATCH, KINDS };
  RadixPass<Order> ways[2][KINDS]; // [0] reads the input, and [1] an earlier pass's result

  // For the pass over the digit at `bit`, after `done` passes, with `left` to go including this one.
  DEVICE RadixPass<Order> pick(int bit, int done, int left) const {
    const int kind = left == 1 ? LAST : left % 2 == 1 ? TO_OUTPUT : TO_SCRATCH;
    RadixPass<Order> pass = ways[done > 0][kind];
    pass.order = ways[0][0].order; // a constant address in the arguments needs no registers
    pass.bit = bit;
    return pass;
  }
};

// A pass that writes keys and values to separate arrays needs all of L2 for its writes, and does not
// prefetch.
template <class Tile>
DEVICE void prefetch_tile(const RadixPass<typename Tile::Order> &pass, i64 first) {
  if (Tile::PAIRS && !pass.pairs_out)
    return;
  if (!pass.pairs_in)
    prefetch(pass.keys_in + first, Tile::TILE * sizeof(*pass.keys_in));
  else if (pass.pairs_in.is_contiguous(first, Tile::TILE))
    prefetch(&pass.pairs_in[first], Tile::TILE * sizeof(u64));
}

// Which tile of which row.
struct TileOfRow {
  i64 row_start, n, index;
};

// Moves one tile, and finds its place by look-back. `histogram` is that of this pass and row. `epoch` counts
// the passes that have run. The tiles of a row have consecutive tickets.
template <class Tile>
DEVICE void scatter_tile(const RadixPass<typename Tile::Order> &pass, TileOfRow at, const u64 *histogram,
                         Offsets all_statuses, u32 epoch, u32 ticket) {
  SHARED(u64[Tile::THREADS / WARP], warp_totals);
  const i64 tile = at.index, status = i64(ticket) * RADIX + threadIdx.x;
  if (threadIdx.x == 0 && (tile + PREFETCH_TILES + 1) * Tile::TILE <= at.n)
    prefetch_tile<Tile>(pass, at.row_start + (tile + PREFETCH_TILES) * Tile::TILE);

  // The first tile of a row starts the scan from the histogram, so totals are places in the row.
  u64 before = 0;
  if (tile == 0)
    before = block_sums(histogram[threadIdx.x], warp_totals).before;
  const auto announce = [&](u32 size) {
    with_statuses(all_statuses, epoch,
                  [&](auto statuses) { statuses.announce(status, before + size, tile == 0); });
  };
  const auto locate = [&](u32 size) {
    if (tile > 0)
      with_statuses(all_statuses, epoch, [&](auto statuses) {
        before = statuses.sum_before(status, RADIX, tile);
        statuses.announce(status, before + size, true);
      });
    return i64(before);
  };
  dynamic_shared<Tile>().scatter(pass, at.row_start, at.n, tile, announce, locate);
}

// The same for rows of one length. `histograms` points to this pass's histogram of the first row.
template <class Tile>
DEVICE void scatter_tile(const RadixPass<typename Tile::Order> &pass, RadixRows rows, const u64 *histograms,
                         Offsets all_statuses, u32 epoch, u32 ticket) {
  const i64 row = ticket / rows.blocks_per_row;
  scatter_tile<Tile>(pass, TileOfRow{row * rows.n, rows.n, ticket % rows.blocks_per_row},
                     histograms + row * rows.passes * RADIX, all_statuses, epoch, ticket);
}

// For persistent blocks: calls visit(tile) for the tiles that this block draws. They are handed out in order,
// so a look-back only ever waits for a block that is running. `visit` must contain a barrier.
template <class Visit>
DEVICE void for_drawn_tiles(u32 *tickets, u32 tiles, Visit visit) {
  SHARED(u32, ticket);
  NO_UNROLL
  for (;;) {
    if (threadIdx.x == 0)
      ticket = atomicAdd(tickets, 1U);
    __syncthreads();
    if (ticket >= tiles)
      return;
    visit(ticket);
  }
}

// `scratch` has the fields keys and values, from take_spare_arrays, and spill. Without a spill, the outputs
// never hold interleaved pairs, so a pass writes only to the places of its own items.
template <class Tile, class Scratch>
PassBuffers<typename Tile::Order> plan_buffers(const Problem &p, const Buffers &b, const Scratch &scratch,
                                               typename Tile::Order order) {
  using Key = typename Tile::Key;
  using Pass = RadixPass<decltype(order)>;
  const Pass last = {.keys_in = static_cast<const Key *>(b.keys_in),
                     .keys_out = static_cast<Key *>(b.keys_out),
                     .values = ValueSource::of(p, b),
                     .values_out = b.values_out,
                     .order = order,
                     .bit = first_sorted_bit(p)};
  Pass to_output = last, to_scratch = last;
  to_scratch.keys_out = static_cast<Key *>(scratch.keys);
  to_scratch.values_out = scratch.values;
  if (Tile::CAN_INTERLEAVE && !last.values.is_record) {
    if (scratch.spill)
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

} // namespace
} // namespace sortlab
