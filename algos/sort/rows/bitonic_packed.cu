// A bitonic network in registers on 64-bit words that pack a key's rank above its position. No two words
// are equal, so the unstable network gives a stable sort, and the sorted words are the indices. Each lane
// holds many items, so most steps need no shuffle.
//
// Cost: with n padded to a tile of at most 2^k, about k (k + 1) / 2 steps, each a 64-bit compare and select
// per key.
#include "primitives/networks.cuh"
#include "primitives/words.cuh"
#include "sort/rows/sort_rows.cuh"

namespace sortlab {
namespace {

using Shapes =
    ShapeList<Shape<1, 4>, Shape<1, 8>, Shape<1, 16>, Shape<2, 16>, Shape<4, 16>, Shape<8, 16>, Shape<16, 16>,
              Shape<32, 16>, Shape<32, 32>, Shape<2, 20>, Shape<4, 20>, Shape<8, 14>>;

template <class Shape, class Order>
struct Sorter {
  RowTile<Shape, 128, u32> tile;

  DEVICE void sort(const Order &order, int n, Counter &count) {
    const u32 lanes = __ballot_sync(ALL_LANES, n > 0);
    if (n > 0) {
      // Padding gets the greatest rank. The high bit makes every word a positive, normal double.
      u64 words[Shape::ITEMS];
      UNROLL
      for (int i = 0; i < Shape::ITEMS; ++i) {
        const int position = tile.lane() * Shape::ITEMS + i;
        const u32 rank = order.rank(tile.own_key(i));
        words[i] = u64(1) << 62 | u64(position < n ? rank : ~0U) << 16 | u32(position);
      }

      // Such doubles order as their bits do. One comparison of them replaces two of integers, on an idle
      // pipe.
      bitonic_network<Shape::THREADS>(words, lanes, static_cast<u64 *>(nullptr), [&](u64 a, u64 b) {
        return count(FAST_DOUBLES ? same_bits<double>(a) < same_bits<double>(b) : a < b,
                     u16(a) >= n || u16(b) >= n);
      });
      UNROLL
      for (int i = 0; i < Shape::ITEMS; ++i)
        tile.own_order(i) = u32(words[i]);
    }
    __syncthreads();
  }
};

} // namespace

SORTLAB_VARIANT(sort, bitonic_packed) = RowSort<Sorter, Shapes, u32>::variant({
    .name = "bitonic_packed",
    .summary = "a register network on 64-bit words of key and position",
    .serves = "rows of up to 1024 or a config's tile, keys of up to 32 bits, every value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
});

} // namespace sortlab
