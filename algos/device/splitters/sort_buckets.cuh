// The last kernel of a sample sort: a block gathers one bucket, sorts it in shared memory, and writes it to
// its place in the output.
#pragma once

#include "core/counting.cuh"
#include "device/splitters/run_table.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/staging.cuh"

namespace sortlab {
namespace {

template <class Sorter>
struct Finisher {
  using Order = typename Sorter::Order;
  using Key = typename Order::Key;
  static constexpr int THREADS = Sorter::THREADS;

  struct Bucket {
    u32 start, size;
  };

  Sorter sorter;
  RunTable<THREADS> table;
  Column column; // these two are kept here, since the sort needs every register
  Bucket bucket;
  sortlab_tally *tally;
  u32 warp_totals[THREADS / WARP];

  DEVICE Bucket measure(Column runs) {
    Bucket found = {runs.first_item, 0};
    NO_UNROLL
    for (u32 tile = 0; tile < runs.tiles; tile += runs.batch) {
      const auto totals = table.load(runs, tile, 0);
      found = {found.start + totals.items_before, found.size + totals.items};
    }
    return found;
  }

  // If one batch holds all of the bucket's runs, `measure` has left them in the table.
  DEVICE Gather<THREADS> gather() { return {table, column, {}, column.tiles <= column.batch}; }

  // A bucket that is too large is sorted in parts. An item's place is then its place in its own part, plus
  // the number of items from other parts that go before it.
  DEVICE void write_part(const Gather<THREADS> &gather, const Move<Key> &move, const Order &order,
                         Bucket bucket, u32 begin, int count) {
    auto &tile = sorter.tile;
    for (int place = thread_index(); place < count; place += THREADS)
      tile.spare[place] = 0;
    __syncthreads();

    // Count the other items that go right before each place.
    Counter compared(tally);
    gather.for_each(0, bucket.size, [&](u32 position, u32 from) {
      if (position - begin < u32(count))
        return;
      const auto rank = order.rank(move.keys_in[from]);
      const int place = first_where(0, count, [&](int own) {
        const auto placed = order.rank(tile.key_at(own));
        return compared(position < begin ? !order.less(placed, rank) : order.less(rank, placed));
      });
      if (place < count)
        atomicAdd(&tile.spare[place], 1U);
    });
    __syncthreads();

    // Scan those counts. Each slot's place in the output replaces the keys.
    u32 *destinations = reinterpret_cast<u32 *>(tile.keys);
    const int each = ceil_div(count, THREADS), first = thread_index() * each,
              end = minimum(first + each, count);
    u32 others = 0;
    for (int place = first; place < end; ++place)
      others += tile.spare[place];
    others = block_sums(others, warp_totals).before;
    for (int place = first; place < end; ++place) {
      others += tile.spare[place];
      destinations[tile.order[place]] = bucket.start + place + others;
    }
    __syncthreads();

    gather.for_each(begin, count, [&](u32 slot, u32 from) {
      const u32 to = destinations[slot];
      if (!IS_NUMBER<Key> && to - bucket.start >= bucket.size)
        return; // a comparator that is no strict weak order has left the slot without a place
      move.keys_out[to] = move.keys_in[from];
      if (move.bytes_in == 8)
        static_cast<u64 *>(move.values_out)[to] = static_cast<const u64 *>(move.values_in)[from];
      else if (move.bytes_out > 0)
        move.put_value(to,
                       move.bytes_in == 4 ? static_cast<const u32 *>(move.values_in)[from] : begin + slot);
    });
  }

  // Sorts up to a block's capacity of the bucket's keys. The values only start their way to L2, since the
  // sort needs their room.
  DEVICE void sort_part(const Gather<THREADS> &gather, const Move<Key> &move, const Order &order, u32 begin,
                        int count) {
    gather.for_each(begin, count, [&](u32 slot, u32 from) {
      stage_item(sorter.tile.keys + slot, move.keys_in + from);
      if (move.bytes_in > 0)
        prefetch_line(static_cast<const char *>(move.values_in) + u64(from) * move.bytes_in);
    });
    wait_for_async_copies();
    __syncthreads();
    Counter compared(COUNTING ? tally : nullptr);
    sorter.sort(order, count, compared);
  }

  DEVICE void write(const Gather<THREADS> &gather, const Move<Key> &move, Bucket bucket) {
    const auto for_each_item = [&](auto visit) { gather.for_each(0, bucket.size, visit); };
    if (move.bytes_in == 4)
      for_each_item([&](u32 slot, u32 from) {
        copy_item_async(sorter.tile.spare + slot, static_cast<const u32 *>(move.values_in) + from);
      });
    move.write(sorter.tile, int(bucket.size), bucket.start, 0, for_each_item);
  }

  // Not inlined, so that it takes no registers from the usual path.
  __device__ __attribute__((noinline)) static void sort_in_parts(const Move<Key> &move, const Order &order,
                                                                 u32 capacity) {
    Finisher &own = dynamic_shared<Finisher>();
    NO_UNROLL
    for (u32 begin = 0; begin < own.bucket.size; begin += capacity) {
      const int count = int(minimum(own.bucket.size - begin, capacity));
      own.sort_part(own.gather(), move, order, begin, count);
      own.write_part(own.gather(), move, order, own.bucket, begin, count);
      __syncthreads();
    }
  }

  DEVICE void finish(Column its_runs, Bucket measured, const Move<Key> &move, const Order &order,
                     u32 capacity, sortlab_tally *its_tally) {
    if (threadIdx.x == 0) {
      column = its_runs;
      bucket = measured;
      tally = its_tally;
    }
    __syncthreads();
    if (measured.size > capacity) {
      sort_in_parts(move, order, capacity);
    } else if (measured.size > 0) {
      sort_part(gather(), move, order, 0, int(measured.size));
      write(gather(), move, bucket);
    }
  }
};

// A block for each bucket of the last level. Without `columns`, each row of n is one bucket.
template <class Sorter, class Order = typename Sorter::Order>
__global__ void __launch_bounds__(Finisher<Sorter>::THREADS, 2)
    sort_buckets(Gate gate, const Column *columns, const __grid_constant__ Move<typename Order::Key> move,
                 const __grid_constant__ Order order, u32 n, u32 capacity, sortlab_tally *tally) {
  Finisher<Sorter> &own = dynamic_shared<Finisher<Sorter>>();
  if (!gate.lets_in())
    return;

  // Find the bucket.
  const Column column = columns ? columns[blockIdx.x] : Column{.first_item = blockIdx.x * n};
  const auto bucket = columns ? own.measure(column) : typename Finisher<Sorter>::Bucket{column.first_item, n};
  own.finish(column, bucket, move, order, capacity, tally);
}

} // namespace
} // namespace sortlab
