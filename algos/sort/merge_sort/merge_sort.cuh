// A stable merge sort: each block sorts a tile, then rounds of merge path double the runs. Shared by the
// three variants that differ in what the last, partial tile of a row does with its padding.
#pragma once

#include "core/counting.cuh"
#include "core/input/table_keys.cuh"
#include "core/row_job.cuh"
#include "core/shapes.cuh"
#include "device/merge/merge_kernels.cuh"
#include "primitives/tile_merge_sort.cuh"

namespace sortlab::merge_sort {
namespace {

using Shapes = ShapeList<Shape<256, 17>, Shape<512, 15>, Shape<512, 33>>;
// The large tile saves two rounds, but only 32-bit ranks fit it.
constexpr int USUAL_CONFIG = 1, LARGE_CONFIG = 3;
constexpr i64 LARGE_TILES_ABOVE = 1 << 22;

// Padding must not come before any key of its thread, and must be a key that the comparator can take. So,
// as in CUB, it is a copy of the thread's greatest key, which costs a comparison for each further key.
template <class Rank, int ITEMS, class Order>
DEVICE void pad_with_greatest(Rank (&ranks)[ITEMS], int data, const Order &order, Counter &count) {
  Rank greatest = ranks[0];
  UNROLL
  for (int i = 1; i < ITEMS; ++i)
    if (i >= data)
      ranks[i] = greatest;
    else if (count(order.less(greatest, ranks[i])))
      greatest = ranks[i];
}

// With ORIGINS, keys and values are fetched again by position. Without, keys are recovered from their ranks.
template <Padding PADDING, class Shape, class Order, bool ORIGINS>
__global__ void __launch_bounds__(Shape::THREADS) sort_tiles(RowJob<Order> job, i64 n, u32 tiles_per_row) {
  using Rank = typename Order::Rank;
  constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS;
  auto &sorter = dynamic_shared<TileMergeSort<Shape, Rank, ORIGINS>>();
  Counter count(job.tally);
  const i64 row_start = blockIdx.x / tiles_per_row * n, first = i64(blockIdx.x % tiles_per_row) * Shape::TILE;
  const int data = int(minimum(n - first, Shape::TILE)), own_first = thread_index() * ITEMS;
  let_next_kernel_start();

  // Coalesced loads, then a consecutive piece for each thread. Slots past the data repeat the last key.
  ThreadItems<Rank, ITEMS> own;
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    const i64 from = row_start + first + minimum(i * THREADS + thread_index(), data - 1);
    own.ranks[i] = ORIGINS ? job.load(from) : job.in()[from];
  }
  UNROLL
  for (int i = 0; i < ITEMS; ++i)
    sorter.ranks[i * THREADS + thread_index()] = job.order.rank(own.ranks[i]);
  __syncthreads();
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    own.ranks[i] = sorter.ranks[own_first + i];
    own.origins[i] = own_first + i;
  }
  if (PADDING != Padding::AVOIDED && own_first + ITEMS > data)
    pad_with_greatest(own.ranks, data - own_first, job.order, count);

  // Sort the tile, and write it out coalesced.
  sorter.template sort<PADDING>(own, data, job.order, count);
  sorter.share(own);
  for (int slot = thread_index(); slot < data; slot += THREADS)
    if constexpr (ORIGINS)
      job.store(row_start, first + slot, first + sorter.origins[slot],
                job.load(row_start + first + sorter.origins[slot]));
    else
      job.out()[row_start + first + slot] = job.order.key_of(sorter.ranks[slot]);
}

// Calls visit(kernel, grid, tile items, order).
template <Padding PADDING, class Visit>
auto with_tile_sort(const Problem &p, const Buffers &b, Visit visit) {
  const bool ranks_suffice = p.value == SORTLAB_VALUE_NONE && !sortlab_key_is_float(p.key) &&
                             !p.has_bit_range && sortlab_key_bytes(p.key) >= 4;
  const bool has_bare_32_bit_keys =
      ranks_suffice && sortlab_key_bytes(p.key) == 4 && p.comparator == SORTLAB_COMPARE_KEYS;
  const int fastest =
      has_bare_32_bit_keys && p.n > LARGE_TILES_ABOVE && ROOMY_SHARED_MEMORY ? LARGE_CONFIG : USUAL_CONFIG;
  return Shapes::with(p.config ? p.config : fastest, [&](auto shape) {
    using Shape = decltype(shape);
    const auto use = [&](auto order, auto origins) {
      using Order = decltype(order);
      const Grid grid = {p.rows * ceil_div(p.n, Shape::TILE), Shape::THREADS,
                         sizeof(TileMergeSort<Shape, typename Order::Rank, origins>)};
      return visit(sort_tiles<PADDING, Shape, Order, origins>, grid, Shape::TILE, order);
    };
    const std::true_type with_origins;
    const std::false_type without;
    if (has_bare_32_bit_keys)
      return use(Order<u32, Kind::INTEGER>::of(p), without);
    if constexpr (Shape::TILE == Shapes::CONFIGS[LARGE_CONFIG - 1].tile)
      return decltype(use(Order<u32, Kind::INTEGER>{}, without)){};
    else if (p.comparator == SORTLAB_COMPARE_TABLE)
      return use(TableOrder::of(p, b), with_origins);
    else if (sortlab_key_bytes(p.key) <= 4)
      return use(Order<u32, Kind::EITHER>::of(p), with_origins);
    else
      return ranks_suffice ? use(Order<u64, Kind::INTEGER>::of(p), without)
                           : use(Order<u64, Kind::EITHER>::of(p), with_origins);
  });
}

