// A bitonic network on 32-bit words of key prefix and position, whatever the key's width, and then a repair
// of the keys that share a prefix. block/prefix_sort.cuh has the method.
//
// Cost: one read and one write of the row, and for most keys one run of the network in between.
#include "block/prefix_sort.cuh"
#include "sort/rows/sort_rows.cuh"

namespace sortlab {
namespace {

// The shapes after 128x32 reduce the padding of rows that are a little longer than a power of two.
using Shapes = ShapeList<Shape<1, 4>, Shape<1, 8>, Shape<1, 16>, Shape<2, 16>, Shape<4, 16>, Shape<8, 16>,
                         Shape<16, 16>, Shape<32, 16>, Shape<32, 32>, Shape<64, 32>, Shape<128, 32>,
                         Shape<2, 20>, Shape<4, 20>, Shape<8, 14>, Shape<8, 20>, Shape<16, 20>, Shape<32, 18>,
                         Shape<32, 24>, Shape<64, 20>, Shape<128, 20>, Shape<64, 24>, Shape<128, 24>>;

template <class Shape, class Order>
using Sorter = PrefixSorter<Shape, Order>;

} // namespace

SORTLAB_VARIANT(sort, bitonic_prefix) = RowSort<Sorter, Shapes, u32, u64, u128>::variant({
    .name = "bitonic_prefix",
    .summary = "a register network on 32-bit words of key prefix and position, then a repair of ties",
    .serves = "rows of up to 4096 or a config's tile, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
});

} // namespace sortlab
