// Most-significant-digit radix sort in three passes, whatever the key's width. A map learnt from a sample
// gives each key one of up to 49152 buckets. Two scatters, by the high and the low half of that number,
// gather the buckets, and a block finishes each in shared memory. The scatters need not be stable, since ties
// are either identical or carry their position, so they place items with plain atomics and no look-back.
//
// Skewed keys can overflow a bucket. A flag in device memory then makes the remaining kernels return at once,
// and the fallback's kernels do the sorting.
//
// Cost: one read of the keys, then three reads and writes of keys and positions. On any input it is at
// most two reads more than an LSD radix sort, plus two passes if frequent keys are set aside.
#include "sort/msd/msd_count.cuh"
#include "sort/msd/msd_fallback.cuh"
#include "sort/msd/msd_scatter.cuh"

namespace sortlab {
namespace {

// With many buckets, the scatters need tiles twice as large to keep their runs long. The config forces those.
constexpr i64 WIDE_ABOVE = 1 << 26;
constexpr int WIDE_CONFIG = AS_IF_HUGE;
constexpr sortlab_config CONFIGS[] = {{"wide", WIDE_ITEMS_OF_64_BITS *WIDE, 0}, {}};
constexpr int64_t EDGES[] = {USUAL_BUCKET, LARGEST_USUAL_BUCKET, 4 * USUAL_BUCKET, 0};

template <class Packing>
constexpr int FINISHERS_PER_SM = sizeof(typename Packing::Word) <= 8 ? 2 : 1;

// Each block sorts one bucket after another in shared memory, and loads the next while it writes the last.
template <class Packing>
__global__ void __launch_bounds__(BucketSorter<Packing>::THREADS, FINISHERS_PER_SM<Packing>)
    finish_buckets(Job<Packing> job) {
  using Sorter = BucketSorter<Packing>;
  if (!job.goes_on())
    return;
  const auto piece_of = [&](u32 bucket) {
    const u32 *starts = job.state->bucket_starts + bucket;
    return bucket < job.buckets ? Piece{bucket, starts[0], starts[1] - starts[0]} : Piece{};
  };
  typename Packing::Word words[Sorter::ITEMS];
  const auto load = [&](Piece piece) {
    Sorter::for_own(int(piece.count),
                    [&](int i, int slot) { words[i] = job.from_scratch(piece.first, slot); });
  };
  Piece next = piece_of(blockIdx.x);
  load(next);
  for (u32 bucket = blockIdx.x; bucket < job.buckets; bucket += gridDim.x) {
    const Piece now = next;
    next = piece_of(bucket + gridDim.x);
    if (now.count == 0) {
      load(next);
      continue;
    }
    Sorter &sorter = dynamic_shared<Sorter>();
    sorter.sort(
        words, int(now.count), sorter.prepare(words, int(now.count)), [&] { load(next); },
        [&](int place, auto word) {
          job.keys_out[now.first + place] =
              job.packing.key_of(word, [&](u32 position) { return job.keys_in[position]; });
          if (Packing::HAS_POSITIONS && job.value_words == 1)
            job.values_out[now.first + place] =
                job.values.template counted<u32>(job.packing.position_of(word));
          else if (Packing::HAS_POSITIONS)
            reinterpret_cast<u64 *>(job.values_out)[now.first + place] = job.packing.position_of(word);
        });
    __syncthreads();
  }
}

u32 buckets_for(const Problem &p) { return u32(minimum(ceil_div(p.n, USUAL_BUCKET), MOST_BUCKETS)); }

// Whether the device has enough shared memory for every kernel, if the scatters have so many threads. The
// fallback's kernels need less than the finish does.
template <int THREADS, class Packing>
bool fits_shared_memory(const Problem &p, Packing) {
  constexpr size_t CELL_BYTES = (CELLS + 1) * sizeof(u32), SMALL_ARRAYS_BYTES = 1 << 10;
  const size_t counting =
      CELL_BYTES + SMALL_ARRAYS_BYTES +
      maximum(sizeof(HeavyKeyFinder<typename Packing::Rank>), buckets_for(p) * sizeof(u32));
  const size_t moving = maximum(sizeof(Scatterer<Packing, THREADS>), sizeof(BucketSorter<Packing>));
  return maximum(counting, moving) <= shared_memory_limit();
}

// The threads of a scatter's block, or 0 if the device cannot hold the problem's kernels.
int scatter_threads(const Problem &p) {
  return with_packing(p, p.value != SORTLAB_VALUE_NONE, [&](auto packing) {
    if ((p.config == WIDE_CONFIG || p.n > WIDE_ABOVE) && fits_shared_memory<WIDE>(p, packing))
      return WIDE;
    return p.config != WIDE_CONFIG && fits_shared_memory<WIDE / 2>(p, packing) ? WIDE / 2 : 0;
  });
}

bool supports(const Problem *p) {
  const int key_bytes = sortlab_key_bytes(p->key);
  return p->rows <= 1 && p->n <= MOST_ITEMS && (key_bytes == 4 || key_bytes == 8) && !p->has_bit_range &&
         !sortlab_value_is_stored(p->value) && is_radix_problem(*p) && scatter_threads(*p) != 0;
}

// The fallback's scratch follows the state. Only one of the two sorts uses its keys and values.
constexpr size_t STATE_BYTES = round_up(sizeof(State<u64>), SORTLAB_SCRATCH_ALIGNMENT);

size_t scratch_bytes(const Problem *p) { return sortlab_items(p) > 0 ? msd_scratch_bytes(*p) : 0; }

// Without `tries_msd`, only the search for heavy keys runs.
template <int THREADS, class Packing>
void enqueue_passes(const Problem &p, const Buffers &b, const OnePassScratch &spare, Packing packing,
                    bool tries_msd, FallbackChoices choices, Stream stream) {
  using Job = sortlab::Job<Packing>;
  using Key = typename Job::Key;
  using Tile = Scatterer<Packing, THREADS>;
  // The sample is a 64th of the keys, but at least 2^19 if there are so many, and at least one block's worth.
  constexpr int SHARE_BITS = 6, USUAL_SAMPLE_BITS = 19, SAMPLES_A_BLOCK = 8 * WIDE;
  const int n_bits = log2_ceil(p.n);
  const int sample_bits = minimum(n_bits, maximum(n_bits - SHARE_BITS, USUAL_SAMPLE_BITS));
  const u32 buckets = buckets_for(p), samples = maximum(1U << sample_bits, SAMPLES_A_BLOCK);
  const Job job = {.packing = packing,
                   .keys_in = static_cast<const Key *>(b.keys_in),
                   .keys_out = static_cast<Key *>(b.keys_out),
                   .values_out = static_cast<u32 *>(b.values_out),
                   .value_words = sortlab_value_bytes(&p) / 4,
                   .values = ValueSource::of(p, b),
                   .scattered = static_cast<typename Job::Scattered *>(spare.keys),
                   .scattered_tags = static_cast<u32 *>(spare.values),
                   .pairs = Interleaved::in_two_arrays(b.keys_out, b.values_out, p.n, spare.spill),
                   .state = static_cast<State<typename Packing::Rank> *>(b.scratch),
                   .n = u32(p.n),
                   .buckets = buckets,
                   .samples = samples,
                   .tile = Tile::TILE,
                   .low_bits = log2_ceil(buckets) / 2};
  const i64 sms = multiprocessors(), tiles = ceil_div(p.n, Tile::TILE);
  const Grid scattering = {minimum(WIDE / THREADS * sms, tiles), THREADS, sizeof(Tile), true};
  launch(count_sample<Packing>,
         {tries_msd ? maximum(minimum(sms, samples / SAMPLES_A_BLOCK + 1), 2) : 1, WIDE,
          sizeof(HeavyKeyFinder<typename Packing::Rank>)},
         stream, job, choices);
  if (!tries_msd)
    return;
  launch(count_buckets<Packing>, {minimum(sms, tiles), WIDE, buckets * sizeof(u32), true}, stream, job);
  launch(scatter<Packing, THREADS, true>, scattering, stream, job);
  launch(scatter<Packing, THREADS, false>, scattering, stream, job);
  launch(finish_buckets<Packing>,
         {minimum(FINISHERS_PER_SM<Packing> * sms, buckets), BucketSorter<Packing>::THREADS,
          sizeof(BucketSorter<Packing>), true},
         stream, job);
}

// Heavy keys can be set aside only if the light keys, after their passes, end in the same buffer as they do.
// That takes an even number of passes.
void enqueue_all(const Problem &p, const Buffers &b, bool tries_msd, float most_passes, Stream stream) {
  const FallbackChoices choices = {radix_passes(p) % 2 == 0, most_passes};
  const OnePassScratch spare(p, static_cast<char *>(b.scratch) + STATE_BYTES);
  fill_bytes(b.scratch, 0, STATE_BYTES + spare.zeroed_bytes, stream);
  with_packing(p, p.value != SORTLAB_VALUE_NONE, [&](auto packing) {
    if (scatter_threads(p) == WIDE)
      enqueue_passes<WIDE>(p, b, spare, packing, tries_msd, choices, stream);
    else
      enqueue_passes<WIDE / 2>(p, b, spare, packing, tries_msd, choices, stream);
  });
  with_radix_tile(p, [&](auto tile, auto order) {
    if constexpr (sizeof(typename decltype(order)::Key) == 4 || sizeof(typename decltype(order)::Key) == 8)
      enqueue_fallback<typename decltype(tile)::type>(p, b, spare, order, stream);
  });
  if (tries_msd && sortlab_key_is_float(p.key) && p.value == SORTLAB_VALUE_NONE) {
    const auto restore = [&](auto *state, auto key) {
      restore_floats<decltype(key)>(p, b, &state->lost_bits, state->censuses, stream);
    };
    sortlab_key_bytes(p.key) == 4 ? restore(static_cast<State<u32> *>(b.scratch), u32{})
                                  : restore(static_cast<State<u64> *>(b.scratch), u64{});
  }
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  enqueue_all(p, b, true, float(radix_passes(p)), stream);
  return took("msd_or_one_pass");
}

} // namespace

size_t msd_state_bytes() { return STATE_BYTES; }

size_t msd_scratch_bytes(const Problem &p) { return STATE_BYTES + OnePassScratch(p, nullptr).bytes; }

bool msd_can_hand_over(const Problem &p) {
  constexpr i64 MOST_FOR_FALLBACK = 1 << 30;
  return p.rows <= 1 && p.n <= MOST_FOR_FALLBACK && radix_passes(p) > 0 && is_radix_problem(p) &&
         sizeof(HeavyKeyFinder<u64>) + CELLS * sizeof(u32) < shared_memory_limit();
}

// splitter_sort takes as long as 4 to 5 LSD passes.
void enqueue_msd_or_hand_over(const Problem &p, const Buffers &b, bool wants_msd, Stream stream) {
  constexpr float SPLITTERS_IN_PASSES = 4.5F;
  enqueue_all(p, b, wants_msd && supports(&p), SPLITTERS_IN_PASSES, stream);
}

SORTLAB_VARIANT(sort, radix_msd) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "radix_msd",
    .summary = "two scatters by a learnt map, then a finish in shared memory; one-pass radix for skewed keys",
    .serves = "one row of up to 3 * 2^27 keys of 32 or 64 bits, with generated values or none",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
