// Segments of up to a few thousand items are listed by class of length. A block takes as many of one class as
// fit its tile, pads each to the class's length, and sorts them as rows, by a bitonic network on key
// prefixes.
//
// Cost: that of block/prefix_sort.cuh on the padded lengths. Classes of 4-byte keys grow by a half or
// a third, so padding adds a fifth on average. Those of wider keys double.
#pragma once

#include "block/prefix_sort.cuh"
#include "sort/segmented/short_segments.cuh"

namespace sortlab {

// A segment in a list. The empty one stands for none.
struct ListedSegment {
  static constexpr int LENGTH_BITS = 24;
  u64 packed;

  DEVICE static ListedSegment of(ItemRange range) {
    return {u64(range.begin) << LENGTH_BITS | u64(range.length)};
  }
  DEVICE i64 begin() const { return i64(packed >> LENGTH_BITS); }
  DEVICE int length() const { return int(u32(packed) % (1 << LENGTH_BITS)); }
};

struct ClassLists {
  static constexpr int MOST_CLASSES = 17;
  u32 *counts;
  ListedSegment *lists[MOST_CLASSES];
  u32 room[MOST_CLASSES]; // only segments that overlap, through bad offsets, can exceed it
  int longest[MOST_CLASSES], classes;

  // By a whole block: lists each thread's segment, if it is of a class. L2 serialises atomics on one counter,
  // so the block first counts in shared memory. Ends with a barrier.
  DEVICE void add(ItemRange range, u32 (&of_block)[MOST_CLASSES]) const {
    const bool is_medium = range.length > LONGEST_SHORT_SEGMENT && range.length <= longest[classes - 1];
    int own_class = 0;
    while (is_medium && longest[own_class] < range.length)
      ++own_class;
    if (threadIdx.x < MOST_CLASSES)
      of_block[threadIdx.x] = 0;
    __syncthreads();
    const u32 earlier = is_medium ? atomicAdd(&of_block[own_class], 1U) : 0;
    __syncthreads();
    if (threadIdx.x < MOST_CLASSES && of_block[threadIdx.x] > 0)
      of_block[threadIdx.x] = atomicAdd(&counts[threadIdx.x], of_block[threadIdx.x]);
    __syncthreads();
    if (is_medium && of_block[own_class] + earlier < room[own_class])
      lists[own_class][of_block[own_class] + earlier] = ListedSegment::of(range);
    __syncthreads();
  }
};

constexpr int MOST_ROWS_IN_TILE = WARP;

template <class Shape, class Order, int THREADS>
struct ClassSorter {
  using Key = typename Order::Key;
  using Sorter = PrefixSorter<Shape, Order, THREADS>;
  using Tile = decltype(Sorter::tile);
  static constexpr int ITEMS = Shape::ITEMS;
  // Small tiles have room to load stored 4-byte values with the keys. Large ones only prefetch them.
  static constexpr bool STAGES_VALUES = THREADS <= 2 * WARP;
  static_assert(Tile::ROWS <= MOST_ROWS_IN_TILE);

  ListedSegment rows[MOST_ROWS_IN_TILE]; // first, so that it lies in the same place for every class
  Sorter sorter;
  SkewedArray<u32, STAGES_VALUES ? Tile::SLOTS : 1, ITEMS> staged_values;

  // Calls visit(i, item) for each of a thread's striped slots that holds data, with its place in global
  // memory.
  template <class Visit>
  DEVICE void for_each_item(Visit visit) const {
    const typename Tile::StripedSlots slots;
    UNROLL
    for (int i = 0; i < ITEMS; ++i) {
      const ListedSegment row = rows[slots.first_row + slots.rows_on(i)];
      if (slots.positions_on(i) < row.length() - slots.first_position)
        visit(i, row.begin() + slots.first_position + slots.positions_on(i));
    }
  }

  DEVICE static bool has_stored_words(const RangeJob<Order> &job) {
    return job.values.stored && job.values.bytes == 4;
  }

