// Some rows in shared memory, each padded to a power of two. A row sort loads the tile, works out which
// position belongs in each slot, and stores the tile. Keys never move, so their bits cannot change, and
// global memory is read and written once, coalesced, whatever n and the alignment are.
#pragma once

#include "common/row_job.cuh"
#include "common/shapes.cuh"

// An array with a gap after every PERIOD items, so that neither a run per thread nor a run per warp meets
// bank conflicts.
template <class T, int COUNT, int ITEMS>
struct SkewedArray {
  static constexpr unsigned PERIOD = greater(ITEMS, int(128 / sizeof(T)));
  T cells[COUNT + COUNT / PERIOD];

  DEVICE T &operator[](unsigned i) { return cells[i + i / PERIOD]; }
  // Item a + b, if no gap lies within the sum of their remainders. The compiler folds a constant part.
  DEVICE T &at(unsigned a, unsigned b) { return cells[a + a / PERIOD + b + b / PERIOD]; }
};

// RowShape::THREADS lanes share a row, and a block of THREADS takes as many rows as it can.
template <class RowShape, int THREADS_, class Key>
struct RowTile {
  static constexpr int THREADS = THREADS_, LANES = RowShape::THREADS, ITEMS = RowShape::ITEMS;
  static constexpr int ROWS = THREADS / LANES, ROW_SLOTS = RowShape::TILE, SLOTS = THREADS * ITEMS;

  SkewedArray<Key, SLOTS, ITEMS> keys;
  SkewedArray<u32, SLOTS, ITEMS> order; // the low bits say which position of the row belongs here

  static Grid grid(i64 rows, size_t shared_bytes) { return {ceil_div(rows, ROWS), THREADS, shared_bytes}; }

  // For sorting, each thread owns ITEMS consecutive slots of one row.
  DEVICE static int lane() { return int(threadIdx.x % LANES); }
  DEVICE static int row() { return int(threadIdx.x / LANES); }
  DEVICE Key &own_key(int i) { return keys.at(threadIdx.x * ITEMS, i); }
  DEVICE u32 &own_order(int i) { return order.at(threadIdx.x * ITEMS, i); }
  DEVICE Key key_named_by(int row, u32 entry) { return keys[row * ROW_SLOTS + entry % ROW_SLOTS]; }

  template <class Job>
  DEVICE static int rows_here(const Job &job) {
    return int(lesser(job.rows - i64(blockIdx.x) * ROWS, ROWS));
  }

  // For loading and storing, a thread's slot i is i * THREADS + its index.
  struct Place {
    unsigned row, position, offset; // the offset is from the tile's first key in global memory
    bool holds_data;
  };
  DEVICE static Place place(int i, unsigned rows, unsigned n) {
    const unsigned row = i * THREADS / ROW_SLOTS + threadIdx.x % THREADS / ROW_SLOTS;
    const unsigned position = i * THREADS % ROW_SLOTS + threadIdx.x % THREADS % ROW_SLOTS;
    return {row, position, row * n + position, row < rows && position < n};
  }

  // Slots without data get a copy of the tile's first key. Ends with a barrier.
  template <class Job>
  DEVICE void load(const Job &job) {
    const i64 first = i64(blockIdx.x) * ROWS * job.n;
    const int rows = rows_here(job);
    const auto load_as = [&](const auto *from) {
      Key loaded[ITEMS];
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        const Place at = place(i, rows, job.n);
        loaded[i] = from[at.holds_data ? at.offset : 0];
      }
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        keys.at(i * THREADS, threadIdx.x) = loaded[i];
    };
    if (!job.keys_are_narrow())
      load_as(static_cast<const Key *>(job.keys_in) + first);
    else if (job.key_bytes == 2)
      load_as(static_cast<const u16 *>(job.keys_in) + first);
    else
      load_as(static_cast<const u8 *>(job.keys_in) + first);
    __syncthreads();
  }

  // Call after a barrier that follows the last write to `order`.
  template <class Job>
  DEVICE void store(const Job &job) {
    const i64 first = i64(blockIdx.x) * ROWS * job.n;
    const int rows = rows_here(job);
    if (job.keys_are_narrow() || job.values.stored) {
      NO_UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        const Place at = place(i, rows, job.n);
        if (at.holds_data) {
          const u32 from = order.at(i * THREADS, threadIdx.x) % ROW_SLOTS;
          job.store(first + at.row * job.n, at.position, from, key_named_by(at.row, from));
        }
      }
      return;
    }
    // The usual case, with every choice made outside the loop.
    const auto store_with = [&](auto *indices) {
      Key *keys_out = static_cast<Key *>(job.keys_out) + first;
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        const Place at = place(i, rows, job.n);
        const u32 from = order.at(i * THREADS, threadIdx.x) % ROW_SLOTS;
        const Key key = key_named_by(at.row, from);
        if (at.holds_data)
          keys_out[at.offset] = key;
        if (at.holds_data && indices)
          indices[at.offset] = job.values.start + from * job.values.step;
      }
    };
    if (job.values.bytes == 8)
      store_with(static_cast<u64 *>(job.values_out) + first);
    else
      store_with(job.values.bytes ? static_cast<u32 *>(job.values_out) + first : nullptr);
  }
};
