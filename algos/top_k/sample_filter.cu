// Top-k of long rows for a large k. Each row is cut into stretches, with a block for each.
//
// 1. A sample gives a bound that a little more than k items are likely to meet.
// 2. One read copies those candidates, in order, to a list for each stretch.
// 3. Radix selection among the candidates finds the rank of the k-th item, a digit in each launch.
// 4. The winners are counted and written in the order of the input. `auto` then sorts them, unless the caller
//    takes them unordered.
//
// The sample only saves time. Steps 3 and 4 read a stretch itself if its list has overflowed, or if the row
// has fewer than k candidates. No block waits for another.
//
// Cost: usually one read of the keys, and a sort of k. At worst, two more reads and one for each 11 bits of a
// key. With 4-byte keys the lists take 1/8 of a long row, or 4 to 8 times its k / n if that is more. Each row
// also has 8 KB of counters for each digit, so short rows are wasteful.
#include "block/scan_run.cuh"
#include "block/select.cuh"
#include "core/delegate.cuh"
#include "device/route.cuh"
#include "primitives/splitters.cuh"
#include "primitives/staging.cuh"
#include "top_k/top_k_job.cuh"

#include <cmath>

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, auto);

namespace sortlab {
namespace {

const Delegate SORT = {SORTLAB_SYMBOL(sort, auto)};

constexpr int THREADS = 512, BLOCKS_PER_SM = 2, SHORTEST_STRETCH = 4096;
constexpr int BINS_EACH = 4, BINS = BINS_EACH * THREADS, DIGIT_BITS = log2_ceil(BINS);
constexpr int SAMPLES_EACH = 4, LEAST_SAMPLE = 256, KEYS_FOR_A_SAMPLE = 128;
constexpr i64 LONGEST_ROW = INT32_MAX - (1 << 16); // an int can run a few tiles past the end

template <class Key>
constexpr int ROUNDS = ceil_div(8 * int(sizeof(Key)), DIGIT_BITS);

// The digits of a rank from the top, of which the last is the narrowest.
template <class Key>
DEVICE int bits_below_digit(int round) {
  return maximum(8 * int(sizeof(Key)) - (round + 1) * DIGIT_BITS, 0);
}

// The k-th item has a rank from `least` to `most`, and is the `wanted`-th of those that do.
template <class Rank>
struct Narrowed {
  Rank least, most;
  u32 wanted;
};

template <class Key, class Rank>
struct Row {
  Bound<Rank> bound;
  u32 candidates;
  Narrowed<Rank> after[ROUNDS<Key> + 1]; // so many rounds
  Chunk histograms[ROUNDS<Key>][THREADS];
};

// The candidates of a stretch. Without a list of positions, they are all its items.
template <class Key>
struct Candidates {
  const Key *keys;
  const u32 *positions;
  int count;
};

template <class Order>
struct Selection {
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;

  TopKJob<Order> job;
  int sample_size, sample_wanted, stretch_length, stretches, capacity;
  u32 seed;
  Row<Key, Rank> *rows;
  Key *listed_keys;
  u32 *listed_positions, *listed_counts;
  MarkCounts *winners;

  Selection(const Problem &p, const Buffers &b, Order order, ScratchCutter &cutter)
      : job(p, b, order), seed(p.seed) {
    constexpr double DEVIATIONS = 3, LEAST_LISTED = 1.0 / 16;
    sample_size =
        int(minimum(minimum(maximum(p.n / KEYS_FOR_A_SAMPLE, LEAST_SAMPLE), SAMPLES_EACH * THREADS), p.n));
    const double expected = double(job.slots) * sample_size / double(p.n);
    sample_wanted = int(expected + DEVIATIONS * (std::sqrt(expected) + 1));
    const i64 for_a_row = maximum(i64(BLOCKS_PER_SM) * multiprocessors() / p.rows, 1);
    stretch_length = int(round_up(ceil_div(p.n, for_a_row), SHORTEST_STRETCH));
    stretches = int(ceil_div(p.n, stretch_length));
    const double listed = minimum(maximum(2.0 * sample_wanted / sample_size, LEAST_LISTED), 1);
    capacity = int(listed * double(minimum(p.n, stretch_length)));
    rows = cutter.take<Row<Key, Rank>>(p.rows);
    listed_keys = cutter.take<Key>(blocks() * capacity);
    listed_positions = cutter.take<u32>(blocks() * capacity);
    listed_counts = cutter.take<u32>(blocks());
    winners = cutter.take<MarkCounts>(blocks());
  }

