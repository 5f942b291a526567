// The kernels of sample_filter. sample_filter.cu gives the idea and the cost.
#pragma once

#include "block/select.cuh"
#include "primitives/splitters.cuh"
#include "top_k/candidates.cuh"
#include "top_k/top_k_job.cuh"

#include <cmath>

namespace sortlab::filter {
namespace {

constexpr int THREADS = 512, WARPS = THREADS / WARP, BLOCKS_PER_SM = 2, SHORTEST_STRETCH = 256;
constexpr int BINS_EACH = 4, BINS = BINS_EACH * THREADS, DIGIT_BITS = log2_ceil(BINS);
constexpr int SAMPLES_EACH = 4, LEAST_SAMPLE = 256, KEYS_FOR_A_SAMPLE = 128;

// The histograms that the worst input needs: one for each digit, after the first, which may be wasted.
template <class Key>
constexpr int ROUNDS = 1 + ceil_div(8 * int(sizeof(Key)), DIGIT_BITS);

// The k-th item has a rank from `least` to `most`, and is the `wanted`-th of those that do. Once that is
// settled, the first `wanted` of them in the input are the ones that win.
template <class Rank>
struct Narrowed {
  static constexpr int MANTISSA_BITS = DIGIT_BITS - log2_ceil(8 * sizeof(Rank));

  Rank least, most;
  u32 wanted;
  bool is_settled;

  DEVICE bool holds(Rank rank) const { return least <= rank && rank <= most; }
  DEVICE int shift() const { return maximum(bit_length(Rank(most - least)) - DIGIT_BITS, 0); }

  // In the first round `most` is the sample's bound, and the k-th lies a little below it, on a scale that is
  // not known. So there a bin is the distance from `most` as a tiny float. Later bins are of equal width.
  DEVICE u32 bin_of(Rank rank, int round) const {
    if (round > 0)
      return u32((rank - least) >> shift());
    const int exponent = maximum(bit_length(Rank(most - rank)) - MANTISSA_BITS - 1, 0);
    return BINS - 1 - (exponent << MANTISSA_BITS) - u32((most - rank) >> exponent);
  }

  DEVICE Extent<Rank> ranks_in(u32 bin, int round) const {
    if (round > 0) {
      const Rank first = least + (Rank(bin) << shift());
      return {first, first + minimum(Rank(most - first), (Rank(1) << shift()) - 1)};
    }
    const int code = BINS - 1 - int(bin), exponent = maximum((code >> MANTISSA_BITS) - 1, 0);
    const Rank last = most - (Rank(code - (exponent << MANTISSA_BITS)) << exponent);
    return {last - minimum(last, (Rank(1) << exponent) - 1), last};
  }
};

template <class Key, class Rank>
struct Row {
  Bound<Rank> bound;
  u32 candidates;
  Narrowed<Rank> after[ROUNDS<Key> + 1]; // so many rounds
  Chunk histograms[ROUNDS<Key>][THREADS];
};

// Winners for sure, and items within the settled ranks. They share a word, so that one scan adds up both.
struct WinnerCounts {
  u64 both;

  DEVICE void add(u32 sure, u32 tied) { both += u64(tied) << 32 | sure; }
  DEVICE u32 sure() const { return u32(both); }
  DEVICE u32 tied() const { return u32(both >> 32); }
};

DEVICE u32 earlier_lanes_in(u32 lanes) { return __popc(lanes & ((1U << lane_index()) - 1)); }

template <class Order>
struct Selection {
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  static constexpr int IN_FLIGHT = sizeof(Key) <= 4 ? 8 : 4;

  TopKJob<Order> job;
  int sample_size, sample_wanted, blocks_per_row, stretch_length, capacity;
  u32 seed;
  Row<Key, Rank> *rows;
  Key *listed_keys;
  u32 *listed_positions, *listed_counts;
  WinnerCounts *of_blocks, *before_stretches; // the latter count from the start of their block

  Selection(const Problem &p, const Buffers &b, Order order, ScratchCutter &cutter)
      : job(p, b, order), seed(p.seed) {
    constexpr double DEVIATIONS = 3, LEAST_LISTED = 1.0 / 16;
    sample_size =
        int(minimum(minimum(maximum(p.n / KEYS_FOR_A_SAMPLE, LEAST_SAMPLE), SAMPLES_EACH * THREADS), p.n));
    const double expected = double(job.slots) * sample_size / double(p.n);
    sample_wanted = int(expected + DEVIATIONS * (std::sqrt(expected) + 1));
    const i64 for_a_row = maximum(i64(BLOCKS_PER_SM) * multiprocessors() / p.rows, 1);
    stretch_length = int(round_up(ceil_div(p.n, for_a_row * WARPS), SHORTEST_STRETCH));
    blocks_per_row = int(ceil_div(p.n, i64(stretch_length) * WARPS));
    const double listed = minimum(maximum(2.0 * sample_wanted / sample_size, LEAST_LISTED), 1);
    capacity = round_up(int(listed * stretch_length), WARP);
    rows = cutter.take<Row<Key, Rank>>(p.rows);
    listed_keys = cutter.take<Key>(stretches() * capacity);
    listed_positions = cutter.take<u32>(stretches() * capacity);
    listed_counts = cutter.take<u32>(stretches());
    before_stretches = cutter.take<WinnerCounts>(stretches());
    of_blocks = cutter.take<WinnerCounts>(blocks());
  }

