// A least-significant-digit radix sort of each row by one block, entirely in shared memory.
//
// Cost: one pass per digit of the key, whatever n is: 16 passes for i64 in the 32x4 shape. That is why it
// loses to a merge sort on short rows of wide keys.
#include "core/digits.cuh"
#include "primitives/digit_ranker.cuh"
#include "primitives/row_tile.cuh"

namespace sortlab {
namespace {

using Shapes = ShapeList<Shape<32, 4>, Shape<64, 8>, Shape<128, 8>, Shape<256, 16>>;

// One warp takes 4 bits a pass, as PyTorch's 32x4 shape does; larger blocks take a digit per thread.
template <class Shape>
constexpr int DIGIT_BITS = Shape::THREADS == WARP ? 4 : log2_ceil(Shape::THREADS);

template <class Shape, class Key>
struct Shared {
  RowTile<Shape, Shape::THREADS, Key> tile;
  DigitRanker<Shape, DIGIT_BITS<Shape>> ranker;
};

// Only positions move. Padding has the largest digit in every pass, so it stays behind the data.
template <class Shape, class Order>
__global__ void __launch_bounds__(Shape::THREADS) radix_rows(RowJob<Order> job, int begin_bit, int end_bit) {
  auto &[tile, ranker] = dynamic_shared<Shared<Shape, typename Order::Key>>();
  constexpr u32 LAST_DIGIT = (1 << DIGIT_BITS<Shape>)-1;
  UNROLL
  for (int i = 0; i < Shape::ITEMS; ++i)
    tile.order[ranker.slot(i)] = ranker.slot(i);
  tile.load(job);

  // Each pass counts one digit, scans the counts, and moves the positions to their new places.
  for (int bit = begin_bit; bit < end_bit; bit += DIGIT_BITS<Shape>) {
    u32 origins[Shape::ITEMS], digits[Shape::ITEMS];
    ranker.clear();
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i) {
      origins[i] = tile.order[ranker.slot(i)];
      digits[i] = ranker.slot(i) < job.n ? u32(job.order.rank(tile.keys[origins[i]]) >> bit) & LAST_DIGIT
                                         : LAST_DIGIT;
      ranker.count(digits[i]);
    }
    ranker.scan([](u32) {});
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i)
      tile.order[ranker.place(digits[i])] = origins[i];
    __syncthreads();
  }
  tile.store(job);
}

template <class Visit>
auto with_kernel(const Problem &p, Visit visit) {
  return Shapes::with(Shapes::config_for_row(p), [&](auto shape) {
    return with_widened_order(p, [&](auto order) {
      return visit(shape, order, sizeof(Shared<decltype(shape), typename decltype(order)::Key>));
    });
  });
}

bool supports(const Problem *p) {
  return is_row_problem(*p) &&
         with_kernel(*p, [](auto, auto, size_t bytes) { return bytes <= shared_memory_limit(); });
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_kernel(p, [&](auto shape, auto order, size_t shared_bytes) {
    launch(radix_rows<decltype(shape), decltype(order)>, {p.rows, shape.THREADS, shared_bytes}, stream,
           {p, b, order}, first_sorted_bit(p), end_of_sorted_bits(p));
    return took(shape.NAME.chars);
  });
}

} // namespace

SORTLAB_VARIANT(sort, block_radix) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "block_radix",
    .summary = "a block's radix sort in shared memory",
    .serves = "rows of up to 4096 or a config's tile, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Shapes::CONFIGS,
});

} // namespace sortlab
