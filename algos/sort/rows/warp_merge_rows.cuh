// A warp merge sort of each row, shared by the two variants that differ in what they do with padding.
#pragma once

#include "primitives/tile_merge_sort.cuh"
#include "sort/rows/sort_rows.cuh"

namespace sortlab {
namespace {

template <Padding PADDING>
struct WarpMerge {
  using RowShape = Shape<WARP, 4>; // as in PyTorch
  static constexpr int64_t EDGES[] = {RowShape::TILE, 0};

  template <class Shape, class Order>
  struct Sorter {
    using Rank = typename Order::Rank;
    RowTile<Shape, 128, typename Order::Key> tile;
    TileMergeSort<Shape, Rank, true> of_rows[decltype(tile)::ROWS];

    // Each warp sorts the ranks of one row, with their positions.
    DEVICE void sort(const Order &order, int n, Counter &count) {
      if (n > 0) {
        ThreadItems<Rank, Shape::ITEMS> own;
        UNROLL
        for (int i = 0; i < Shape::ITEMS; ++i) {
          own.origins[i] = tile.lane() * Shape::ITEMS + i;
          own.ranks[i] = own.origins[i] < n ? order.rank(tile.own_key(i)) : ~Rank(0);
        }
        of_rows[tile.row()].template sort<PADDING>(own, n, order, count);
        UNROLL
        for (int i = 0; i < Shape::ITEMS; ++i)
          tile.own_order(i) = own.origins[i];
      }
      __syncthreads();
    }
  };

  static constexpr sortlab_variant variant(const char *name, const char *summary) {
    return RowSort<Sorter, ShapeList<RowShape>, u32, u64, u128>::variant({
        .name = name,
        .summary = summary,
        .serves = "rows of up to 128, every key and value type",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
        .edges = EDGES,
    });
  }
};

} // namespace
} // namespace sortlab
