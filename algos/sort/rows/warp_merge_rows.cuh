// A warp merge sort of each row, shared by the two variants that differ in what they do with padding.
#pragma once

#include "primitives/tile_merge_sort.cuh"
#include "sort/rows/sort_rows.cuh"

namespace sortlab {
namespace {

// An order with a rank for padding, which is less than no other.
template <class Order, bool = IS_NUMBER<typename Order::Rank>>
struct Padded {
  using Rank = typename Order::Rank;
  const Order &order;

  DEVICE Rank rank(typename Order::Key key) const { return order.rank(key); }
  DEVICE Rank padding() const { return ~Rank(0); }
  DEVICE bool less(Rank a, Rank b) const { return a < b; }
};

// A comparator has no greatest key, so a flag marks the padding.
template <class Order>
struct Padded<Order, false> {
  struct Rank {
    typename Order::Key key;
    typename Order::Key::Word is_padding;
  };
  const Order &order;

  DEVICE Rank rank(typename Order::Key key) const { return {key, false}; }
  DEVICE Rank padding() const { return {{}, true}; }
  DEVICE bool less(Rank a, Rank b) const {
    return !a.is_padding && (b.is_padding || order.less(a.key, b.key));
  }
};

template <Padding PADDING>
struct WarpMerge {
  using RowShape = Shape<WARP, 4>; // as in PyTorch
  static constexpr int64_t EDGES[] = {RowShape::TILE, 0};

  template <class Shape, class Order>
  struct Sorter {
    using Rank = typename Padded<Order>::Rank;
    RowTile<Shape, 128, typename Order::Key> tile;
    TileMergeSort<Shape, Rank, true> of_rows[decltype(tile)::ROWS];

    // Each warp sorts the ranks of one row, with their positions.
    DEVICE void sort(const Order &of_keys, int n, Counter &count) {
      if (n > 0) {
        const Padded<Order> order = {of_keys};
        ThreadItems<Rank, Shape::ITEMS> own;
        UNROLL
        for (int i = 0; i < Shape::ITEMS; ++i) {
          own.origins[i] = tile.lane() * Shape::ITEMS + i;
          own.ranks[i] = own.origins[i] < n ? order.rank(tile.own_key(i)) : order.padding();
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
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_ANY_KEY,
        .edges = EDGES,
    });
  }
};

} // namespace
} // namespace sortlab