  HOST_DEVICE i64 blocks() const { return job.rows * stretches; }

  // The rest is about the stretch of the calling block.
  DEVICE i64 row_index() const { return blockIdx.x / stretches; }
  DEVICE int stretch_index() const { return int(blockIdx.x % stretches); }
  DEVICE Row<Key, Rank> &row() const { return rows[row_index()]; }
  DEVICE int first_position() const { return stretch_index() * stretch_length; }
  DEVICE i64 list_start() const { return i64(blockIdx.x) * capacity; }

  DEVICE Candidates<Key> whole_stretch() const {
    return {job.in() + row_index() * job.n + first_position(), nullptr,
            minimum(stretch_length, job.n - first_position())};
  }
  DEVICE Candidates<Key> candidates() const {
    const int listed = int(listed_counts[blockIdx.x]);
    if (row().candidates < job.slots || listed > capacity)
      return whole_stretch();
    return {listed_keys + list_start(), listed_positions + list_start(), listed};
  }

  // By the whole block: what is known after so many rounds, from the last one's histogram. Every block of a
  // row finds the same, and the first keeps it for the next launch.
  DEVICE Narrowed<Rank> narrow(int rounds) const {
    if (rounds == 0)
      return row().after[0];
    SHARED(u32[THREADS / WARP], warp_totals);
    SHARED(Narrowed<Rank>, found);
    const Narrowed<Rank> known = row().after[rounds - 1];
    const Chunk own = row().histograms[rounds - 1][threadIdx.x];
    const int shift = bits_below_digit<Key>(rounds - 1);
    u32 before = block_sums(own.words[0] + own.words[1] + own.words[2] + own.words[3], warp_totals).before;
    UNROLL
    for (int i = 0; i < BINS_EACH; before += own.words[i++])
      if (before < known.wanted && known.wanted <= before + own.words[i]) {
        const Rank least = known.least | Rank(BINS_EACH * threadIdx.x + i) << shift;
        found = {least, least | ((Rank(1) << shift) - 1), known.wanted - before};
        if (stretch_index() == 0)
          row().after[rounds] = found;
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
  Bound<Rank> drawn[SAMPLES_EACH];
  UNROLL
  for (int i = 0; i < SAMPLES_EACH; ++i) {
    const u32 position = sample.place(minimum(i * THREADS + thread_index(), s.sample_size - 1));
    drawn[i] = {s.job.order.rank(s.job.in()[i64(blockIdx.x) * s.job.n + position]), position};
  }
  // Selection needs distinct items, and two places of a sample may be the same. Their numbers never are, and
  // they rise as the places do.
  const auto for_each = [&](auto visit) {
    UNROLL
    for (int i = 0; i < SAMPLES_EACH; ++i)
      if (const int number = i * THREADS + thread_index(); number < s.sample_size)
        visit(drawn[i].rank, u32(number));
  };
  auto bound = Bound<Rank>::none();
  if (s.sample_wanted < s.sample_size) {
    bound = dynamic_shared<SampleSelector<Order>>().find_bound(
        for_each, s.sample_size - 1, s.sample_wanted, s.sample_wanted + s.sample_wanted / 16, ~Rank(0));
    bound.position = bound.position < u32(s.sample_size) ? sample.place(bound.position) : bound.position;
  }

  auto &row = s.rows[blockIdx.x];
  for (auto &histogram : row.histograms)
    histogram[threadIdx.x] = {};
  if (threadIdx.x == 0) {
    row.bound = bound;
    row.candidates = 0;
    row.after[0] = {0, s.job.order.mask, u32(s.job.slots)};
  }
}

template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) list_candidates(Selection<Order> s) {
  using Key = typename Order::Key;
  follow_previous_kernel();
  const auto bound = s.row().bound;
  const Candidates<Key> all = s.whole_stretch();
  const int first = s.first_position();
  constexpr int CHUNKS = sizeof(Key) == 1 ? 2 : 4;
  const MarkCounts listed = scan_run<THREADS, CHUNKS>(
      all.keys, all.count,
      [&](Key key, int i) { return bound.admits(s.job.order.rank(key), first + i) ? TAKEN : UNMARKED; },
      [&](int i, Mark, MarkCounts before) {
        if (before.taken < u32(s.capacity)) {
          s.listed_keys[s.list_start() + before.taken] = all.keys[i];
          s.listed_positions[s.list_start() + before.taken] = first + i;
        }
      });
  if (threadIdx.x == 0) {
    s.listed_counts[blockIdx.x] = listed.taken;
    atomicAdd(&s.row().candidates, listed.taken);
  }
}

template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    count_digit_of_candidates(Selection<Order> s, int round) {
  using Key = typename Order::Key;
  SHARED(u32[BINS], counts);
  for (int bin = thread_index(); bin < BINS; bin += THREADS)
    counts[bin] = 0;
  __syncthreads();
  follow_previous_kernel();
  const Candidates<Key> own = s.candidates();
  const auto known = s.narrow(round);
  const int shift = bits_below_digit<Key>(round);
  for_each_key<THREADS>(own.keys, own.count, [&](Key key) {
    if (const auto rank = s.job.order.rank(key); known.least <= rank && rank <= known.most)
      atomicAdd(&counts[u32((rank - known.least) >> shift)], 1U);
  });
  __syncthreads();
  for (int bin = thread_index(); bin < BINS; bin += THREADS)
    if (counts[bin] != 0)
      atomicAdd(&s.row().histograms[round][bin / BINS_EACH].words[bin % BINS_EACH], counts[bin]);
}

template <class Rank>
DEVICE Mark mark_against(Rank rank, Rank kth) {
  return rank < kth ? TAKEN : rank == kth ? TIED : UNMARKED;
}

// The sum over a block's threads. It contains a barrier.
DEVICE MarkCounts block_total(MarkCounts own) {
  SHARED(u64[THREADS / WARP], warp_totals);
  const u64 both = block_sums(u64(own.tied) << 32 | own.taken, warp_totals).total;
  return {u32(both), u32(both >> 32)};
}

template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) count_winners(Selection<Order> s) {
  using Key = typename Order::Key;
  follow_previous_kernel();
  const Candidates<Key> own = s.candidates();
  const auto kth = s.narrow(ROUNDS<Key>).least;
  MarkCounts counts = {};
  for_each_key<THREADS>(own.keys, own.count, [&](Key key) {
    const Mark mark = mark_against(s.job.order.rank(key), kth);
    counts = {counts.taken + (mark == TAKEN), counts.tied + (mark == TIED)};
  });
  counts = block_total(counts);
  if (threadIdx.x == 0)
    s.winners[blockIdx.x] = counts;
}

// Of the items that tie with the k-th, the first ones win.
template <class Order>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) write_winners(Selection<Order> s) {
  using Key = typename Order::Key;
  follow_previous_kernel();
  const Candidates<Key> own = s.candidates();
  const auto kth = s.row().after[ROUNDS<Key>];
  MarkCounts earlier = {};
  for (int back = thread_index() + 1; back <= s.stretch_index(); back += THREADS) {
    const MarkCounts other = s.winners[blockIdx.x - back];
    earlier = {earlier.taken + other.taken, earlier.tied + other.tied};
  }
  earlier = block_total(earlier);
  if (s.winners[blockIdx.x].taken == 0 && earlier.tied >= kth.wanted)
    return;
  const i64 row_start = s.row_index() * s.job.n, first_slot = s.row_index() * s.job.slots;
  scan_run<THREADS, 1>(
      own.keys, own.count, [&](Key key, int) { return mark_against(s.job.order.rank(key), kth.least); },
      [&](int i, Mark mark, MarkCounts before) {
        const u32 tied = earlier.tied + before.tied,
                  slot = earlier.taken + before.taken + minimum(tied, kth.wanted);
        if (mark == TAKEN || tied < kth.wanted)
          s.job.store(row_start, first_slot + slot - row_start,
                      own.positions ? own.positions[i] : s.first_position() + i, own.keys[i]);
      });
}

template <class Order>
struct Route {
  Selection<Order> s;