  // Padding is a copy of the tile's first key, so that it does not widen the range of the prefixes.
  DEVICE void load(const RangeJob<Order> &job) {
    const typename Tile::StripedSlots slots;
    Key keys[ITEMS] = {}, padding; // registers that may stay unset would be kept from tile to tile, and spill
    u32 has_data = 0;
    job.with_stored_keys([&](const auto *keys_in, auto *) {
      padding = keys_in[rows[0].begin()];
      for_each_item([&](int i, i64 item) {
        keys[i] = keys_in[item];
        has_data |= 1U << i;
      });
    });
    if (STAGES_VALUES && has_stored_words(job))
      for_each_item([&, values = static_cast<const u32 *>(job.values.stored)](int i, i64 item) {
        copy_item_async(&slots.slot(staged_values, i), values + item);
      });
    else if (job.values.stored && threadIdx.x < Tile::ROWS)
      prefetch(static_cast<const char *>(job.values.stored) + rows[threadIdx.x].begin() * job.values.bytes,
               rows[threadIdx.x].length() * job.values.bytes);
    keep_order(); // or the compiler waits for the padding before it issues those loads
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      slots.slot(sorter.tile.keys, i) = has_data >> i & 1 ? keys[i] : padding;
  }

  // Other values than 4-byte ones are fetched straight from their places in global memory.
  DEVICE void store_wide_values(const RangeJob<Order> &job) {
    NO_UNROLL
    for (int slot = thread_index(); slot < Tile::SLOTS; slot += THREADS) {
      const ListedSegment row = rows[slot / Shape::TILE];
      if (const int to = slot % Shape::TILE; to < row.length())
        job.values.move(job.values_out, row.begin() + to, row.begin(),
                        sorter.tile.order[slot] & Tile::POSITION_MASK);
    }
  }

  DEVICE void store(const RangeJob<Order> &job) {
    const typename Tile::StripedSlots slots;
    Tile &tile = sorter.tile;
    u32 from[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      from[i] = slots.slot(tile.order, i) & Tile::POSITION_MASK;
    const auto source = [&](auto &array, int i) {
      return array.at(slots.rows_on(i) * Shape::TILE, slots.first_row * Shape::TILE + from[i]);
    };
    job.with_stored_keys([&](const auto *, auto *keys_out) {
      using Stored = std::remove_pointer_t<decltype(keys_out)>;
      for_each_item([&](int i, i64 item) { keys_out[item] = Stored(source(tile.keys, i)); });
    });

    u32 *values_out = static_cast<u32 *>(job.values_out);
    if (STAGES_VALUES && has_stored_words(job)) {
      wait_for_async_copies();
      __syncthreads();
      for_each_item([&](int i, i64 item) { in_global_memory(values_out)[item] = source(staged_values, i); });
    } else if (has_stored_words(job)) {
      // The values take the place of the order, which each thread has read, and are permuted as the keys
      // were.
      const u32 *values_in = static_cast<const u32 *>(in_global_memory(job.values.stored));
      u32 values[ITEMS] = {};
      for_each_item([&](int i, i64 item) { values[i] = values_in[item]; });
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        slots.slot(tile.order, i) = values[i];
      __syncthreads();
      for_each_item([&](int i, i64 item) { in_global_memory(values_out)[item] = source(tile.order, i); });
    } else if (job.values.bytes == 4) {
      for_each_item([&](int i, i64 item) {
        in_global_memory(values_out)[item] = job.values.template counted<u32>(from[i]);
      });
    } else if (job.values.bytes > 0) {
      store_wide_values(job);
    }
  }

  // Inlined in the loop below, its addresses would be computed ahead of that loop, and spill.
  __device__ __attribute__((noinline)) static void sort_tile(const RangeJob<Order> &job) {
    ClassSorter &own = dynamic_shared<ClassSorter>();
    Counter uncounted(nullptr);
    own.load(job);
    __syncthreads();
    own.sorter.sort(Order(job.order), own.rows[Tile::row()].length(), uncounted);
    own.store(job);
  }
};

// The classes that one kernel sorts, in rising order of length.
template <int THREADS_, int BLOCKS_PER_SM_, class... Shapes>
struct ClassGroup {
  static constexpr int THREADS = THREADS_, BLOCKS_PER_SM = blocks_per_sm(THREADS, BLOCKS_PER_SM_);
  static constexpr int COUNT = sizeof...(Shapes), LONGEST[COUNT] = {Shapes::TILE...};

