// The kernel and the vtable functions of the sorts that keep whole rows in a RowTile. Sorter<Shape, Order>
// has the interface of a block sort, but the count that a thread passes is that of its own row, or 0 for
// none.
#pragma once

#include "core/counting.cuh"
#include "primitives/row_tile.cuh"

#include <algorithm>

namespace sortlab {
namespace {

template <class Sorter, class Order>
__global__ void __launch_bounds__(decltype(Sorter::tile)::THREADS) sort_rows(RowJob<Order> job) {
  auto &sorter = dynamic_shared<Sorter>();
  Counter count(job.tally);
  sorter.tile.load(job);
  sorter.sort(job.order, sorter.tile.row() < sorter.tile.rows_here(job) ? job.n : 0, count);
  sorter.tile.store(job);
}

// A row takes the smallest of the Shapes that holds it, and a key the first of the Keys.
template <template <class, class> class Sorter, class Shapes, class... Keys>
struct RowSort {
  template <class Visit>
  static auto with_kernel(const Problem &p, Visit visit) {
    return Shapes::with(Shapes::config_for_row(p), [&](auto shape) {
      return with_order_among<Keys...>(p, [&](auto order) {
        using Chosen = Sorter<decltype(shape), decltype(order)>;
        return visit(sort_rows<Chosen, decltype(order)>, decltype(Chosen::tile)::grid(p.rows, sizeof(Chosen)),
                     order, shape.NAME.chars);
      });
    });
  }

  static bool supports(const Problem *p) {
    return p->comparator == SORTLAB_COMPARE_KEYS &&
           size_t(sortlab_key_bytes(p->key)) <= std::max({sizeof(Keys)...}) &&
           with_kernel(*p, [](auto, Grid grid, auto...) {
             return grid.blocks <= INT32_MAX && grid.shared_bytes <= shared_memory_limit();
           });
  }

  static sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
    return with_kernel(p, [&](auto kernel, Grid grid, auto order, const char *path) {
      launch(kernel, grid, stream, {p, b, order});
      return took(path);
    });
  }

  static constexpr sortlab_variant variant(sortlab_variant declared) {
    return make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>(declared);
  }
};

} // namespace
} // namespace sortlab
