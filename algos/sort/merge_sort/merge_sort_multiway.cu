// A merge sort with few passes: a bitonic network sorts large tiles, and each pass then merges four runs at a
// time. Without values, keys of equal rank are identical, so no step needs to be stable or to check where a
// run ends. The exceptions, the zeros and NaNs among floats, are put back in input order at the end.
//
// Cost: a read and a write of the keys for the tiles and for each of log4(n / tile) passes: 8 in all for 2^28
// four-byte keys, where CUB makes 17. The network makes up to 105 comparisons a key, six times a merge
// sort's.
#include "core/counting.cuh"
#include "primitives/networks.cuh"
#include "primitives/row_tile.cuh"
#include "sort/merge_sort/float_ties.cuh"
#include "sort/merge_sort/four_way_merge.cuh"

namespace sortlab {
namespace {

// Small tiles spread a short array over the GPU; large ones save a pass.
constexpr sortlab_config CONFIGS[] = {{"small", 4096, 0}, {"large", 16384, 0}, {}};
constexpr int LARGE_CONFIG = 2;
constexpr i64 LARGE_ABOVE = 1 << 20;

template <class Key_, bool LARGE>
struct Plan {
  using Key = Key_;
  using Tile = Shape<512, !LARGE ? 8 : sizeof(Key) == 8 ? 16 : 32>;
  using Pass = std::conditional_t<LARGE, FourWayPass<Shape<256, sizeof(Key) == 8 ? 17 : 31>, 128, Key>,
                                  FourWayPass<Shape<256, 9>, 32, Key>>;
  using Sorted = SkewedArray<typename Order<Key, Kind::EITHER>::Rank, Tile::TILE, Tile::ITEMS>;
  static constexpr bool FINISHES_ONE_TILE =
      !LARGE && sizeof(Key) > 1; // restores its ties too, which saves a launch

  i64 tiles;
  int passes;
  TieCensus *censuses;
  Key *spare, *samples;
  u32 *cuts;
  size_t scratch_bytes;

