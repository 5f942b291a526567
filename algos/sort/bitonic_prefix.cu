// A bitonic network on 32-bit words, whatever the key's width. A word packs the position under a prefix:
// the leading bits of the key's distance from the least key of the tile. Minimum and maximum of such words
// are single instructions. Keys that share a prefix are then put right by swapping neighbours; if that
// takes too long, the same network sorts by all the bits, one prefix-sized digit at a time.
//
// Cost: with n padded to 2^k, about k (k + 1) / 2 steps of one or two instructions per key. Tight clusters
// of keys that lie far apart add a run of the network for every 32 - k bits of the key.
#include "common/networks.cuh"
#include "common/row_tile.cuh"

namespace {

using Shapes = ShapeList<Shape<1, 4>, Shape<1, 8>, Shape<1, 16>, Shape<2, 16>, Shape<4, 16>, Shape<8, 16>,
                         Shape<16, 16>, Shape<32, 16>, Shape<32, 32>, Shape<64, 32>, Shape<128, 32>>;
constexpr int REPAIR_ROUNDS = 6;

template <class Rank>
struct Range {
  Rank least, most;
};

template <class Shape, class Order>
struct PrefixSorter {
  using Rank = typename Order::Rank;
  using Job = RowJob<Order>;
  static constexpr int ITEMS = Shape::ITEMS, THREADS = greater(Shape::THREADS, 2 * WARP);
  static constexpr int POSITION_BITS = log2_ceil(Shape::TILE), PREFIX_BITS = 32 - POSITION_BITS;
  static constexpr u32 POSITION_MASK = Shape::TILE - 1;

  RowTile<Shape, THREADS, typename Order::Key> tile;
  Range<Rank> warp_ranges[THREADS / WARP];
  u16 earlier_order[THREADS * ITEMS]; // only for sorting digit by digit

  DEVICE int first_position() const { return tile.lane() * ITEMS; }

  // Bits of `prefix` that do not fit fall off the top. Padding sorts last.
  DEVICE u32 pack(const Job &job, Rank prefix, int i) const {
    return (i < job.n - first_position() ? u32(prefix) : ~0U) * Shape::TILE + (first_position() + i);
  }

  DEVICE Range<Rank> tile_range(const Rank (&ranks)[ITEMS]) {
    Range<Rank> range = {ranks[0], ranks[0]};
    UNROLL
    for (int i = 1; i < ITEMS; ++i)
      range = {lesser(range.least, ranks[i]), greater(range.most, ranks[i])};
    range = {warp_reduce(range.least, [](Rank a, Rank b) { return lesser(a, b); }),
             warp_reduce(range.most, [](Rank a, Rank b) { return greater(a, b); })};
    if (lane_index() == 0)
      warp_ranges[warp_index()] = range;
    __syncthreads();
    UNROLL
    for (const Range<Rank> &other : warp_ranges)
      range = {lesser(range.least, other.least), greater(range.most, other.most)};
    return range;
  }

  // Bit i says that this thread's word i shares its prefix with the word after it.
  DEVICE u32 find_ties(const u32 (&words)[ITEMS], int data) {
    const int pairs = data - first_position() - 1;
    u32 ties = 0;
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      const u32 next = i + 1 < ITEMS    ? words[(i + 1) % ITEMS]
                       : pairs >= ITEMS ? tile.order[(threadIdx.x + 1) * ITEMS]
                                        : 0;
      if (((words[i] ^ next) & ~POSITION_MASK) == 0)
        ties |= 1U << i;
    }
    return pairs <= 0 ? 0 : pairs >= ITEMS ? ties : ties & ((1U << pairs) - 1);
  }

  // Compares the whole keys of the given pairs, swaps those in the wrong order, and returns how many.
  DEVICE int swap_inversions(const Job &job, u32 pairs, Counter &count) {
    int swaps = 0;
    for (; pairs != 0; pairs &= pairs - 1) {
      const int slot = thread_index() * ITEMS + __ffs(pairs) - 1;
      u32 &low = tile.order[slot], &high = tile.order[slot + 1];
      if (count(job.order.rank(tile.key_named_by(tile.row(), high)) <
                job.order.rank(tile.key_named_by(tile.row(), low)))) {
        exchange(low, high);
        ++swaps;
      }
    }
    return swaps;
  }

