// Merging sorted runs in global memory. A merge is one pair of runs, and a round of a merge sort is many. A
// merge-path search finds where each tile of the output starts in the two runs, and a block then merges each
// tile.
//
// Cost: one read and one write of the data, and a binary search for each tile.
#pragma once

#include "core/counting.cuh"
#include "core/shapes.cuh"
#include "device/merge/merge_tile.cuh"

namespace sortlab {
namespace {

// Values are staged beside the keys while all of it fits in what every GPU since Turing gives a block.
constexpr size_t SHARED_BUDGET = 64 << 10;
constexpr int SEARCH_THREADS = 64;
constexpr i64 SMALL_UP_TO_BYTES = 8 << 20, MERGE_PREFETCH_BYTES = 3 << 20;

// Records need twice the registers that numbers do.
template <class Key>
constexpr int MERGE_THREADS_PER_SM = sizeof(Key) <= 16 ? 1024 : 512;

// Odd numbers of words a thread keep the threads' pieces in different banks.
template <class Key>
using MediumShape = Shape<256, sizeof(Key) <= 8 ? 11 : items_for<Key>(14)>;
constexpr int LARGE_ITEMS[] = {44, 38, 33, 17, 9, 5, 3}; // for keys of up to 1, 2, 4 ... 64 bytes
template <class Key>
using LargeShape =
    std::conditional_t<!IS_NUMBER<Key>, MediumShape<Key>,
                       std::conditional_t<sizeof(Key) == 4 && ROOMY_SHARED_MEMORY, Shape<384, 45>,
                                          Shape<256, LARGE_ITEMS[log2_ceil(sizeof(Key))]>>>;
using FallbackShape = Shape<128, 3>;

// How many tiles a pair of runs has, and how many a row.
struct Tiling {
  i64 n, tiles;
  u32 tiles_per_pair, tiles_per_row;

  Tiling(const Problem &p, i64 pair_items, int tile) : n(p.n) {
    const i64 per_pair = ceil_div(minimum(pair_items, n), tile);
    const i64 per_row = n / pair_items * per_pair + ceil_div(n % pair_items, tile);
    tiles = p.rows * per_row;
    tiles_per_pair = u32(per_pair);
    tiles_per_row = u32(per_row);
  }
};

// The pair of runs that a tile belongs to.
struct Pair {
  i64 left_first, left_count, right_first, right_count;
  i64 outputs_before; // within the pair

  DEVICE Pair(const MergeJob &job, const Tiling &tiling, u32 tile, int tile_items) {
    if (job.right_is_apart) { // the only pair, which needs none of the divisions below
      left_first = right_first = 0;
      left_count = job.run;
      right_count = job.next_run;
      outputs_before = i64(tile) * tile_items;
      return;
    }
    const u32 in_row = tile % tiling.tiles_per_row;
    const i64 start = in_row / tiling.tiles_per_pair * (job.run + job.next_run);
    left_first = tile / tiling.tiles_per_row * tiling.n + start;
    left_count = minimum(tiling.n - start, job.run);
    right_first = left_first + left_count;
    right_count = minimum(tiling.n - start - left_count, job.next_run);
    outputs_before = i64(in_row % tiling.tiles_per_pair) * tile_items;
  }
};

template <class Order>
struct Launch {
  MergeJob job;
  Tiling tiling;
  Order order;
  sortlab_key key;
  int value_bytes;
  i64 *splits;      // one for the start of each tile; null if fused
  u32 *value_tiles; // in scratch; null if they are in shared memory
  sortlab_tally *tally;

