// Some rows in shared memory, each padded to the size of its shape. A row sort loads the tile, works out
// which position belongs in each slot, and stores the tile. Keys never move, so their bits cannot change, and
// global memory is read and written once, coalesced, whatever n and the alignment are.
#pragma once

#include "core/row_job.cuh"
#include "core/shapes.cuh"

namespace sortlab {

// An array with a gap after every PERIOD items, so that neither a run per thread nor a run per warp meets
// bank conflicts. Runs that are no power of two need no gaps: wide accesses spread them over the banks.
template <class T, int COUNT, int ITEMS>
struct SkewedArray {
  static constexpr unsigned PERIOD = maximum(ITEMS, 128 >> log2_ceil(sizeof(T))),
                            GAP = (ITEMS & (ITEMS - 1)) == 0;
  alignas(GAP ? alignof(T) : alignof(Chunk)) T cells[COUNT + COUNT / PERIOD * GAP];

  DEVICE T &operator[](unsigned i) { return cells[i + i / PERIOD * GAP]; }
  // The same as [a + b], provided that a % PERIOD + b % PERIOD < PERIOD. If b is a constant, it costs
  // nothing.
  DEVICE T &at(unsigned a, unsigned b) { return cells[a + a / PERIOD * GAP + b + b / PERIOD * GAP]; }
};

// RowShape::THREADS lanes share a row, and a block of THREADS takes as many rows as it can.
template <class RowShape, int THREADS_, class Key>
struct RowTile {
  static constexpr int THREADS = THREADS_, LANES = RowShape::THREADS, ITEMS = RowShape::ITEMS;
  static constexpr int ROWS = THREADS / LANES, ROW_SLOTS = RowShape::TILE, SLOTS = THREADS * ITEMS;
  static constexpr u32 POSITION_MASK = (1U << log2_ceil(ROW_SLOTS)) - 1;

  SkewedArray<Key, SLOTS, ITEMS> keys;
  SkewedArray<u32, SLOTS, ITEMS> order; // the low bits say which position of the row belongs here

  static Grid grid(i64 rows, size_t shared_bytes) { return {ceil_div(rows, ROWS), THREADS, shared_bytes}; }

  // For sorting, each thread owns ITEMS consecutive slots of one row.
  DEVICE static int lane() { return int(threadIdx.x % LANES); }
  DEVICE static int row() { return int(threadIdx.x / LANES); }
  DEVICE Key &own_key(int i) { return keys.at(threadIdx.x * ITEMS, i); }
  DEVICE u32 &own_order(int i) { return order.at(threadIdx.x * ITEMS, i); }
  DEVICE Key key_named_by(int row, u32 entry) { return keys[row * ROW_SLOTS + (entry & POSITION_MASK)]; }

  template <class Job>
  DEVICE static int rows_here(const Job &job) {
    return int(minimum(job.rows - i64(blockIdx.x) * ROWS, ROWS));
  }

  // The coalesced arrangement for loading and storing: WIDTH threads step through a row together. The row and
  // the position of a thread's slot i are each a per-thread base plus a compile-time offset.
  struct StripedSlots {
    static constexpr int WIDTH = minimum(ROW_SLOTS & -ROW_SLOTS, THREADS), STEPS = ROW_SLOTS / WIDTH;
    int first_row = int(threadIdx.x % THREADS / WIDTH), first_position = int(threadIdx.x % WIDTH);

    DEVICE static int rows_on(int i) { return i / STEPS * (THREADS / WIDTH); }
    DEVICE static int positions_on(int i) { return i % STEPS * WIDTH; }
    template <class Array>
    DEVICE auto &slot(Array &array, int i) const {
      return array.at(rows_on(i) * ROW_SLOTS + positions_on(i), first_row * ROW_SLOTS + first_position);
    }
  };

  // Those slots, with their items in global memory. In a FULL tile, addresses are a base plus a constant too.
  template <bool FULL>
  struct Stripe : StripedSlots {
    using StripedSlots::first_position, StripedSlots::first_row, StripedSlots::positions_on,
        StripedSlots::rows_on;
    int n, rows_left;
    i64 start; // of slot 0, in global memory

