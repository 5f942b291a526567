// A bitonic network on 32-bit words of key prefix and position, whatever the key's width, and then a repair
// of the keys that share a prefix. block/prefix_sort.cuh has the method.
//
// Cost: one read and one write of the row, and for most keys one run of the network in between.
#include "block/prefix_sort.cuh"

namespace sortlab {
namespace {

// The shapes after 128x32 reduce the padding of rows that are a little longer than a power of two.
using Shapes = ShapeList<Shape<1, 4>, Shape<1, 8>, Shape<1, 16>, Shape<2, 16>, Shape<4, 16>, Shape<8, 16>,
                         Shape<16, 16>, Shape<32, 16>, Shape<32, 32>, Shape<64, 32>, Shape<128, 32>,
                         Shape<2, 20>, Shape<4, 20>, Shape<8, 14>, Shape<8, 20>, Shape<16, 20>, Shape<32, 18>,
                         Shape<32, 24>, Shape<64, 20>, Shape<128, 20>>;

template <class Shape, class Order>
__global__ void __launch_bounds__((PrefixSorter<Shape, Order>::THREADS)) sort_prefix_rows(RowJob<Order> job) {
  auto &sorter = dynamic_shared<PrefixSorter<Shape, Order>>();
  Counter count(job.tally);
  sorter.tile.load(job);
  sorter.sort(job.order, sorter.tile.row() < sorter.tile.rows_here(job) ? job.n : 0, count);
  sorter.tile.store(job);
}

template <class Visit>
auto with_kernel(const Problem &p, Visit visit) {
  return Shapes::with(Shapes::config_for_row(p), [&](auto shape) {
    return with_widened_order(p, [&](auto order) {
      using Sorter = PrefixSorter<decltype(shape), decltype(order)>;
      return visit(shape, order, decltype(Sorter::tile)::grid(p.rows, sizeof(Sorter)));
    });
  });
}

bool supports(const Problem *p) {
  return p->comparator == SORTLAB_COMPARE_KEYS && with_kernel(*p, [](auto, auto, Grid grid) {
           return grid.blocks <= INT32_MAX && grid.shared_bytes <= shared_memory_limit();
         });
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_kernel(p, [&](auto shape, auto order, Grid grid) {
    launch(sort_prefix_rows<decltype(shape), decltype(order)>, grid, stream, {p, b, order});
    return took(shape.NAME.chars);
  });
}

} // namespace

SORTLAB_VARIANT(sort, bitonic_prefix) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "bitonic_prefix",
    .summary = "a register network on 32-bit words of key prefix and position, then a repair of ties",
    .serves = "rows of up to 4096 or a config's tile, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
});

} // namespace sortlab
