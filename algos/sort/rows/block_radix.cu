// A least-significant-digit radix sort of each row by one block, entirely in shared memory.
//
// Cost: one pass per digit of the key, whatever n is: 16 passes for i64 in the 32x4 shape. That is why it
// loses to a merge sort on short rows of wide keys.
#include "core/digits.cuh"
#include "primitives/digit_ranker.cuh"
#include "sort/rows/sort_rows.cuh"

namespace sortlab {
namespace {

using Shapes = ShapeList<Shape<32, 4>, Shape<64, 8>, Shape<128, 8>, Shape<256, 16>>;

template <class Shape, class Order>
struct Sorter {
  // One warp takes 4 bits a pass, as PyTorch's 32x4 shape does; larger blocks take a digit per thread.
  static constexpr int BITS = Shape::THREADS == WARP ? 4 : log2_ceil(Shape::THREADS);

  RowTile<Shape, Shape::THREADS, typename Order::Key> tile;
  DigitRanker<Shape, BITS> ranker;

  // Only positions move. Padding has the largest digit in every pass, so it stays behind the data.
  DEVICE void sort(const Order &order, int n, Counter &) {
    constexpr u32 LAST_DIGIT = (1 << BITS) - 1;
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i)
      tile.order[ranker.slot(i)] = ranker.slot(i);
    __syncthreads();

    // Each pass counts one digit, scans the counts, and moves the positions to their new places.
    const int first_bit = maximum(bit_length(order.mask & -order.mask) - 1, 0);
    for (int bit = first_bit; bit < bit_length(order.mask); bit += BITS) {
      u32 origins[Shape::ITEMS], digits[Shape::ITEMS];
      ranker.clear();
      UNROLL
      for (int i = 0; i < Shape::ITEMS; ++i) {
        origins[i] = tile.order[ranker.slot(i)];
        digits[i] =
            ranker.slot(i) < n ? u32(order.rank(tile.keys[origins[i]]) >> bit) & LAST_DIGIT : LAST_DIGIT;
        ranker.count(digits[i]);
      }
      ranker.scan([](u32) {});
      UNROLL
      for (int i = 0; i < Shape::ITEMS; ++i)
        tile.order[ranker.place(digits[i])] = origins[i];
      __syncthreads();
    }
  }
};

} // namespace

SORTLAB_VARIANT(sort, block_radix) = RowSort<Sorter, Shapes, u32, u64, u128>::variant({
    .name = "block_radix",
    .summary = "a block's radix sort in shared memory",
    .serves = "rows of up to 4096 or a config's tile, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Shapes::CONFIGS,
});

} // namespace sortlab