  HOST_DEVICE i64 blocks() const { return job.rows * blocks_per_row; }
  HOST_DEVICE i64 stretches() const { return blocks() * WARPS; }

  // The rest is about the calling block, and the stretch of the calling warp.
  DEVICE i64 row_index() const { return blockIdx.x / blocks_per_row; }
  DEVICE int block_in_row() const { return int(blockIdx.x % blocks_per_row); }
  DEVICE Row<Key, Rank> &row() const { return rows[row_index()]; }
  DEVICE i64 stretch() const { return i64(blockIdx.x) * WARPS + warp_index(); }

  DEVICE Candidates<Key> whole_stretch() const {
    const int first = int(minimum(i64(block_in_row() * WARPS + warp_index()) * stretch_length, job.n));
    return {job.in() + row_index() * job.n + first, nullptr, minimum(stretch_length, job.n - first), first};
  }
  DEVICE Candidates<Key> listed(u32 count) const {
    if (count > u32(capacity))
      return whole_stretch();
    return {listed_keys + stretch() * capacity, listed_positions + stretch() * capacity, int(count)};
  }
  DEVICE bool sample_has_misled() const { return row().candidates < job.slots; }
  DEVICE Candidates<Key> candidates() const {
    const u32 count = listed_counts[stretch()];
    return listed(sample_has_misled() ? ~0U : count);
  }

  // By the whole block: adds its candidates to the row's histogram of a round.
  DEVICE void count_bins(Candidates<Key> own, Narrowed<Rank> known, int round) const {
    SHARED(u32[BINS], counts);
    for (int bin = thread_index(); bin < BINS; bin += THREADS)
      counts[bin] = 0;
    __syncthreads();
    own.template for_each<IN_FLIGHT>([&](Key key, u32, bool is_real) {
      if (const Rank rank = job.order.rank(key); is_real && known.holds(rank))
        atomicAdd(&counts[known.bin_of(rank, round)], 1U);
    });
    __syncthreads();
    for (int bin = thread_index(); bin < BINS; bin += THREADS)
      if (counts[bin] != 0)
        atomicAdd(&row().histograms[round][bin / BINS_EACH].words[bin % BINS_EACH], counts[bin]);
  }