    template <class Job>
    DEVICE explicit Stripe(const Job &job)
        : n(FULL ? ROW_SLOTS : job.n), rows_left(first_position < n ? rows_here(job) - first_row : 0),
          start((i64(blockIdx.x) * ROWS + first_row) * n + first_position) {}

    DEVICE bool holds_data(int i) const {
      return FULL ||
             (rows_on(i) < rows_left && (positions_on(i) == 0 || positions_on(i) < n - first_position));
    }

    // Calls visit(i, item) for each slot that holds data, with its item in a global array.
    template <class T, class Visit>
    DEVICE void for_each(T *all, Visit visit) const {
      T *own = all + start;
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        if (holds_data(i))
          visit(i, own[positions_on(i)]);
        own += (rows_on(i + 1) - rows_on(i)) * n;
      }
    }
  };

  template <class Job>
  DEVICE static bool is_full(const Job &job) {
    return job.n == ROW_SLOTS && rows_here(job) == ROWS;
  }

  template <bool FULL, class Stored, class Job>
  DEVICE void load_as(const Job &job) {
    const auto *all = static_cast<const Stored *>(job.keys_in);
    const Stripe<FULL> stripe(job);
    const Key filler = FULL ? Key{} : all[i64(blockIdx.x) * ROWS * job.n];
    Key loaded[ITEMS] = {};
    stripe.for_each(all, [&](int i, const Stored &key) { loaded[i] = key; });
    keep_order(); // or the compiler waits for the filler before it issues those loads
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      stripe.slot(keys, i) = stripe.holds_data(i) ? loaded[i] : filler;
  }

  // Slots without data get a copy of the tile's first key. Ends with a barrier.
  template <class Job>
  DEVICE void load(const Job &job) {
    if (!job.keys_are_narrow())
      is_full(job) ? load_as<true, Key>(job) : load_as<false, Key>(job);
    else if constexpr (IS_NUMBER<Key>)
      job.key_bytes == 1 ? load_as<false, u8>(job) : load_as<false, u16>(job);
    __syncthreads();
  }

  // The fast path, for generated values or none. It tests the types outside its loops.
  template <bool FULL, class Job>
  DEVICE void store_keys_and_counters(const Job &job) {
    const Stripe<FULL> stripe(job);
    u32 from[ITEMS];
    Key sorted[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      from[i] = stripe.slot(order, i) & POSITION_MASK;
      sorted[i] = keys.at(stripe.rows_on(i) * ROW_SLOTS, stripe.first_row * ROW_SLOTS + from[i]);
    }
    keep_order(); // or the compiler moves each read under the branch of its store
    if (FULL || !job.keys_are_narrow())
      stripe.for_each(static_cast<Key *>(job.keys_out), [&](int i, Key &key) { key = sorted[i]; });
    else if constexpr (IS_NUMBER<Key>)
      stripe.for_each(static_cast<u8 *>(job.keys_out), [&](int i, u8 &key) { key = u8(sorted[i]); });
    if (job.values.bytes == 4)
      stripe.for_each(static_cast<u32 *>(job.values_out),
                      [&](int i, u32 &value) { value = job.values.template counted<u32>(from[i]); });
    else if (job.values.bytes == 8)
      stripe.for_each(static_cast<u64 *>(job.values_out), [&](int i, u64 &value) { value = from[i]; });
  }

  // Call after a barrier that follows the last write to `order`.
  template <class Job>
  DEVICE void store(const Job &job) {
    if (job.key_bytes != 2 && !job.values.stored)
      return is_full(job) && !job.keys_are_narrow() ? store_keys_and_counters<true>(job)
                                                    : store_keys_and_counters<false>(job);
    NO_UNROLL
    for (int slot = thread_index(); slot < rows_here(job) * ROW_SLOTS; slot += THREADS) {
      const int row = slot / ROW_SLOTS, to = slot % ROW_SLOTS, from = int(order[slot] & POSITION_MASK);
      if (to < job.n)
        job.store((i64(blockIdx.x) * ROWS + row) * job.n, to, from, key_named_by(row, from));
    }
  }
};

} // namespace sortlab