  template <class Search>
  DEVICE i64 split(const Pair &pair, i64 outputs, Counter &count, Search search) const {
    using Key = typename Order::Key;
    return merge_split(outputs, pair.left_count, pair.right_count, search, [&](i64 l, i64 r) {
      const Key left = read_key<Key>(job.left, key, pair.left_first + l);
      const Key right = read_key<Key>(job.right, key, pair.right_first + r);
      return count(order.less(order.rank(right), order.rank(left)));
    });
  }
};

// The search first bisects on multiples of the tile. All threads then probe the same few keys, which stay
// in L2, and only the last steps go to memory.
template <class Order>
__global__ void __launch_bounds__(SEARCH_THREADS) find_splits(Launch<Order> launch, int tile_items) {
  follow_previous_kernel();
  const i64 tile = i64(blockIdx.x) * SEARCH_THREADS + threadIdx.x;
  if (tile >= launch.tiling.tiles)
    return;
  Counter count(launch.tally);
  const Pair pair(launch.job, launch.tiling, u32(tile), tile_items);
  launch.splits[tile] = launch.split(pair, pair.outputs_before, count, [&](i64 low, i64 high, auto holds) {
    const i64 coarse = tile_items * first_where(ceil_div(low, tile_items), ceil_div(high, tile_items),
                                                [&](i64 multiple) { return holds(multiple * tile_items); });
    return first_where(maximum(coarse - tile_items + 1, low), minimum(coarse, high), holds);
  });
}

// Starts the keys of a later tile on their way to L2.
template <class Order>
DEVICE void prefetch_tile(const Launch<Order> &launch, u32 index, int tile_items) {
  using Key = typename Order::Key;
  if (index >= gridDim.x - 1 || launch.job.left.key != launch.key || launch.job.right.key != launch.key)
    return;
  const Pair pair(launch.job, launch.tiling, index, tile_items);
  if (pair.outputs_before + tile_items >= pair.left_count + pair.right_count)
    return;
  const i64 left = launch.splits[index], from_left = launch.splits[index + 1] - left;
  if (from_left < 0 || from_left > tile_items)
    return;
  prefetch(static_cast<const Key *>(launch.job.left.keys) + pair.left_first + left,
           u32(from_left * sizeof(Key)));
  prefetch(static_cast<const Key *>(launch.job.right.keys) + pair.right_first + pair.outputs_before - left,
           u32((tile_items - from_left) * sizeof(Key)));
}

// Not inlined, so that a rare path takes none of the merge's registers.
template <class Order>
__device__ __attribute__((noinline)) void report_descents(const Launch<Order> &launch, i64 left_first,
                                                          i64 left_count, i64 right_first, i64 right_count) {
  NO_UNROLL
  for (int right = 0; launch.job.right_is_apart && right < 2; ++right)
    report_first_descent(launch.job, right, right ? right_first : left_first,
                         right ? right_count : left_count, launch.key, launch.order);
}

template <class Shape, class Order, bool VALUES>
__global__ void __launch_bounds__(Shape::THREADS, MERGE_THREADS_PER_SM<typename Order::Key> / Shape::THREADS)
    merge_tiles(const __grid_constant__ Launch<Order> launch) {
  auto &memory = dynamic_shared<MergeTile<Shape, Order, VALUES>>();
  const MergeJob &job = launch.job;
  Counter count(launch.tally);
  const u32 index = job.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const Pair pair(job, launch.tiling, index, Shape::TILE);
  const i64 pair_items = pair.left_count + pair.right_count, begin = pair.outputs_before;
  const i64 end = minimum(begin + Shape::TILE, pair_items);
  follow_previous_kernel();

  // Find the tile's share of the left run: from the earlier kernel's splits, or by a warp's search for each
  // end.
  i64 left_begin, left_end;
  if (launch.splits) {
    constexpr u32 AHEAD = MERGE_PREFETCH_BYTES / (Shape::TILE * sizeof(typename Order::Key));
    if (sizeof(typename Order::Key) >= 4 && !VALUES && threadIdx.x == Shape::THREADS - 1)
      prefetch_tile(launch, job.backwards ? index - AHEAD : index + AHEAD, Shape::TILE);
    left_begin = launch.splits[index];
    left_end = end == pair_items ? pair.left_count : launch.splits[index + 1];
  } else {
    if (warp_index() < 2) {
      const i64 split =
          launch.split(pair, warp_index() == 0 ? begin : end, count,
                       [](i64 low, i64 high, auto holds) { return warp_first_where(low, high, holds); });
      if (lane_index() == 0)
        memory.splits[warp_index()] = split;
    }
    __syncthreads();
    left_begin = memory.splits[0];
    left_end = memory.splits[1];
  }

  // A comparator that is no strict weak order leaves a sort's runs unsorted. The tile must still be filled
  // with keys, since the next round hands them to that comparator.
  if (!IS_NUMBER<typename Order::Key> && !job.right_is_apart)
    left_end = minimum(maximum(left_end, left_begin), left_begin + end - begin);

  // The rest of the tile comes from the right run. Only unsorted runs can make a share negative.
  const i64 left_count = left_end - left_begin, right_count = end - begin - left_count;
  if (left_count < 0 || right_count < 0) {
    if (warp_index() == 0)
      report_descents(launch, left_begin, left_count, begin - left_begin, right_count);
    return;
  }

  // Merge the two shares.
  const int from_left = int(left_count);
  TileJob tile = {.left = {pair.left_first + left_begin, from_left},
                  .right = {pair.right_first + begin - left_begin, int(end - begin) - from_left},
                  .out = pair.left_first + begin,
                  .key = launch.key,
                  .value_bytes = launch.value_bytes};
  if (VALUES && job.values_out && (job.left.values.stored || job.right.values.stored)) {
    tile.value_tile_is_shared = !launch.value_tiles;
    tile.value_tile = launch.value_tiles ? launch.value_tiles + tile.out * (launch.value_bytes / 4)
                                         : reinterpret_cast<u32 *>(&memory + 1);
  }
  if (__any_sync(ALL_LANES, !memory.merge(job, tile, launch.order, count)))
    report_descents(launch, tile.left.first, tile.left.count, tile.right.first, tile.right.count);
}

struct TileChoice {
  const char *path;
  int items;
  size_t shared_bytes;
  bool values_in_scratch;
};

// Which kernels to compile: those for keys alone, those with values, or both.
enum class Carrying { KEYS, PAIRS, EITHER };

template <class Order, Carrying CARRYING = Carrying::EITHER>
struct Merges {
  using Key = typename Order::Key;
  using Large = LargeShape<Key>;
  using Medium = MediumShape<Key>;