  template <class Add>
  DEVICE void operator()(Add add) const {
    bool has_lists = false, has_overflowed = false, has_missed = false;
    for (i64 block = 0; block < s.blocks(); ++block) {
      if (s.rows[block / s.stretches].candidates < s.job.slots)
        has_missed = true;
      else
        (s.listed_counts[block] > u32(s.capacity) ? has_overflowed : has_lists) = true;
    }
    add(has_lists, "lists");
    add(has_overflowed, "overflow");
    add(has_missed, "whole_row");
  }
};

Problem sort_of_winners(const Problem &p) {
  Problem sort = with_stored_values(p);
  sort.op = SORTLAB_SORT;
  sort.n = sortlab_top_k_slots(&p);
  return sort;
}

// The buffers of that sort. The selection writes its inputs.
Buffers buffers_of_sort(const Problem &p, Buffers b, ScratchCutter &cutter) {
  const Problem sort = sort_of_winners(p);
  b.keys_in = cutter.take<char>(sortlab_items(&sort) * sortlab_key_bytes(p.key));
  b.values_in = cutter.take<char>(sortlab_items(&sort) * sortlab_value_bytes(&p));
  b.scratch_bytes = SORT.scratch_bytes(sort);
  b.scratch = cutter.take<char>(i64(b.scratch_bytes));
  b.route = nullptr;
  return b;
}

bool supports(const Problem *p) {
  return p->n <= LONGEST_ROW && p->rows <= INT32_MAX && (p->unordered || SORT.supports(sort_of_winners(*p)));
}

size_t scratch_bytes(const Problem *p) {
  ScratchCutter cutter = {nullptr};
  if (!p->unordered)
    buffers_of_sort(*p, {}, cutter);
  with_exact_order(*p, [&](auto order) { Selection<decltype(order)>(*p, {}, order, cutter); });
  return cutter.used;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  Buffers of_selection = b, of_sort = {};
  if (!p.unordered) {
    of_sort = buffers_of_sort(p, b, cutter);
    of_selection.keys_out = const_cast<void *>(of_sort.keys_in);
    of_selection.values_out = const_cast<void *>(of_sort.values_in);
  }
  const u32 notes = with_exact_order(p, [&](auto order) {
    using Order = decltype(order);
    const Selection<Order> s(p, of_selection, order, cutter);
    const Grid stretches = {s.blocks(), THREADS, 0, true};
    launch(bound_from_sample<Order>, {p.rows, THREADS, sizeof(SampleSelector<Order>)}, stream, s);
    launch(list_candidates<Order>, stretches, stream, s);
    for (int round = 0; round < ROUNDS<typename Order::Key>; ++round)
      launch(count_digit_of_candidates<Order>, stretches, stream, s, round);
    launch(count_winners<Order>, stretches, stream, s);
    launch(write_winners<Order>, stretches, stream, s);
    return record_route(b, Route<Order>{s}, stream);
  });
  if (p.unordered)
    return took("unordered", notes);
  const sortlab_result sorted = SORT.run(sort_of_winners(p), of_sort, stream);
  return sorted.status == SORTLAB_OK ? took("sorted", notes) : sorted;
}

constexpr int64_t EDGES[] = {LEAST_SAMPLE, SHORTEST_STRETCH, 0};

} // namespace

SORTLAB_VARIANT(top_k, sample_filter) = make_variant<SORTLAB_TOP_K, supports, scratch_bytes, enqueue>({
    .name = "sample_filter",
    .summary = "one read keeps the keys that pass a bound from a sample, and all blocks select among those",
    .serves = "rows of up to 2^31 - 2^16 - 1 keys, any k, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab
