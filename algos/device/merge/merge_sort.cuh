// A stable merge sort for any order: each block sorts a tile, and rounds of merge path then double the runs.
//
// Cost: a read and a write of the data for the tiles, and for each of the log2(n / tile) rounds.
#pragma once

#include "core/counting.cuh"
#include "core/row_job.cuh"
#include "core/shapes.cuh"
#include "device/merge/merge_input.cuh"
#include "primitives/tile_merge_sort.cuh"

namespace sortlab {
namespace {

// Padding must not come before any key of its thread, and must be a key that the comparator can take. So,
// as in CUB, it is a copy of the thread's greatest key, which costs a comparison for each further key.
template <class Rank, int ITEMS, class Order>
DEVICE void pad_with_greatest(Rank (&ranks)[ITEMS], int data, const Order &order, Counter &count) {
  Rank greatest = ranks[0];
  UNROLL
  for (int i = 1; i < ITEMS; ++i)
    if (i >= data)
      ranks[i] = greatest;
    else if (count(order.less(greatest, ranks[i])))
      greatest = ranks[i];
}

// With ORIGINS, keys and values are fetched again by position. Without, keys are recovered from their ranks.
template <Padding PADDING, class Shape, class Order, bool ORIGINS>
__global__ void __launch_bounds__(Shape::THREADS)
    merge_sort_tiles(RowJob<Order> job, i64 n, u32 tiles_per_row) {
  using Rank = typename Order::Rank;
  constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS;
  auto &sorter = dynamic_shared<TileMergeSort<Shape, Rank, ORIGINS>>();
  Counter count(job.tally);
  const i64 row_start = blockIdx.x / tiles_per_row * n, first = i64(blockIdx.x % tiles_per_row) * Shape::TILE;
  const int data = int(minimum(n - first, Shape::TILE)), own_first = thread_index() * ITEMS;
  let_next_kernel_start();

  // Coalesced loads, then a consecutive piece for each thread. Slots past the data repeat the last key.
  ThreadItems<Rank, ITEMS> own;
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    const i64 from = row_start + first + minimum(i * THREADS + thread_index(), data - 1);
    own.ranks[i] = ORIGINS ? job.load(from) : job.in()[from];
  }
  UNROLL
  for (int i = 0; i < ITEMS; ++i)
    sorter.ranks[i * THREADS + thread_index()] = job.order.rank(own.ranks[i]);
  __syncthreads();
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    own.ranks[i] = sorter.ranks[own_first + i];
    own.origins[i] = own_first + i;
  }
  if (PADDING != Padding::AVOIDED && own_first + ITEMS > data)
    pad_with_greatest(own.ranks, data - own_first, job.order, count);

  // Sort the tile, and write it out coalesced.
  sorter.template sort<PADDING>(own, data, job.order, count);
  sorter.share(own);
  for (int slot = thread_index(); slot < data; slot += THREADS)
    if constexpr (ORIGINS) {
      // A comparator that is no strict weak order can move padding in among the data.
      const int origin =
          IS_NUMBER<Rank> ? sorter.origins[slot] : minimum<int>(sorter.origins[slot], data - 1);
      job.store(row_start, first + slot, first + origin, job.load(row_start + first + origin));
    } else {
      job.out()[row_start + first + slot] = job.order.key_of(sorter.ranks[slot]);
    }
}

// Rounds is Merges for the same keys, or CompiledMerges.
template <Padding PADDING, class Shape, class Order, bool ORIGINS, class Rounds>
struct MergeSort {
  static constexpr size_t SHARED_BYTES = sizeof(TileMergeSort<Shape, typename Order::Rank, ORIGINS>);
  static constexpr i64 TILE = Shape::TILE;

  Order order;
  Rounds merges;

  struct Plan {
    int rounds;
    void *keys = nullptr, *values = nullptr, *merge_scratch = nullptr;
    size_t bytes;

    Plan(const Problem &p, void *scratch) : rounds(log2_ceil(ceil_div(p.n, TILE))) {
      ScratchCutter cutter = {scratch};
      if (rounds > 0) {
        keys = cutter.take<char>(sortlab_items(&p) * sortlab_key_width(&p));
        values = cutter.take<char>(sortlab_items(&p) * sortlab_value_bytes(&p));
        merge_scratch = cutter.take<char>(
            i64(Rounds::scratch_bytes(with_stored_values(p), 2 * TILE, SplitSearch::OWN_KERNEL)));
      }
      bytes = cutter.used;
    }
  };

  static bool supports(const Problem &p) {
    return p.rows * ceil_div(p.n, TILE) <= INT32_MAX && SHARED_BYTES <= shared_memory_limit() &&
           Rounds::fit_grid(with_stored_values(p), 2 * TILE);
  }

  static size_t scratch_bytes(const Problem &p) { return Plan(p, nullptr).bytes; }

  sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) const {
    const Plan plan(p, b.scratch);
    // The buffers alternate so that the last round writes the output.
    const auto keys_after = [&](int round) { return (plan.rounds - round) % 2 ? plan.keys : b.keys_out; };
    const auto values_after = [&](int round) {
      return p.value == SORTLAB_VALUE_NONE ? nullptr : (plan.rounds - round) % 2 ? plan.values : b.values_out;
    };
    RowJob job(p, b, order);
    job.keys_out = keys_after(0);
    job.values_out = values_after(0);
    const i64 tiles_per_row = ceil_div(p.n, TILE);
    launch(merge_sort_tiles<PADDING, Shape, Order, ORIGINS>,
           {p.rows * tiles_per_row, Shape::THREADS, SHARED_BYTES}, stream, job, p.n, u32(tiles_per_row));
    for (int round = 0; round < plan.rounds; ++round) {
      const MergeInput runs = {keys_after(round), p.key, job.values.once_stored_in(values_after(round))};
      merges.enqueue(with_stored_values(p), b,
                     {.left = runs,
                      .right = runs,
                      .right_is_apart = false,
                      .run = TILE << round,
                      .next_run = TILE << round,
                      .keys_out = keys_after(round + 1),
                      .values_out = values_after(round + 1),
                      .backwards = round % 2 == 0},
                     SplitSearch::OWN_KERNEL, plan.merge_scratch, true, stream);
    }
    return took(plan.rounds == 0 ? "one_tile" : "tiles_then_merges");
  }
};

// A tile that suits keys of any size.
template <class Key>
using MergeSortShape = Shape<256, items_for<Key>(17)>;

} // namespace
} // namespace sortlab
