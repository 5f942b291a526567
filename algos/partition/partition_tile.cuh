// One tile of a stable partition. Each thread takes a consecutive piece, so one block scan places every
// item. The tile is then compacted in shared memory, and leaves as two runs of aligned 16-byte stores.
#pragma once

#include "core/order.cuh"
#include "core/shapes.cuh"
#include "core/values.cuh"
#include "core/variant.cuh"
#include "primitives/collectives.cuh"
#include "primitives/staging.cuh"

#include <cstring>

namespace sortlab {

// The predicate key < threshold, as two integer tests on the key's bits that serve every type of one width.
// Converting each key to a rank would make the float kernels slower than the others.
template <class Key>
struct Below {
  using Bits = std::conditional_t<sizeof(Key) < 4, u32, Key>;
  Bits flip, bound, ceiling;

  explicit Below(const Problem &p) {
    const auto order = Order<Key, Kind::EITHER>::of(p);
    Key threshold;
    memcpy(&threshold, p.threshold, sizeof threshold);
    const Bits sign = order.sign, magnitude = threshold & (sign - 1);
    ceiling = order.infinity ? sign | order.infinity : order.mask; // above -inf lie the negative NaNs
    if (!order.infinity) {
      flip = order.flip;
      bound = threshold ^ flip;
    } else if (magnitude > order.infinity || (magnitude > 0 && !(threshold & sign))) {
      flip = sign; // every negative key, and the positive ones that are small enough
      bound = sign | minimum(magnitude, order.infinity + 1);
    } else {
      flip = order.mask; // the negative keys of greater magnitude
      bound = (sign | magnitude) ^ flip;
    }
  }

  DEVICE bool operator()(Key key) const { return ((key ^ flip) < bound) & (key <= ceiling); }
};

template <class Key>
struct PartitionJob {
  const Key *keys;
  const u8 *flags; // null to select by the threshold
  ValueSource values;
  i64 n;
  Below<Key> below;
  bool unbounded;
  // Outputs that are null are discarded. If `reversed`, the rejected pointers are to the end of their array.
  Key *selected, *rejected;
  void *selected_values, *rejected_values;
  bool reversed = false;
  i64 *selected_count;

  PartitionJob(const Problem &p, const Buffers &b)
      : keys(static_cast<const Key *>(b.keys_in)), flags(p.select_by == SORTLAB_BY_FLAGS ? b.flags : nullptr),
        values(ValueSource::of(p, b)), n(p.n), below(p), unbounded(p.unbounded),
        selected(static_cast<Key *>(p.discard == SORTLAB_DISCARD_SELECTED ? nullptr : b.keys_out)),
        rejected(static_cast<Key *>(p.discard == SORTLAB_DISCARD_REJECTED ? nullptr : b.rejected_keys)),
        selected_values(b.values_out), rejected_values(b.rejected_values), selected_count(b.selected_count) {}
};

// A thread's consecutive items. Narrow ones stay packed in words, as they are in memory.
template <class T, int ITEMS>
struct Piece {
  static constexpr bool PACKED = sizeof(T) < 4 && ITEMS * sizeof(T) % 4 == 0;
  static constexpr int PER_CELL = PACKED ? 4 / sizeof(T) : 1;
  std::conditional_t<PACKED, u32, T> cells[ITEMS / PER_CELL];

  // From shared memory; a packed piece reads one word past its end.
  DEVICE explicit Piece(const T *first) {
    const unsigned skew = uintptr_t(first) % 4;
    const auto *words = reinterpret_cast<const u32 *>(reinterpret_cast<const char *>(first) - skew);
    UNROLL
    for (int i = 0; i < ITEMS / PER_CELL; ++i)
      if constexpr (PACKED)
        cells[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
      else
        cells[i] = first[i];
  }

  DEVICE T operator[](int i) const { return T(cells[i / PER_CELL] >> i % PER_CELL * 8 * sizeof(T)); }
};

// Which of a thread's items are selected.
template <int ITEMS>
struct Choices {
  static constexpr int WORDS = ceil_div(ITEMS, 32);
  u32 words[WORDS] = {};
  int count = 0;

