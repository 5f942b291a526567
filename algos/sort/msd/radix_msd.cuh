// The launches of radix_msd, which by_sample and radix_msd_stable combine with their own. All are enqueued,
// and a word in device memory says which of them do the work.
#pragma once

#include "device/route.cuh"
#include "sort/msd/msd_count.cuh"
#include "sort/msd/msd_fallback.cuh"
#include "sort/msd/msd_finish.cuh"
#include "sort/msd/msd_scatter.cuh"
#include "sort/msd/ordered_input.cuh"

namespace sortlab::msd {

constexpr size_t FEW_COUNTER_BYTES = 128 << 10;

struct Buckets {

  u32 count, capacity;
  bool are_large = false;

  int low_bits() const { return log2_ceil(count) / 2; }

  // A rough distribution gets twice as many, as long as their counters leave the scatters enough L1.
  u32 most() const {
    const size_t room = minimum(shared_memory_limit() * 2 / 3, FEW_COUNTER_BYTES);
    return maximum(count, minimum(2 * count, u32(room / sizeof(u32))));
  }
};

// For any problem, the three enqueue_msd functions are compiled once, in radix_msd.cu.
void enqueue_msd_count(const Problem &p, const Buffers &b, Buckets buckets, float cost_in_lsd_passes,
                       Stream stream);
u32 enqueue_msd_fallback(const Problem &p, const Buffers &b, Stream stream);
u32 enqueue_msd(const Problem &p, const Buffers &b, bool wants_msd, float most_passes, Stream stream);

namespace {

// With many buckets, the scatters need tiles twice as large to keep their runs long. Once the buckets run
// out, those of 32-bit words grow instead. The config forces both. Large buckets grow further before they
// become more numerous, which shortens the first scatter's runs. These sizes are means, not capacities.
constexpr int LARGE_BUCKET = 17408, LARGEST_LARGE_BUCKET = 21846;
constexpr i64 WIDE_ABOVE = 1 << 26, MOST_IN_LARGE_BUCKETS = i64(1) << 31;
static_assert(MOST_IN_LARGE_BUCKETS <= i64(MOST_LARGE_BUCKETS) * LARGEST_LARGE_BUCKET);
constexpr float COST_IN_LSD_PASSES = 2.5F;
constexpr int WIDE_CONFIG = AS_IF_HUGE;

inline size_t counter_bytes(Buckets buckets) {
  return sizeof(u32) * (buckets.are_large ? BucketCounters<true>::words_for(buckets.most()) : buckets.most());
}

// The state comes first in the scratch, and the rest is free if it hands the job over.
inline size_t msd_state_bytes(const Problem &p) {
  const i64 most_buckets = Buckets{u32(minimum(ceil_div(p.n, LEAST_MEAN_BUCKET), MOST_LARGE_BUCKETS))}.most();
  return round_up(State<u64>::bytes(most_buckets), SORTLAB_SCRATCH_ALIGNMENT);
}

inline size_t msd_scratch_bytes(const Problem *p) {
  return msd_state_bytes(*p) + OnePassScratch(*p, nullptr).bytes;
}

inline bool msd_can_hand_over(const Problem &p) {
  constexpr i64 MOST_FOR_FALLBACK = 1 << 30;
  return p.rows <= 1 && p.n <= MOST_FOR_FALLBACK && radix_passes(p) > 0 && is_radix_problem(p) &&
         sizeof(HeavyKeyFinder<u64>) + CELLS * sizeof(u32) < shared_memory_limit();
}

inline bool msd_can_count(const Problem &p, Buckets buckets) {
  constexpr size_t CELL_BYTES = (CELLS + 1) * sizeof(u32), SMALL_ARRAYS_BYTES = 1 << 10;
  const size_t finder =
      sortlab_key_bytes(p.key) == 4 ? sizeof(HeavyKeyFinder<u32>) : sizeof(HeavyKeyFinder<u64>);
  return p.rows <= 1 && is_radix_problem(p) &&
         CELL_BYTES + SMALL_ARRAYS_BYTES + maximum(finder, counter_bytes(buckets)) <= shared_memory_limit();
}

inline bool has_large_buckets(const Problem &p) {
  return (p.n > MOST_ITEMS || p.config == WIDE_CONFIG) && sortlab_key_bytes(p.key) == 4 &&
         p.value == SORTLAB_VALUE_NONE && sizeof(LargeBucketSorter) <= shared_memory_limit();
}

inline Buckets buckets_for(const Problem &p) {
  const bool large = has_large_buckets(p);
  const i64 usual = minimum(ceil_div(p.n, large ? LARGE_BUCKET : USUAL_BUCKET), MOST_BUCKETS);
  if (large)
    return {u32(maximum(usual, ceil_div(p.n, LARGEST_LARGE_BUCKET))), LargeBucketSorter::CAPACITY, true};
  return {u32(usual), BucketSorter<Packing<Order<u32, Kind::EITHER>, false>>::CAPACITY};
}

// Whether the device has enough shared memory for every kernel, if the scatters have so many threads. The
// fallback's kernels need less than the finish does.
template <int THREADS, class Packing>
bool fits_shared_memory(const Problem &p, Packing) {
  const size_t moving = maximum(sizeof(Scatterer<Packing, THREADS>), sizeof(BucketSorter<Packing>));
  return msd_can_count(p, buckets_for(p)) && moving <= shared_memory_limit();
}

// The threads of a scatter's block, or 0 if the device cannot hold the problem's kernels.
inline int scatter_threads(const Problem &p) {
  return with_packing(p, std::false_type{}, [&](auto packing) {
    const bool must_be_wide = p.config == WIDE_CONFIG || has_large_buckets(p);
    if ((must_be_wide || p.n > WIDE_ABOVE) && fits_shared_memory<WIDE>(p, packing))
      return WIDE;
    return !must_be_wide && fits_shared_memory<WIDE / 2>(p, packing) ? WIDE / 2 : 0;
  });
}

inline bool msd_supports(const Problem *p) {
  const int key_bytes = sortlab_key_bytes(p->key);
  return p->n <= (has_large_buckets(*p) ? MOST_IN_LARGE_BUCKETS : MOST_ITEMS) &&
         (key_bytes == 4 || key_bytes == 8) && !p->has_bit_range && !sortlab_value_is_stored(p->value) &&
         scatter_threads(*p) != 0;
}

// The fallback's scratch follows the state. Only one of the two sorts uses its keys and values.
inline OnePassScratch fallback_scratch(const Problem &p, const Buffers &b) {
  return {p, static_cast<char *>(b.scratch) + msd_state_bytes(p)};
}

template <class Packing>
Job<Packing> job_for(const Problem &p, const Buffers &b, Packing packing, Buckets buckets, u32 tile) {
  using Key = typename Packing::Key;
  // The sample is a 64th of the keys, but at least 2^19 if there are so many, and at least one block's worth.
  constexpr int SHARE_BITS = 6, USUAL_SAMPLE_BITS = 19;
  const int n_bits = log2_ceil(p.n);
  const int sample_bits = minimum(n_bits, maximum(n_bits - SHARE_BITS, USUAL_SAMPLE_BITS));
  const OnePassScratch spare = fallback_scratch(p, b);
  return {.packing = packing,
          .keys_in = static_cast<const Key *>(b.keys_in),
          .keys_out = static_cast<Key *>(b.keys_out),
          .values_out = static_cast<u32 *>(b.values_out),
          .value_words = sortlab_value_bytes(&p) / 4,
          .values = ValueSource::of(p, b),
          .scattered = static_cast<typename Job<Packing>::Scattered *>(spare.keys),
          .scattered_tags = static_cast<u32 *>(spare.values),
          .pairs = Interleaved::in_two_arrays(b.keys_out, b.values_out, p.n, spare.spill),
          .state = static_cast<State<typename Packing::Rank> *>(b.scratch),
          .n = u32(p.n),
          .buckets = buckets.most(),
          .usual_buckets = buckets.count,

          .capacity = buckets.capacity,
          .samples = maximum(1U << sample_bits, SAMPLES_A_BLOCK),
          .tile = tile,
          .low_bits = buckets.low_bits()};
}

// Without `tries_msd`, only the search for heavy keys runs. Those can be set aside only if the light keys,
// after their passes, end in the same buffer as they do. That takes an even number of passes.
template <class Packing>
void enqueue_count(const Problem &p, const Buffers &b, const Job<Packing> &job, Buckets buckets,
                   bool tries_msd, float fewest_passes, float most_passes, Stream stream) {
  const i64 sms = multiprocessors();
  fill_bytes(b.scratch, 0, msd_state_bytes(p) + fallback_scratch(p, b).zeroed_bytes, stream);
  launch(count_sample<Packing>,
         {tries_msd ? maximum(minimum(sms, job.samples / SAMPLES_A_BLOCK + 1), 2) : 1, WIDE,
          sizeof(HeavyKeyFinder<typename Packing::Rank>)},
         stream, job, {radix_passes(p) % 2 == 0, fewest_passes, most_passes});
  enqueue_copy_if_ordered(p, b, job.state, stream);
  if (!tries_msd)
    return;
  const Grid counting = {minimum(sms, ceil_div(p.n, job.tile)), WIDE, counter_bytes(buckets), true};
  if constexpr (sizeof(typename Packing::Word) == 4)
    if (buckets.are_large)
      return launch(count_buckets<Packing, true>, counting, stream, job);
  launch(count_buckets<Packing, false>, counting, stream, job);
}

template <class Sorter, class Packing>
void enqueue_finish(const Job<Packing> &job, Stream stream) {
  const i64 blocks = minimum(FINISHERS_PER_SM<Sorter> * multiprocessors(), job.buckets);
  launch(finish_buckets<Packing, Sorter>, {blocks, Sorter::THREADS, sizeof(Sorter), true}, stream, job);
}

template <int THREADS, class Packing>
void enqueue_passes(const Problem &p, const Buffers &b, Packing packing, bool tries_msd, float most_passes,
                    Stream stream) {
  using Tile = Scatterer<Packing, THREADS>;
  const Buckets buckets = buckets_for(p);
  const Job<Packing> job = job_for(p, b, packing, buckets, Tile::TILE);
  enqueue_count(p, b, job, buckets, tries_msd, COST_IN_LSD_PASSES, most_passes, stream);
  if (!tries_msd)
    return;

  // A kernel that starts early inherits the count's split between shared memory and L1. After many
  // counters, that leaves the scatters too little L1.

  const bool leaves_l1 = counter_bytes(buckets) <= FEW_COUNTER_BYTES;
  const i64 blocks = minimum(WIDE / THREADS * multiprocessors(), ceil_div(p.n, Tile::TILE));
  launch(scatter<Packing, THREADS, true>, {blocks, THREADS, sizeof(Tile), leaves_l1}, stream, job);
  launch(scatter<Packing, THREADS, false>, {blocks, THREADS, sizeof(Tile), true}, stream, job);
  if constexpr (sizeof(typename Packing::Word) == 4)
    if (buckets.are_large)
      return enqueue_finish<LargeBucketSorter>(job, stream);
  enqueue_finish<BucketSorter<Packing>>(job, stream);
}

template <class Rank>
struct Route {
  const State<Rank> *state;