struct Plan {
  int tile, rounds;
  void *keys = nullptr, *values = nullptr, *merge_scratch = nullptr;
  size_t scratch_bytes;

  Plan(const Problem &p, int tile, void *scratch) : tile(tile), rounds(log2_ceil(ceil_div(p.n, tile))) {
    ScratchCutter cutter = {scratch};
    if (rounds > 0) {
      keys = cutter.take<char>(sortlab_items(&p) * sortlab_key_bytes(p.key));
      values = cutter.take<char>(sortlab_items(&p) * sortlab_value_bytes(&p));
      merge_scratch = cutter.take<char>(
          i64(merge_scratch_bytes(with_stored_values(p), 2 * i64(tile), SplitSearch::OWN_KERNEL)));
    }
    scratch_bytes = cutter.used;
  }
};

template <Padding PADDING>
bool supports(const Problem *p) {
  return sortlab_key_bytes(p->key) <= 8 &&
         with_tile_sort<PADDING>(*p, {}, [&](auto, Grid grid, int tile, auto) {
           return grid.blocks <= INT32_MAX && grid.shared_bytes <= shared_memory_limit() &&
                  merges_fit_grid(with_stored_values(*p), 2 * i64(tile));
         });
}

template <Padding PADDING>
size_t scratch_bytes(const Problem *p) {
  return with_tile_sort<PADDING>(
      *p, {}, [&](auto, Grid, int tile, auto) { return Plan(*p, tile, nullptr).scratch_bytes; });
}

template <Padding PADDING>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  check_table_keys(p, b, stream);
  return with_tile_sort<PADDING>(p, b, [&](auto kernel, Grid grid, int tile, auto order) {
    const Plan plan(p, tile, b.scratch);
    // The buffers alternate so that the last round writes the output.
    const auto keys_after = [&](int round) { return (plan.rounds - round) % 2 ? plan.keys : b.keys_out; };
    const auto values_after = [&](int round) {
      return p.value == SORTLAB_VALUE_NONE ? nullptr : (plan.rounds - round) % 2 ? plan.values : b.values_out;
    };
    RowJob job(p, b, order);
    job.keys_out = keys_after(0);
    job.values_out = values_after(0);
    launch(kernel, grid, stream, job, p.n, u32(grid.blocks / p.rows));
    for (int round = 0; round < plan.rounds; ++round) {
      const MergeInput runs = {keys_after(round), p.key, job.values.once_stored_in(values_after(round))};
      const i64 run = i64(tile) << round;
      enqueue_merges(with_stored_values(p), b,
                     {.left = runs,
                      .right = runs,
                      .right_is_apart = false,
                      .run = run,
                      .next_run = run,
                      .keys_out = keys_after(round + 1),
                      .values_out = values_after(round + 1),
                      .backwards = round % 2 == 0},
                     SplitSearch::OWN_KERNEL, plan.merge_scratch, true, stream);
    }
    return took(plan.rounds == 0 ? "one_tile" : "tiles_then_merges");
  });
}

template <Padding PADDING>
constexpr sortlab_variant variant(const char *name, const char *summary) {
  return make_variant<SORTLAB_SORT, supports<PADDING>, scratch_bytes<PADDING>, enqueue<PADDING>>({
      .name = name,
      .summary = summary,
      .serves =
          "any rows and n, keys of up to 64 bits, every value type, both comparators; 512x33 only 32-bit "
          "integers alone",
      .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
      .configs = Shapes::CONFIGS,
  });
}

} // namespace
} // namespace sortlab::merge_sort