  // By the whole block: what is known after a round, from its histogram. Every block of a row finds the same.
  DEVICE Narrowed<Rank> narrow(Narrowed<Rank> known, Chunk own, int round) const {
    SHARED(u32[WARPS], warp_totals);
    SHARED(Narrowed<Rank>, found);
    if (round == 0 && sample_has_misled())
      return {0, job.order.mask, known.wanted};
    u32 before = block_sums(own.words[0] + own.words[1] + own.words[2] + own.words[3], warp_totals).before;
    UNROLL
    for (int i = 0; i < BINS_EACH; before += own.words[i++])
      if (const u32 wanted = known.wanted - before; before < known.wanted && wanted <= own.words[i]) {
        const Extent<Rank> ranks = known.ranks_in(BINS_EACH * threadIdx.x + i, round);
        found = {ranks.least, ranks.most, wanted, ranks.least == ranks.most || wanted == own.words[i]};
      }
    __syncthreads();
    return found;
  }
};

template <class Order>
using SampleSelector = BlockSelector<Shape<THREADS, 1>, Order>;

// A block for each row.
template <class Order>
__global__ void __launch_bounds__(THREADS) bound_from_sample(Selection<Order> s) {
  using Rank = typename Order::Rank;
  let_next_kernel_start();
  const RandomSample sample(s.sample_size, s.job.n, s.seed);
  Rank drawn[SAMPLES_EACH];
  UNROLL
  for (int i = 0; i < SAMPLES_EACH; ++i) {
    const u32 position = sample.place(minimum(i * THREADS + thread_index(), s.sample_size - 1));
    drawn[i] = s.job.order.rank(s.job.in()[i64(blockIdx.x) * s.job.n + position]);
  }
  auto &row = s.rows[blockIdx.x];
  for (auto &histogram : row.histograms)
    histogram[threadIdx.x] = {};

  // Selection needs distinct items, and two places of a sample may be the same. Their numbers never are, and
  // they rise as the places do.
  const auto for_each = [&](auto visit) {
    UNROLL
    for (int i = 0; i < SAMPLES_EACH; ++i)
      if (const int number = i * THREADS + thread_index(); number < s.sample_size)
        visit(drawn[i], u32(number));
  };
  Bound<Rank> bound = {s.job.order.mask, ~0U};
  if (s.sample_wanted < s.sample_size) {
    bound = dynamic_shared<SampleSelector<Order>>().find_bound(
        for_each, s.sample_size - 1, s.sample_wanted, s.sample_wanted + s.sample_wanted / 8, bound.rank);
    bound.position = bound.position < u32(s.sample_size) ? sample.place(bound.position) : bound.position;
  }
  if (threadIdx.x == 0) {
    row.bound = bound;
    row.candidates = 0;
    row.after[0] = {0, bound.rank, u32(s.job.slots)};
  }
}

// It also makes the first histogram.
template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) list_candidates(Selection<Order> s) {
  using Key = typename Order::Key;
  SHARED(u32[WARPS], warp_totals);
  const Candidates<Key> all = s.whole_stretch();
  all.prefetch_from(0, PREFETCHED_BYTES / sizeof(Key)); // while the sample is drawn
  follow_previous_kernel();
  const auto bound = s.row().bound;
  Key *keys = s.listed_keys + s.stretch() * s.capacity;
  u32 *positions = s.listed_positions + s.stretch() * s.capacity, count = 0;
  const auto list = [&](u32 slot, int i) {
    if (slot < u32(s.capacity)) {
      keys[slot] = all.keys[i];
      positions[slot] = all.first_position + i;
    }
  };
  bound.with_test(s.job.order, all.first_position, all.first_position + all.count,
                  [&](auto admits) { all.for_each_admitted(admits, count, list); });
  if (lane_index() == 0)
    s.listed_counts[s.stretch()] = count;
  if (const u32 total = block_sums(lane_index() == 0 ? count : 0, warp_totals).total; threadIdx.x == 0)
    atomicAdd(&s.row().candidates, total);
  s.count_bins(s.listed(count), {0, bound.rank}, 0);
}

// Narrows the ranks by a round's histogram. Then it makes the next one; or, if the ranks are settled, it
// counts the winners, and leaves nothing to do for the later rounds.
template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) narrow_down(Selection<Order> s, int round) {
  using Key = typename Order::Key;
  SHARED(u64[WARPS], warp_totals);
  follow_previous_kernel();
  const auto earlier = s.row().after[round];
  const Chunk bins = s.row().histograms[round][threadIdx.x];
  const Candidates<Key> own = s.candidates();
  const auto known = earlier.is_settled ? earlier : s.narrow(earlier, bins, round);
  if (s.block_in_row() == 0 && threadIdx.x == 0)
    s.row().after[round + 1] = known;
  if (earlier.is_settled)
    return;
  if (!known.is_settled)
    return s.count_bins(own, known, round + 1);

  WinnerCounts counts = {};
  own.template for_each<s.IN_FLIGHT>([&](Key key, u32, bool is_real) {
    const auto rank = s.job.order.rank(key);
    counts.add(is_real && rank < known.least, is_real && known.holds(rank));
  });
  const Sums<u64> sums = block_sums(counts.both, warp_totals);
  if (lane_index() == 0)
    s.before_stretches[s.stretch()] = {sums.before};
  if (threadIdx.x == 0)
    s.of_blocks[blockIdx.x] = {sums.total};
}

template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) write_winners(Selection<Order> s) {
  using Key = typename Order::Key;
  SHARED(u64[WARPS], warp_totals);
  follow_previous_kernel();
  const Candidates<Key> own = s.candidates();
  const auto kth = s.row().after[ROUNDS<Key>];
  WinnerCounts before = s.before_stretches[s.stretch()];
  u64 of_earlier_blocks = 0;
  for (int back = thread_index() + 1; back <= s.block_in_row(); back += THREADS)
    of_earlier_blocks += s.of_blocks[blockIdx.x - back].both;
  before.both += block_sums(of_earlier_blocks, warp_totals).total;

  const i64 row_start = s.row_index() * s.job.n, first_slot = s.row_index() * s.job.slots;
  own.template for_each<s.IN_FLIGHT>([&](Key key, u32 position, bool is_real) {
    const auto rank = s.job.order.rank(key);
    const bool is_sure = is_real && rank < kth.least, is_tied = is_real && kth.holds(rank);
    const u32 sure = __ballot_sync(ALL_LANES, is_sure), tied = __ballot_sync(ALL_LANES, is_tied);
    const u32 tied_before = before.tied() + earlier_lanes_in(tied),
              slot = before.sure() + earlier_lanes_in(sure) + minimum(tied_before, kth.wanted);
    if (is_sure || (is_tied && tied_before < kth.wanted))
      s.job.store(row_start, first_slot + slot - row_start, position, key);
    before.add(__popc(sure), __popc(tied));
  });
}

} // namespace
} // namespace sortlab::filter