  template <class Add>
  DEVICE void operator()(Add add) const {
    add((state->way & NOT_BY_MSD) == 0, "msd");
    add((state->way & NOT_BY_MSD) == 0 && state->map.frequent.exists, "frequent_key");
    add(state->way == NOT_BY_MSD, "lsd");
    add(state->way == NOT_BY_MSD && state->heavy.count > 0, "heavy_keys");
    add(state->way == (NOT_BY_MSD | MANY_LSD_PASSES), "splitters");
    add(state->was_ordered, "ordered");
  }
};

// For a sort with passes of its own: the kernels before them, and those after. Functions that return a number
// return notes for `took`.
template <class AnyProblem>
void enqueue_msd_count(const AnyProblem &p, const Buffers &b, Buckets buckets, float cost_in_lsd_passes,
                       Stream stream) {
  with_order_among<u32, u64>(p, [&](auto order) {
    auto packing = packing_of<false>(p, order);
    const u32 tile = Scatterer<decltype(packing), WIDE / 2>::TILE;
    enqueue_count(p, b, job_for(p, b, packing, buckets, tile), buckets, true, cost_in_lsd_passes,
                  float(radix_passes(p)), stream);
  });
}

template <class AnyProblem>
u32 enqueue_msd_fallback(const AnyProblem &p, const Buffers &b, Stream stream) {
  with_radix_tile(p, [&](auto tile, auto order) {
    if constexpr (sizeof(typename decltype(order)::Key) == 4 || sizeof(typename decltype(order)::Key) == 8)
      enqueue_fallback<typename decltype(tile)::type>(p, b, fallback_scratch(p, b), order, stream);
  });
  return with_order_among<u32, u64>(p, [&](auto order) {
    using Rank = typename decltype(order)::Rank;
    return record_route(b, Route<Rank>{static_cast<State<Rank> *>(b.scratch)}, stream);
  });
}

// It hands the job over if its fallback would cost more than `most_passes`.
template <class AnyProblem>
u32 enqueue_msd(const AnyProblem &p, const Buffers &b, bool wants_msd, float most_passes, Stream stream) {
  const bool tries_msd = wants_msd && msd_supports(&p);
  return with_packing(p, std::false_type{}, [&](auto packing) {
    using Key = typename decltype(packing)::Key;
    if constexpr (HAS_ONLY_STORED_VALUES<AnyProblem>)
      enqueue_count(p, b, job_for(p, b, packing, buckets_for(p), 1), buckets_for(p), false,
                    COST_IN_LSD_PASSES, most_passes, stream);
    else if (scatter_threads(p) == WIDE)
      enqueue_passes<WIDE>(p, b, packing, tries_msd, most_passes, stream);
    else
      enqueue_passes<WIDE / 2>(p, b, packing, tries_msd, most_passes, stream);
    const u32 notes = enqueue_msd_fallback(p, b, stream);
    if constexpr (!decltype(packing)::HAS_POSITIONS)
      if (auto *state = static_cast<State<Key> *>(b.scratch); tries_msd && sortlab_key_is_float(p.key))
        restore_floats<Key>(p, b, &state->lost_bits, state->censuses, stream);
    return notes;
  });
}

template <class AnyProblem>
sortlab_result enqueue_alone(const AnyProblem &p, const Buffers &b, Stream stream) {
  return took("msd_or_one_pass", enqueue_msd(p, b, true, float(radix_passes(p)), stream));
}

} // namespace
} // namespace sortlab::msd