  // Odd-even transposition within each run of ties. Returns whether the tile is sorted.
  DEVICE bool repair(const Job &job, u32 ties, Counter &count) {
    if (!__syncthreads_or(ties != 0))
      return true;
    NO_UNROLL
    for (int round = 0; round < REPAIR_ROUNDS; ++round) {
      int swaps = swap_inversions(job, ties & 0x55555555, count);
      __syncthreads();
      swaps += swap_inversions(job, ties & 0xAAAAAAAA, count);
      if (!__syncthreads_or(swaps > 0))
        return true;
      if (__syncthreads_or(swaps > ITEMS / 2 + 2))
        break;
    }
    return false;
  }

  // Packs one digit of the keys, in the order that they have so far, and remembers that order.
  DEVICE void pack_digit(const Job &job, Rank least, int shift, int data, u32 (&words)[ITEMS]) {
    NO_UNROLL
    for (int i = 0; data > 0 && i < ITEMS; ++i) {
      const u32 entry = tile.own_order(i);
      earlier_order[threadIdx.x * ITEMS + i] = u16(entry & POSITION_MASK);
      tile.own_order(i) =
          pack(job, (job.order.rank(tile.key_named_by(tile.row(), entry)) - least) >> shift, i);
    }
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      words[i] = tile.own_order(i);
    __syncthreads();
  }

  DEVICE void sort(const Job &job, Counter &count) {
    const int data = tile.row() < tile.rows_here(job) ? job.n : 0;
    const u32 lanes = __ballot_sync(ALL_LANES, data > 0);
    Rank ranks[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      ranks[i] = job.order.rank(tile.own_key(i));
    const Range<Rank> range = tile_range(ranks);
    const int bits = bit_length(Rank(range.most - range.least)), dropped = greater(bits - PREFIX_BITS, 0);
    u32 words[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      words[i] = pack(job, (ranks[i] - range.least) >> dropped, i);

    // The first trip sorts by prefix. Any further ones sort by digits, least significant first.
    NO_UNROLL
    for (int sorted_bits = 0;; sorted_bits += PREFIX_BITS) {
      if (data > 0)
        bitonic_network<Shape::THREADS>(words, lanes, tile.order.cells, [&](u32 a, u32 b) {
          return count(a < b, int(greater(a & POSITION_MASK, b & POSITION_MASK)) >= data);
        });
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        tile.own_order(i) = words[i];
      NO_UNROLL
      for (int i = 0; sorted_bits > 0 && data > 0 && i < ITEMS; ++i)
        tile.own_order(i) = earlier_order[tile.row() * Shape::TILE + (tile.own_order(i) & POSITION_MASK)];
      __syncthreads();
      if (sorted_bits == 0 ? dropped == 0 || repair(job, find_ties(words, data), count) : sorted_bits >= bits)
        return;
      pack_digit(job, range.least, sorted_bits, data, words);
    }
  }
};

template <class Shape, class Order>
__global__ void __launch_bounds__((PrefixSorter<Shape, Order>::THREADS)) sort_prefix_rows(RowJob<Order> job) {
  auto &sorter = dynamic_shared<PrefixSorter<Shape, Order>>();
  Counter count(job.tally);
  sorter.tile.load(job);
  sorter.sort(job, count);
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

SORTLAB_VARIANT(sort, bitonic_prefix) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "bitonic_prefix",
    .summary = "a register network on 32-bit words of key prefix and position, then a repair of ties",
    .serves = "rows of up to 4096 or a config's tile, every key and value type",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = Shapes::CONFIGS,
    .supports = supports,
    .scratch_bytes = no_scratch,
    .run = checked<supports, no_scratch, enqueue>,
};
