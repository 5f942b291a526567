// A pass that merges sorted runs of ranks four at a time. Every run comes with every STRIDE-th of its ranks
// as a sample. One kernel cuts the runs at evenly spaced samples of their union, which gives tiles of nearly
// equal size without a search for exact ones. The other merges each tile in two rounds in shared memory.
#pragma once

#include "core/counting.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/staging.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {
namespace {

constexpr int WAYS = 4, CUT_THREADS = 128;

template <class Shape_, int STRIDE_, class Key_>
struct FourWayPass {
  using Shape = Shape_;
  using Key = Key_; // as wide as the keys, but it holds ranks
  static constexpr u32 STRIDE = STRIDE_;
  // A tile leaves room for four threads' worth of sentinels, and for one stride from each of the other three
  // runs, by which a cut at one run's sample can miss theirs.
  static constexpr u32 SAMPLES_A_TILE = (Shape::TILE - 4 * Shape::ITEMS) / STRIDE - (WAYS - 1);

  const Key *in;
  Key *out, *samples;
  u32 *cuts; // [tile][way]: where the tile starts in each run
  i64 n, run;
  bool is_last; // the last pass converts the ranks back to keys
  Order<Key, Kind::EITHER> order;
  sortlab_tally *tally;

  // A group is the four runs that become one.
  HOST_DEVICE static u32 tiles_for(i64 items) {
    return ceil_div(u32(ceil_div(items, STRIDE)), SAMPLES_A_TILE);
  }
  HOST_DEVICE u32 tiles_a_group() const { return tiles_for(WAYS * run); }
  i64 tiles() const { return n / (WAYS * run) * tiles_a_group() + tiles_for(n % (WAYS * run)); }
  DEVICE i64 run_start(u32 group, u32 way) const { return (group * WAYS + way) * run; }
  DEVICE u32 run_length(u32 group, u32 way) const {
    return u32(minimum(maximum(n - run_start(group, way), 0), run));
  }
};

// One thread for each sample finds where the tiles start in each run.
template <class Pass>
__global__ void __launch_bounds__(CUT_THREADS) find_cuts(Pass pass) {
  using Key = typename Pass::Key;
  follow_previous_kernel();
  Counter count(pass.tally);
  const u32 sample = blockIdx.x * CUT_THREADS + threadIdx.x, samples_a_run = u32(pass.run / Pass::STRIDE);
  if (i64(sample) * Pass::STRIDE >= pass.n)
    return;
  const u32 group = sample / samples_a_run / WAYS, own_way = sample / samples_a_run % WAYS;
  const Key own = pass.samples[sample];
  const auto other_way = [&](int k) { return (own_way + 1 + k) % WAYS; };
  u32 before[WAYS - 1] = {};

  // Three interleaved binary searches, one in each other run, so that their loads overlap.
  const auto advance = [&](const Key *all, u32 stride, u32 first_step) {
    const Key *runs[WAYS - 1];
    u32 lengths[WAYS - 1];
    UNROLL
    for (int k = 0; k < WAYS - 1; ++k) {
      runs[k] = all + u64(pass.run_start(group, other_way(k))) / stride;
      lengths[k] = ceil_div(pass.run_length(group, other_way(k)), stride);
    }
    NO_UNROLL
    for (u32 step = first_step; step > 0; step /= 2) {
      Key probed[WAYS - 1];
      UNROLL
      for (int k = 0; k < WAYS - 1; ++k)
        probed[k] = before[k] + step <= lengths[k] ? runs[k][before[k] + step - 1] : 0;
      UNROLL
      for (int k = 0; k < WAYS - 1; ++k) // on a tie, the earlier run goes first
        if (before[k] + step <= lengths[k] &&
            count(other_way(k) < own_way ? !(own < probed[k]) : probed[k] < own))
          before[k] += step;
    }
  };

  // Rank the sample among all the group's samples. Only every SAMPLES_A_TILE-th starts a tile.
  advance(pass.samples, Pass::STRIDE, samples_a_run);
  const u32 place = sample % samples_a_run + before[0] + before[1] + before[2];
  if (place % Pass::SAMPLES_A_TILE != 0)
    return;

  // Narrow the search down to the exact item, between two samples of each other run.
  UNROLL
  for (u32 &known : before)
    known = known > 0 ? (known - 1) * Pass::STRIDE + 1 : 0;
  advance(pass.in, 1, Pass::STRIDE / 2);
  u32 *cuts = pass.cuts + (group * pass.tiles_a_group() + place / Pass::SAMPLES_A_TILE) * WAYS;
  cuts[own_way] = sample % samples_a_run * Pass::STRIDE;
  UNROLL
  for (int k = 0; k < WAYS - 1; ++k)
    cuts[other_way(k)] = before[k];
}

// A sorted run in shared memory. ITEMS greatest ranks follow it as sentinels.
struct MarkedRun {
  int first, length;
};

// Produces the ITEMS merged ranks that follow the first `skipped`, and sentinels past the end. Equal ranks
// are identical, so it does not matter which side gives them, and the sentinels make bounds checks needless.
template <int ITEMS, class Key, class Rank>
DEVICE void merge_marked(const Key *ranks, MarkedRun left, MarkedRun right, int skipped,
                         Rank (&merged)[ITEMS], Counter &count) {
  skipped = minimum(skipped, left.length + right.length);
  const int from_left = merge_split(
      skipped, left.length, right.length,
      [](int low, int high, auto holds) { return first_where(low, high, holds); },
      [&](int l, int r) { return count(ranks[right.first + r] < ranks[left.first + l]); });
  const Key *moving = ranks + left.first + from_left, *waiting = ranks + right.first + skipped - from_left;
  Rank held = *waiting;
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    const Rank next = *moving;
    const bool switches_run = count(held < next);
    merged[i] = switches_run ? held : next;
    held = switches_run ? next : held;
    if (switches_run)
      exchange(moving, waiting);
    ++moving;
  }
}