  Order order;

  // These call visit(kernel, threads, choice) for the tile that suits the problem.
  template <class Visit>
  static auto with_tile_of_keys(const Problem &p, Visit visit) {
    if (sortlab_items(&p) * i64(sizeof(Key)) > SMALL_UP_TO_BYTES)
      return visit(merge_tiles<Large, Order, false>, Large::THREADS,
                   TileChoice{"shared", Large::TILE, sizeof(MergeTile<Large, Order, false>)});
    return visit(merge_tiles<Medium, Order, false>, Medium::THREADS,
                 TileChoice{"shared", Medium::TILE, sizeof(MergeTile<Medium, Order, false>)});
  }

  template <class Visit>
  static auto with_tile_of_pairs(const Problem &p, Visit visit) {
    const size_t staged_bytes = sortlab_value_is_stored(p.value) ? sortlab_value_bytes(&p) : 0;
    const size_t slack = 2 * sizeof(Chunk);
    const size_t medium_bytes = sizeof(MergeTile<Medium, Order, true>) + Medium::TILE * staged_bytes + slack;
    const size_t fallback_keys = sizeof(MergeTile<FallbackShape, Order, true>);
    const size_t fallback_bytes = fallback_keys + FallbackShape::TILE * staged_bytes + slack;
    if (medium_bytes <= SHARED_BUDGET)
      return visit(merge_tiles<Medium, Order, true>, Medium::THREADS,
                   TileChoice{"shared", Medium::TILE, medium_bytes});
    return visit(merge_tiles<FallbackShape, Order, true>, FallbackShape::THREADS,
                 fallback_bytes <= SHARED_BUDGET
                     ? TileChoice{"fallback", FallbackShape::TILE, fallback_bytes}
                     : TileChoice{"global", FallbackShape::TILE, fallback_keys, true});
  }

  template <class Visit>
  static auto with_tile(const Problem &p, Visit visit) {
    if constexpr (CARRYING == Carrying::EITHER)
      if (p.value == SORTLAB_VALUE_NONE || p.discard == SORTLAB_DISCARD_VALUES)
        return with_tile_of_keys(p, visit);
    if constexpr (CARRYING == Carrying::KEYS)
      return with_tile_of_keys(p, visit);
    else
      return with_tile_of_pairs(p, visit);
  }

  static TileChoice tile_choice(const Problem &p) {
    return with_tile(p, [](auto, int, TileChoice choice) { return choice; });
  }

  // Longer pairs never need more tiles than this.
  static i64 most_tiles(const Problem &p, i64 pair_items) {
    return p.rows * (p.n / tile_choice(p).items + ceil_div(p.n, maximum(pair_items, 1)));
  }

  struct Scratch {
    i64 *splits = nullptr;
    u32 *value_tiles = nullptr;
    size_t bytes;

    Scratch(const Problem &p, i64 pair_items, SplitSearch search, void *base) {
      ScratchCutter cutter = {base};
      if (search == SplitSearch::OWN_KERNEL)
        splits = cutter.take<i64>(most_tiles(p, pair_items));
      if (tile_choice(p).values_in_scratch)
        value_tiles = cutter.take<u32>(sortlab_items(&p) * (sortlab_value_bytes(&p) / 4));
      bytes = cutter.used;
    }
  };

  static bool fit_grid(const Problem &p, i64 pair_items) { return most_tiles(p, pair_items) <= INT32_MAX; }

  // Enough for pairs of this many items or more.
  static size_t scratch_bytes(const Problem &p, i64 pair_items, SplitSearch search) {
    return sortlab_items(&p) > 0 ? Scratch(p, pair_items, search, nullptr).bytes : 0;
  }

  // Returns the path: which tile the values allowed. `follows_own_kernel` lets the first launch start early.
  const char *enqueue(const Problem &p, const Buffers &b, const MergeJob &job, SplitSearch search,
                      void *scratch, bool follows_own_kernel, Stream stream) const {
    const i64 pair_items = job.run + job.next_run;
    const Scratch pieces(p, pair_items, search, scratch);
    return with_tile(p, [&](auto kernel, int threads, TileChoice choice) {
      const Launch<Order> arguments = {.job = job,
                                       .tiling = {p, pair_items, choice.items},
                                       .order = order,
                                       .key = p.key,
                                       .value_bytes = sortlab_value_bytes(&p),
                                       .splits = pieces.splits,
                                       .value_tiles = pieces.value_tiles,
                                       .tally = b.tally};
      const i64 tiles = arguments.tiling.tiles;
      if (pieces.splits)
        launch(find_splits<Order>, {ceil_div(tiles, SEARCH_THREADS), SEARCH_THREADS, 0, follows_own_kernel},
               stream, arguments, choice.items);
      launch(kernel, {tiles, threads, choice.shared_bytes, follows_own_kernel || pieces.splits}, stream,
             arguments);
      return choice.path;
    });
  }
};

} // namespace
} // namespace sortlab