  Plan(const Problem &p, void *scratch)
      : tiles(ceil_div(maximum(p.n, 0), Tile::TILE)), passes(ceil_div(log2_ceil(tiles), 2)) {
    const i64 merged = passes > 0 ? p.n : 0;
    ScratchCutter cutter = {scratch};
    censuses = cutter.take<TieCensus>(sortlab_key_is_float(p.key) ? tiles : 0);
    spare = cutter.take<Key>(merged);
    samples = cutter.take<Key>(ceil_div(merged, Pass::STRIDE));
    cuts = cutter.take<u32>(WAYS * (Pass::tiles_for(merged) + ceil_div(merged, WAYS * Tile::TILE)));
    scratch_bytes = cutter.used;
  }
};

// Which thread starts with which key does not matter, so the keys go straight into registers.
template <class Plan>
__global__ void __launch_bounds__(Plan::Tile::THREADS, 2)
    sort_tiles(typename Plan::Pass pass, TieCensus *censuses) {
  using Key = typename Plan::Key;
  using Rank = typename decltype(pass.order)::Rank;
  constexpr int THREADS = Plan::Tile::THREADS, ITEMS = Plan::Tile::ITEMS, STRIDE = Plan::Pass::STRIDE;
  auto &sorted = dynamic_shared<typename Plan::Sorted>();
  Counter count(pass.tally);
  let_next_kernel_start();
  const i64 first = i64(blockIdx.x) * Plan::Tile::TILE;
  const int data = int(minimum(pass.n - first, Plan::Tile::TILE));

  // Load the keys and convert them to ranks. Padding gets the greatest rank.
  Rank ranks[ITEMS];
  UNROLL
  for (int i = 0; i < ITEMS; ++i)
    ranks[i] = (pass.in + first)[minimum(i * THREADS + thread_index(), data - 1)];
  bool lost_bits = false;
  pass.order.settled([&](auto order) {
    UNROLL
    for (Rank &rank : ranks) {
      lost_bits |= order.loses_bits(Key(rank));
      rank = order.rank(Key(rank));
    }
  });
  UNROLL
  for (int i = 0; i < ITEMS && data < Plan::Tile::TILE; ++i)
    ranks[i] = i * THREADS + thread_index() < data ? ranks[i] : ~Rank(0);

  // Sort in registers.
  bitonic_network<THREADS>(ranks, ALL_LANES, sorted.cells, [&](Rank a, Rank b) { return count(a < b); });
  UNROLL
  for (int i = 0; i < ITEMS; ++i)
    sorted.at(threadIdx.x * ITEMS, i) = ranks[i];
  __syncthreads();

  // Write the tile, as keys if it is the whole array, and else as ranks with their samples.
  const auto write = [&](auto convert) {
    for (int slot = thread_index(); slot < data; slot += THREADS)
      (pass.out + first)[slot] = convert(sorted[slot]);
  };
  if (pass.is_last)
    write([&](Rank rank) { return pass.order.key_of(rank); });
  else
    write([](Rank rank) { return Key(rank); });
  if (!pass.is_last && thread_index() * STRIDE < data)
    pass.samples[first / STRIDE + threadIdx.x] = Key(sorted[threadIdx.x * STRIDE]);

  // Note where its zeros and NaNs are, so that their order can be restored.
  if (!pass.order.has_floats())
    return;
  if constexpr (Plan::FINISHES_ONE_TILE)
    if (pass.is_last) {
      if (!__syncthreads_or(lost_bits))
        return;
      SHARED(TieCensus, census);
      take_census(pass.order, sorted, data, census);
      // Before its first barrier, restore_ties reads only the zeros' counts, in the thread that wrote them.
      return restore_ties<typename Plan::Tile>(pass.order, pass.in, pass.out, pass.n, &census);
    }
  take_census(pass.order, sorted, data, censuses[blockIdx.x]);
}

template <class Visit>
auto with_plan(const Problem &p, void *scratch, Visit visit) {
  const bool large = p.config ? p.config == LARGE_CONFIG : p.n > LARGE_ABOVE && ROOMY_SHARED_MEMORY;
  return with_order_among<u8, u32, u64>(p, [&](auto order) {
    using Key = typename decltype(order)::Key;
    return large ? visit(Plan<Key, true>(p, scratch)) : visit(Plan<Key, false>(p, scratch));
  });
}

bool supports(const Problem *p) {
  const int bytes = sortlab_key_bytes(p->key);
  return p->rows <= 1 && p->n <= INT32_MAX && p->config <= LARGE_CONFIG &&
         (bytes == 1 || bytes == 4 || bytes == 8) && p->value == SORTLAB_VALUE_NONE && !p->has_bit_range &&
         p->comparator == SORTLAB_COMPARE_KEYS &&
         with_plan(*p, nullptr, [](auto plan) { return sizeof(typename decltype(plan)::Sorted); }) <=
             shared_memory_limit();
}

size_t scratch_bytes(const Problem *p) {
  return with_plan(*p, nullptr, [](auto plan) { return plan.scratch_bytes; });
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_plan(p, b.scratch, [&](auto plan) {
    using Plan = decltype(plan);
    using Key = typename Plan::Key;
    using Tile = typename Plan::Tile;
    const auto *in = static_cast<const Key *>(b.keys_in);
    auto *out = static_cast<Key *>(b.keys_out);
    const auto order = Order<Key, Kind::EITHER>::of(p);
    // The buffers alternate so that the last pass writes the output.
    const auto after = [&](int passes) { return (plan.passes - passes) % 2 ? plan.spare : out; };
    const auto pass = [&](int number, const Key *from, i64 run) -> typename Plan::Pass {
      return {from, after(number), plan.samples, plan.cuts, p.n, run, number == plan.passes, order, b.tally};
    };
    launch(sort_tiles<Plan>, {plan.tiles, Tile::THREADS, sizeof(typename Plan::Sorted)}, stream,
           pass(0, in, 1), plan.censuses);
    for (int done = 0; done < plan.passes; ++done)
      enqueue_four_way_pass(pass(done + 1, after(done), i64(Tile::TILE) << 2 * done), stream);
    if constexpr (sizeof(Key) > 1)
      if (order.has_floats() && !(Plan::FINISHES_ONE_TILE && plan.passes == 0))
        launch(restore_all_ties<Tile, std::decay_t<decltype(order)>>,
               {minimum(plan.tiles, 2 * multiprocessors()), Tile::THREADS, 0, true}, stream, order, in, out,
               p.n, plan.censuses);
    return took(plan.passes == 0 ? "one_tile" : "tiles_then_merges", SORTLAB_PADDING_UNCOUNTED);
  });
}

} // namespace

SORTLAB_VARIANT(sort, merge_sort_multiway) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "merge_sort_multiway",
    .summary = "large tiles by a bitonic network, then four-way merges",
    .serves = "one row of fewer than 2^31 keys of 8, 32 or 64 bits, without values",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
    .configs = CONFIGS,
});

} // namespace sortlab