template <class Pass>
struct alignas(Chunk) FourWayTile {
  using Key = typename Pass::Key;
  Key ranks[Pass::Shape::TILE + (WAYS + 1) * sizeof(Chunk) / sizeof(Key)]; // with room to align each run
  MarkedRun runs[WAYS];
};

template <class Pass>
__global__ void __launch_bounds__(Pass::Shape::THREADS) merge_four_ways(Pass pass) {
  using Key = typename Pass::Key;
  constexpr int THREADS = Pass::Shape::THREADS, ITEMS = Pass::Shape::ITEMS;
  Key *ranks = dynamic_shared<FourWayTile<Pass>>().ranks;
  MarkedRun *runs = dynamic_shared<FourWayTile<Pass>>().runs;
  Counter count(pass.tally);
  const u32 group = blockIdx.x / pass.tiles_a_group();
  const bool ends_group = (blockIdx.x + 1) % pass.tiles_a_group() == 0 || blockIdx.x + 1 == gridDim.x;
  follow_previous_kernel();

  // A quarter of the block stages each run.
  constexpr int STAGERS = THREADS / WAYS, GAP = ITEMS + sizeof(Chunk) / sizeof(Key);
  static_assert(ITEMS <= STAGERS && STAGERS % WARP == 0);
  const int own_way = thread_index() / STAGERS;
  const u32 *cut = pass.cuts + blockIdx.x * WAYS + lane_index() % WAYS;
  const u32 start = cut[0],
            length = (ends_group ? pass.run_length(group, lane_index() % WAYS) : cut[WAYS]) - start;
  const i64 out = pass.run_start(group, 0) + warp_sum(lane_index() < WAYS ? start : 0);
  Key *room = ranks + warp_sum(lane_index() < own_way ? length + GAP : 0);
  const int own_length = int(__shfl_sync(ALL_LANES, length, own_way));
  const Key *from =
      pass.in + minimum(pass.run_start(group, own_way), pass.n) + __shfl_sync(ALL_LANES, start, own_way);
  Key *staged = stage_in<STAGERS>(room, from, own_length, own_way * STAGERS / WARP);
  if (thread_index() % STAGERS < ITEMS)
    staged[own_length + thread_index() % STAGERS] = Key(~Key(0));
  if (thread_index() % STAGERS == 0)
    runs[own_way] = {int(staged - ranks), own_length};
  wait_for_async_copies();
  __syncthreads();

  // The first round leaves two runs. The threads past the end of each write its sentinels, and
  // the second round merges the two.
  const int first = thread_index() * ITEMS, low_length = runs[0].length + runs[1].length;
  const MarkedRun low = {0, low_length},
                  high = {(low_length / ITEMS + 2) * ITEMS, runs[2].length + runs[3].length};
  const bool is_high = first >= high.first;
  typename decltype(pass.order)::Rank own[ITEMS];
  const auto share = [&] {
    __syncthreads();
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      ranks[first + i] = Key(own[i]);
    __syncthreads();
  };
  merge_marked(ranks, runs[2 * is_high], runs[2 * is_high + 1], first - (is_high ? high.first : 0), own,
               count);
  share();
  merge_marked(ranks, low, high, first, own, count);
  if (pass.is_last)
    pass.order.settled([&](auto order) {
      UNROLL
      for (auto &rank : own)
        rank = order.key_of(rank);
    });
  share();

  // Write the tile, and its samples for the next pass.
  const int total = low.length + high.length,
            sampled = int(-u32(out) % Pass::STRIDE + threadIdx.x * Pass::STRIDE);
  stage_out<THREADS>(pass.out + out, ranks, total);
  static_assert(Pass::Shape::TILE <= THREADS * Pass::STRIDE);
  if (!pass.is_last && sampled < total)
    pass.samples[u64(out + sampled) / Pass::STRIDE] = ranks[sampled];
}

template <class Pass>
void enqueue_four_way_pass(const Pass &pass, Stream stream) {
  launch(find_cuts<Pass>, {ceil_div(pass.n, Pass::STRIDE * CUT_THREADS), CUT_THREADS, 0, true}, stream, pass);
  launch(merge_four_ways<Pass>, {pass.tiles(), Pass::Shape::THREADS, sizeof(FourWayTile<Pass>), true}, stream,
         pass);
}

} // namespace
} // namespace sortlab