  // Items from `data` on are padding, and are never selected.
  template <class Selects>
  DEVICE void choose(int data, Selects selects) {
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      if (selects(i))
        words[i / 32] |= 1U << i % 32;
    UNROLL
    for (int w = 0; w < WORDS; ++w) {
      const int bits = data - 32 * w;
      words[w] &= bits >= 32 ? ~0U : bits > 0 ? (1U << bits) - 1 : 0;
      count += __popc(words[w]);
    }
  }

  DEVICE bool operator[](int i) const { return words[i / 32] >> i % 32 & 1; }
};

template <class Shape_, class Key>
struct alignas(Chunk) PartitionTile {
  using Job = PartitionJob<Key>;
  static constexpr int THREADS = Shape_::THREADS, ITEMS = Shape_::ITEMS, TILE = Shape_::TILE;
  // The registers hold a thread's piece and little else, so that many tiles are in flight.
  static constexpr int BLOCKS_PER_SM =
      blocks_per_sm(THREADS, ITEMS * sizeof(Key) <= 128 && ITEMS <= 64 ? 5 : 4);

  alignas(Chunk) Key keys[TILE + 2 * sizeof(Chunk) / sizeof(Key)];
  int warp_totals[THREADS / WARP];
  i64 selected_before;

  // Flags, if there are any, are staged behind the struct.
  static Grid grid(const Problem &p, bool overlaps) {
    const size_t flag_bytes = p.select_by == SORTLAB_BY_FLAGS ? TILE + 2 * sizeof(Chunk) : 0;
    return {ceil_div(p.n, TILE), THREADS, sizeof(PartitionTile) + flag_bytes, overlaps};
  }

  DEVICE static i64 first() { return i64(blockIdx.x) * TILE; }
  DEVICE static int items(const Job &job) { return int(minimum(job.n - first(), TILE)); }

  DEVICE static void prefetch_tile(const Job &job, i64 tile) {
    const i64 begin = tile * TILE, count = minimum(job.n - begin, TILE);
    if (count > 0)
      prefetch(job.keys + begin, u32(count * sizeof(Key)));
    if (count > 0 && job.flags)
      prefetch(job.flags + begin, u32(count));
  }

  // By one warp: how many items of a whole tile are selected. It is slow, and for a look-back that has
  // stalled.
  DEVICE static u32 recount(const Job &job, i64 tile) {
    u32 count = 0;
    NO_UNROLL
    for (i64 i = tile * TILE + lane_index(); i < (tile + 1) * TILE; i += WARP)
      count += job.flags ? job.flags[i] != 0 : job.unbounded || job.below(job.keys[i]);
    return warp_sum(count);
  }

  struct Own {
    Piece<Key, ITEMS> keys;
    Choices<ITEMS> selected;
    Sums<int> sums; // of the selected items in the tile
  };

  // Reads the tile into registers, and counts. Ends with a barrier.
  DEVICE Own read(const Job &job) {
    const int count = items(job), own_first = thread_index() * ITEMS;
    Key *staged = stage_in<THREADS>(keys, job.keys + first(), count, 0);
    const u8 *flags = job.flags
                          ? stage_in<THREADS>(reinterpret_cast<u8 *>(this + 1), job.flags + first(), count, 1)
                          : nullptr;
    for (int i = count + thread_index(); i < TILE; i += THREADS)
      staged[i] = job.keys[first()]; // so that the predicate sees nothing but input
    wait_for_async_copies();
    __syncthreads();

    // Each thread tests its own items, and a scan counts the selected ones before them.
    Own own = {Piece<Key, ITEMS>(staged + own_first)};
    if (job.flags) {
      const Piece<u8, ITEMS> own_flags(flags + own_first);
      own.selected.choose(count - own_first, [&](int i) { return own_flags[i] != 0; });
    } else if (job.unbounded) {
      own.selected.choose(count - own_first, [](int) { return true; });
    } else {
      own.selected.choose(count - own_first, [&](int i) { return job.below(own.keys[i]); });
    }
    own.sums = block_sums(own.selected.count, warp_totals);
    return own;
  }

