// A bitonic network in registers on 64-bit words that pack a key's rank above its position. No two words
// are equal, so the unstable network gives a stable sort, and the sorted words are the indices. Each lane
// holds many items, so most steps need no shuffle.
//
// Cost: with n padded to a tile of at most 2^k, about k (k + 1) / 2 steps, each a 64-bit compare and select
// per key.
#include "core/counting.cuh"
#include "primitives/networks.cuh"
#include "primitives/row_tile.cuh"
#include "primitives/words.cuh"

namespace sortlab {
namespace {

// For words that are positive, normal doubles, which order as their bits do. One double comparison replaces
// two integer ones, on a pipe that is otherwise idle.
DEVICE bool less_as_doubles(u64 a, u64 b) {
  return FAST_DOUBLES ? same_bits<double>(a) < same_bits<double>(b) : a < b;
}

using Shapes =
    ShapeList<Shape<1, 4>, Shape<1, 8>, Shape<1, 16>, Shape<2, 16>, Shape<4, 16>, Shape<8, 16>, Shape<16, 16>,
              Shape<32, 16>, Shape<32, 32>, Shape<2, 20>, Shape<4, 20>, Shape<8, 14>>;
using KeyOrder = Order<u32, Kind::EITHER>;
constexpr int THREADS = 128;

template <class Shape>
using Tile = RowTile<Shape, THREADS, u32>;

// The high bit makes every word a positive, normal double, as less_as_doubles needs.
DEVICE u64 pack(u32 rank, int position) { return u64(1) << 62 | u64(rank) << 16 | u32(position); }

template <class Shape>
__global__ void __launch_bounds__(THREADS) sort_packed_rows(RowJob<KeyOrder> job) {
  auto &tile = dynamic_shared<Tile<Shape>>();
  Counter count(job.tally);
  tile.load(job);

  const bool has_row = tile.row() < tile.rows_here(job);
  const u32 lanes = __ballot_sync(ALL_LANES, has_row);
  if (has_row) {
    // Pack each key's rank with its position. Padding gets the greatest rank.
    u64 words[Shape::ITEMS];
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i) {
      const int position = tile.lane() * Shape::ITEMS + i;
      const u32 rank = job.order.rank(tile.own_key(i));
      words[i] = pack(position < job.n ? rank : ~0U, position);
    }

    // Sort the words. Their low bits then say which position belongs in each slot.
    bitonic_network<Shape::THREADS>(words, lanes, static_cast<u64 *>(nullptr), [&](u64 a, u64 b) {
      return count(less_as_doubles(a, b), u16(a) >= job.n || u16(b) >= job.n);
    });
    UNROLL
    for (int i = 0; i < Shape::ITEMS; ++i)
      tile.own_order(i) = u32(words[i]);
  }
  __syncthreads();
  tile.store(job);
}

bool supports(const Problem *p) {
  return sortlab_key_bytes(p->key) <= 4 && Shapes::config_for_row(*p) != 0 &&
         is_row_problem(*p, THREADS / WARP);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return Shapes::with(Shapes::config_for_row(p), [&](auto shape) {
    using Memory = Tile<decltype(shape)>;
    launch(sort_packed_rows<decltype(shape)>, Memory::grid(p.rows, sizeof(Memory)), stream,
           {p, b, KeyOrder::of(p)});
    return took(shape.NAME.chars);
  });
}

} // namespace

SORTLAB_VARIANT(sort, bitonic_packed) = make_variant<SORTLAB_SORT, supports, no_scratch, enqueue>({
    .name = "bitonic_packed",
    .summary = "a register network on 64-bit words of key and position",
    .serves = "rows of up to 1024 or a config's tile, keys of up to 32 bits, every value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
});

} // namespace sortlab
