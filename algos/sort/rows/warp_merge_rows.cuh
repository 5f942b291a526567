// A warp merge sort of each row, shared by the two variants that differ in what they do with padding.
#pragma once

#include "core/counting.cuh"
#include "primitives/row_tile.cuh"
#include "primitives/tile_merge_sort.cuh"

namespace sortlab {
namespace {

using RowShape = Shape<WARP, 4>; // as in PyTorch
constexpr int THREADS = 128;
constexpr int64_t EDGES[] = {RowShape::TILE, 0};

template <class Order>
struct Shared {
  using Tile = RowTile<RowShape, THREADS, typename Order::Key>;
  Tile tile;
  TileMergeSort<RowShape, typename Order::Rank, true> sorters[Tile::ROWS];
};

template <Padding PADDING, class Order>
__global__ void __launch_bounds__(THREADS) merge_sort_rows(RowJob<Order> job) {
  using Rank = typename Order::Rank;
  auto &[tile, sorters] = dynamic_shared<Shared<Order>>();
  Counter count(job.tally);
  tile.load(job);

  // Each warp sorts the ranks of one row, with their positions. The positions then direct the store.
  if (tile.row() < tile.rows_here(job)) {
    ThreadItems<Rank, RowShape::ITEMS> own;
    UNROLL
    for (int i = 0; i < RowShape::ITEMS; ++i) {
      own.origins[i] = tile.lane() * RowShape::ITEMS + i;
      own.ranks[i] = own.origins[i] < job.n ? job.order.rank(tile.own_key(i)) : ~Rank(0);
    }
    sorters[tile.row()].template sort<PADDING>(own, job.n, job.order, count);
    UNROLL
    for (int i = 0; i < RowShape::ITEMS; ++i)
      tile.own_order(i) = own.origins[i];
  }
  __syncthreads();
  tile.store(job);
}

bool supports(const Problem *p) { return p->n <= RowShape::TILE && is_row_problem(*p); }

template <Padding PADDING>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_widened_order(p, [&](auto order) {
    using Memory = Shared<decltype(order)>;
    launch(merge_sort_rows<PADDING, decltype(order)>, Memory::Tile::grid(p.rows, sizeof(Memory)), stream,
           {p, b, order});
    return took(RowShape::NAME.chars);
  });
}

} // namespace
} // namespace sortlab