  // Values go straight to their places, uncoalesced: the tile is shaped for keys alone.
  DEVICE void write_values(const Job &job, const Own &own) const {
    const i64 begin = first() + thread_index() * ITEMS;
    i64 selected = selected_before + own.sums.before, rejected = begin - selected;
    UNROLL
    for (int w = 0; w < own.selected.WORDS; ++w) {
      NO_UNROLL
      for (int i = 32 * w; i < minimum(32 * w + 32, ITEMS) && begin + i < job.n; ++i) {
        const bool is_selected = own.selected.words[w] >> i % 32 & 1;
        const i64 to = is_selected ? selected : job.reversed ? -1 - rejected : rejected;
        selected += is_selected;
        rejected += !is_selected;
        if (is_selected ? job.selected : job.rejected)
          job.values.move(is_selected ? job.selected_values : job.rejected_values, to, 0, begin + i);
      }
    }
  }

  // All threads call locate(), and thread 0 must return how many items the earlier tiles selected.
  template <class Locate>
  DEVICE void write(const Job &job, const Own &own, Locate locate) {
    const int selected = own.sums.total, rejected = items(job) - selected;
    const int rejected_earlier = thread_index() * ITEMS - own.sums.before, step = job.reversed ? -1 : 1;

    // Compact the tile in shared memory: the selected items, and then the rejected.
    Key *next_selected = keys + own.sums.before;
    Key *next_rejected = keys + (job.reversed ? TILE - 1 - rejected_earlier : selected + rejected_earlier);
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      *(own.selected[i] ? next_selected : next_rejected) = own.keys[i];
      if (own.selected[i])
        ++next_selected;
      else
        next_rejected += step;
    }

    // Learn where the tile's items go.
    const i64 before = locate();
    if (threadIdx.x == 0) {
      selected_before = before;
      if (blockIdx.x == gridDim.x - 1)
        *job.selected_count = before + selected;
    }
    __syncthreads();

    // Write the two runs.
    const i64 rejected_before = first() - selected_before;
    if (job.selected)
      stage_out<THREADS>(job.selected + selected_before, keys, selected);
    if (job.rejected)
      stage_out<THREADS>(job.rejected + (job.reversed ? -rejected_before - rejected : rejected_before),
                         keys + (job.reversed ? TILE - rejected : selected), rejected);
    if (job.values.bytes > 0)
      write_values(job, own);
  }
};

enum class TileSize { SMALL, LARGE };

// A thread's piece is an odd number of words or keys, which keeps the pieces in different banks. The large
// tiles, with their flags, just fit four to a multiprocessor.
template <class Key>
constexpr int piece_items(TileSize size) {
  constexpr int ITEMS[][2] = {{20, 92}, {10, 62}, {7, 43}, {5, 21}, {3, 11}}; // for keys of 1 to 16 bytes
  return ITEMS[log2_ceil(sizeof(Key))][int(size)];
}

// Calls visit(TypeOf<PartitionTile<...>>). Small inputs take small tiles, to spread over the GPU.
template <class Visit>
auto with_partition_tile(const Problem &p, Visit visit) {
  return with_exact_order(p, [&](auto order) {
    using Key = typename decltype(order)::Key;
    constexpr i64 SMALL_TILES_UP_TO = 1 << 18;
    if (p.n <= SMALL_TILES_UP_TO)
      return visit(TypeOf<PartitionTile<Shape<256, piece_items<Key>(TileSize::SMALL)>, Key>>{});
    return visit(TypeOf<PartitionTile<Shape<256, piece_items<Key>(TileSize::LARGE)>, Key>>{});
  });
}

inline i64 partition_tiles(const Problem &p) {
  return with_partition_tile(p, [&](auto tile) { return ceil_div(p.n, decltype(tile)::type::TILE); });
}

inline bool is_partition_problem(const Problem &p) {
  return p.config <= 1 && !p.descending && !p.has_bit_range && p.comparator == SORTLAB_COMPARE_KEYS &&
         partition_tiles(p) <= INT32_MAX;
}

// The small tiles of 16-, 8-, 4-, 2- and 1-byte keys.
constexpr int64_t PARTITION_EDGES[] = {768, 1280, 1792, 2560, 5120, 0};

} // namespace sortlab