  template <class Order>
  static constexpr size_t shared_bytes() {
    size_t most = 0;
    ((most = maximum(most, sizeof(ClassSorter<Shapes, Order, THREADS>))), ...);
    return most;
  }

  struct ListedTile {
    int own_class;         // negative after the last tile
    ListedSegment segment; // for each of the first threads, a row of the tile
  };

  // Tiles are numbered class by class, the longest first. Mixing the classes would let neighbouring segments
  // share sectors in L2, but their code would not fit the instruction cache. Each lane works out one class.
  DEVICE static ListedTile find_tile(const ClassLists &lists, int first_class, u32 number) {
    const int own_class = COUNT - 1 - lane_index();
    int nth = 0;
    u32 rows = 1;
    ((rows = nth++ == own_class ? THREADS / Shapes::THREADS : rows), ...);
    const u32 count = own_class >= 0 ? lists.counts[first_class + own_class] : 0,
              tiles = (count + rows - 1) >> (__ffs(rows) - 1), end = warp_inclusive_sum(tiles);
    const int lane = __popc(__ballot_sync(ALL_LANES, end <= number)), found = COUNT - 1 - lane;
    if (found < 0)
      return {found};
    const auto of_class = [&](u32 own) { return __shfl_sync(ALL_LANES, own, lane); };
    const u32 tile_rows = of_class(rows), entry = (number - of_class(end - tiles)) * tile_rows + threadIdx.x;
    const bool has_row = entry < of_class(count) && threadIdx.x < tile_rows;
    return {found, has_row ? lists.lists[first_class + found][entry] : ListedSegment{}};
  }

  // Blocks take the tiles in turn, and look up the next while they sort one.
  template <class Order>
  DEVICE static void sort(const RangeJob<Order> &job, const ClassLists &lists, int first_class) {
    ListedTile next = find_tile(lists, first_class, blockIdx.x);
    NO_UNROLL
    for (u32 number = blockIdx.x + gridDim.x; next.own_class >= 0; number += gridDim.x) {
      const int own_class = next.own_class;
      if (threadIdx.x < MOST_ROWS_IN_TILE)
        (&dynamic_shared<ListedSegment>())[threadIdx.x] = next.segment;
      __syncthreads();
      next = find_tile(lists, first_class, number);
      int nth = 0;
      ((nth++ == own_class ? ClassSorter<Shapes, Order, THREADS>::sort_tile(job) : void()), ...);
      __syncthreads();
    }
  }
};

// Rows that fit a warp, and longer ones. Wide keys have fewer classes, and the widest have smaller tiles.
template <class Key>
using NarrowClasses = std::conditional_t<
    sizeof(Key) == 4,
    ClassGroup<64, 12, Shape<2, 16>, Shape<4, 12>, Shape<4, 16>, Shape<8, 12>, Shape<8, 16>, Shape<16, 12>,
               Shape<16, 16>, Shape<32, 12>, Shape<32, 16>>,
    ClassGroup<64, 8, Shape<2, 16>, Shape<4, 16>, Shape<8, 16>, Shape<16, 16>, Shape<32, 16>>>;

template <class Key>
using WideClasses =
    std::conditional_t<sizeof(Key) == 4,
                       ClassGroup<128, 4, Shape<32, 24>, Shape<32, 32>, Shape<64, 24>, Shape<64, 32>,
                                  Shape<128, 24>, Shape<128, 32>>,
                       std::conditional_t<sizeof(Key) == 8 && ROOMY_SHARED_MEMORY,
                                          ClassGroup<128, 3, Shape<32, 32>, Shape<64, 32>, Shape<128, 32>>,
                                          ClassGroup<128, 3, Shape<64, 16>, Shape<128, 16>>>>;

} // namespace sortlab
