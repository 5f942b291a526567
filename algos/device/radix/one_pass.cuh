// The pieces of a one-pass radix sort, for radix_one_pass, the fallback of radix_msd, and long segments.
#pragma once

#include "core/digits.cuh"
#include "primitives/look_back.cuh"
#include "primitives/staging.cuh"
#include "device/radix/radix_tile.cuh"

namespace sortlab {
namespace {

constexpr int COUNT_THREADS = 512, MOST_COUNTED_AT_ONCE = 1 << 28;
constexpr int COUNT_BLOCKS_PER_SM = blocks_per_sm(COUNT_THREADS, 3);
constexpr int SLICE_ALIGNMENT = 128;
constexpr int PREFETCH_TILES = 64; // a few microseconds ahead, and a small part of L2

struct OnePassScratch {
  u64 *histograms; // [row][pass][digit]
  u32 *tickets;    // [pass]: tiles are handed out in the order that blocks start
  u32 *varying;    // a bit for each digit that differs within a row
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

  // A bit for each pass that must run. If all keys are equal, one still has to copy them.
  DEVICE u32 wanted_passes() const { return maximum(*varying, 1); }
};

struct Rows {
  i64 n;
  u32 blocks_per_row;
  int passes;
};

struct DigitCount {
  Rows rows;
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
    using Key = typename Order::Key;
    SHARED(u32, differing);
    u32 *counts = &dynamic_shared<u32>(); // [pass][digit][copy]
    u32 *own_copy = counts + (threadIdx.x & (copies - 1));

    // Clear the counters, and this block's share of the look-back statuses that the passes will use.
    for (int i = thread_index(); i < rows.passes * RADIX * copies; i += COUNT_THREADS)
      counts[i] = 0;
    if (threadIdx.x == 0)
      differing = 0;
    for (i64 i = i64(blockIdx.x) * COUNT_THREADS + threadIdx.x; i < status_chunks;
         i += i64(gridDim.x) * COUNT_THREADS)
      static_cast<Chunk *>(scratch.statuses.memory)[i] = {};
    __syncthreads();

    // Count in shared memory.
    const i64 row = blockIdx.x / rows.blocks_per_row, part = blockIdx.x % rows.blocks_per_row;
    const i64 slice = round_up(ceil_div(rows.n, rows.blocks_per_row), SLICE_ALIGNMENT),
              begin = minimum(part * slice, rows.n);
    const Key *keys = first.keys_in + row * rows.n;
    const auto digit = [&](auto rank, int pass) {
      return u32(rank >> first.bit >> pass * RADIX_BITS) % RADIX;
    };
    const auto first_rank = first.order.rank(keys[0]);
    for_each_key<COUNT_THREADS>(keys + begin, int(minimum(rows.n - begin, slice)), [&](Key key) {
      const auto rank = first.order.rank(key);
      if (!takes_part(rank))
        return;
      UNROLL
      for (int pass = 0; pass < int(sizeof(Key)); ++pass)
        if (pass < rows.passes)
          atomicAdd(&own_copy[(pass * RADIX + digit(rank, pass)) * copies], 1U);
    });
    __syncthreads();

    // Add the copies to the global histograms. A digit varies if some key differs in it from the row's first.
    for (int i = thread_index(); i < rows.passes * RADIX; i += COUNT_THREADS) {
      u32 sum = 0;
      for (int copy = 0; copy < copies; ++copy)
        sum += counts[i * copies + ((i + copy) & (copies - 1))];
      if (sum != 0)
        atomicAdd(&scratch.histograms[row * rows.passes * RADIX + i], u64(sum));
      if (sum != 0 && digit(first_rank, i / RADIX) != u32(i % RADIX))
        atomicOr(&differing, 1U << i / RADIX);
    }
    __syncthreads();
    if (threadIdx.x == 0)
      atomicOr(scratch.varying, differing);
  }
};

// A digit that all keys of each row share needs no pass, and only the device knows which those are. So each
// pass is given every possible pair of source and destination buffers, and picks the pair that lets the last
// pass write the output.
template <class Order>
struct Routes {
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
DEVICE void scatter_tile(const RadixPass<typename Tile::Order> &pass, Rows rows, const u64 *histograms,
                         Offsets all_statuses, u32 epoch, u32 ticket) {
  const i64 row = ticket / rows.blocks_per_row;
  scatter_tile<Tile>(pass, TileOfRow{row * rows.n, rows.n, ticket % rows.blocks_per_row},
                     histograms + row * rows.passes * RADIX, all_statuses, epoch, ticket);
}

// `scratch` has the fields keys, values and spill. Without a spill, the outputs never hold interleaved pairs,
// so a pass writes only to the places of its own items.
template <class Tile, class Scratch>
Routes<typename Tile::Order> plan_routes(const Problem &p, const Buffers &b, const Scratch &scratch,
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
