// Segments of up to a few thousand items are listed by class of length. A block takes as many of one class as
// fit its tile, pads each to the class's length, and sorts them as rows, by a bitonic network on key
// prefixes.
//
// Cost: that of primitives/prefix_sorter.cuh on the padded lengths. Classes of 4-byte keys grow by a half or
// a third, so padding adds a fifth on average. Those of wider keys double.
#pragma once

#include "primitives/prefix_sorter.cuh"
#include "sort/segmented/short_segments.cuh"

namespace sortlab {

// A segment in a list. The empty one stands for none.
struct ListedSegment {
  static constexpr int LENGTH_BITS = 16;
  u64 packed;

  DEVICE static ListedSegment of(ItemRange range) {
    return {u64(range.begin) << LENGTH_BITS | u64(range.length)};
  }
  DEVICE i64 begin() const { return i64(packed >> LENGTH_BITS); }
  DEVICE int length() const { return u16(packed); }
};

struct ClassLists {
  static constexpr int MOST_CLASSES = 15;
  u32 *counts;
  ListedSegment *lists[MOST_CLASSES];
  int longest[MOST_CLASSES], classes;

  // By a whole warp: lists each lane's segment, if it is of a class. Lanes of one class share one atomic.
  DEVICE void add(ItemRange range) const {
    const bool is_medium = range.length > LONGEST_SHORT_SEGMENT && range.length <= longest[classes - 1];
    const u32 lanes = __ballot_sync(ALL_LANES, is_medium);
    if (!is_medium)
      return;
    int own_class = 0;
    while (longest[own_class] < range.length)
      ++own_class;
    const u32 same_class = __match_any_sync(lanes, own_class);
    const int earlier = __popc(same_class & ((1U << lane_index()) - 1));
    const u32 first = earlier == 0 ? atomicAdd(&counts[own_class], u32(__popc(same_class))) : 0;
    lists[own_class][__shfl_sync(lanes, first, __ffs(same_class) - 1) + earlier] = ListedSegment::of(range);
  }
};

template <class Shape, class Order, int THREADS>
struct ClassSorter {
  using Key = typename Order::Key;
  using Sorter = PrefixSorter<Shape, Order, THREADS>;
  using Tile = decltype(Sorter::tile);
  static constexpr int ITEMS = Shape::ITEMS;

  Sorter sorter;
  ListedSegment rows[Tile::ROWS];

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

  // Padding is a copy of the tile's first key, so that it does not widen the range of the prefixes.
  DEVICE void load(const RangeJob<Order> &job) {
    const typename Tile::StripedSlots slots;
    Key keys[ITEMS], padding;
    u32 has_data = 0;
    job.with_stored_keys([&](const auto *keys_in, auto *) {
      padding = keys_in[rows[0].begin()];
      for_each_item([&](int i, i64 item) {
        keys[i] = keys_in[item];
        has_data |= 1U << i;
      });
    });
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
    if (job.values.bytes == 4 && job.values.stored) {
      // The values take the place of the order, which each thread has read, and are permuted as the keys
      // were.
      u32 values[ITEMS] = {};
      for_each_item([&](int i, i64 item) { values[i] = static_cast<const u32 *>(job.values.stored)[item]; });
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        slots.slot(tile.order, i) = values[i];
      __syncthreads();
      for_each_item([&](int i, i64 item) { values_out[item] = source(tile.order, i); });
    } else if (job.values.bytes == 4) {
      for_each_item([&](int i, i64 item) { values_out[item] = job.values.template counted<u32>(from[i]); });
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

  // Sorts this block's share of one class. The blocks take tiles in turn across all classes, so on return
  // `tile` is this block's first of the next class.
  DEVICE void sort_list(const RangeJob<Order> &job, const ListedSegment *list, u32 count, u32 &tile) {
    const u32 tiles = ceil_div(count, Tile::ROWS);
    const auto listed = [&](u32 of_tile) {
      const u64 i = u64(of_tile) * Tile::ROWS + threadIdx.x;
      return thread_index() < Tile::ROWS && i < count ? list[i] : ListedSegment{};
    };
    ListedSegment own = listed(tile);
    NO_UNROLL
    for (; tile < tiles; tile += gridDim.x) {
      if (thread_index() < Tile::ROWS)
        rows[threadIdx.x] = own;
      __syncthreads();
      if (job.values.stored && own.length() > 0)
        prefetch(static_cast<const char *>(job.values.stored) + own.begin() * job.values.bytes,
                 own.length() * job.values.bytes);
      own = listed(tile + gridDim.x);
      sort_tile(job);
      __syncthreads();
    }
    tile -= tiles;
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

  template <class Order>
  DEVICE static void sort(const RangeJob<Order> &job, const ClassLists &lists, int own_class) {
    u32 tile = blockIdx.x;
    ((dynamic_shared<ClassSorter<Shapes, Order, THREADS>>().sort_list(job, lists.lists[own_class],
                                                                      lists.counts[own_class], tile),
      ++own_class),
     ...);
  }
};

// Rows that fit a warp, and longer ones. Wide keys have fewer classes, and the widest have smaller tiles.
template <class Key>
using NarrowClasses =
    std::conditional_t<sizeof(Key) == 4,
                       ClassGroup<64, 12, Shape<4, 12>, Shape<4, 16>, Shape<8, 12>, Shape<8, 16>,
                                  Shape<16, 12>, Shape<16, 16>, Shape<32, 12>, Shape<32, 16>>,
                       ClassGroup<64, 8, Shape<4, 16>, Shape<8, 16>, Shape<16, 16>, Shape<32, 16>>>;

template <class Key>
using WideClasses =
    std::conditional_t<sizeof(Key) == 4,
                       ClassGroup<128, 4, Shape<32, 24>, Shape<32, 32>, Shape<64, 24>, Shape<64, 32>,
                                  Shape<128, 24>, Shape<128, 32>>,
                       std::conditional_t<sizeof(Key) == 8 && ROOMY_SHARED_MEMORY,
                                          ClassGroup<128, 3, Shape<32, 32>, Shape<64, 32>, Shape<128, 32>>,
                                          ClassGroup<128, 3, Shape<64, 16>, Shape<128, 16>>>>;

} // namespace sortlab
