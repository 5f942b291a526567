// Most-significant-digit radix sort in three passes, whatever the key's width. A map learnt from a sample
// gives each key one of up to 49152 buckets. Two scatters, by the high and the low half of that number,
// gather the buckets, and a block finishes each in shared memory. The scatters need not be stable, since ties
// are either identical or carry their position, so they place items with plain atomics and no look-back.
//
// Keys with spikes in their density overflow a bucket. So do -0 and NaNs without values, which need a stable
// sort. The device then turns the remaining kernels off, and those of the one-pass radix sort on.
//
// Cost: one read of the keys, then three reads and writes of keys and positions.
#include "common/bucket_map.cuh"
#include "common/one_pass_radix.cuh"

namespace {

constexpr int WIDE = 1024, SCATTER_THREADS = 512, RUN = WARP;
constexpr int MOST_BUCKETS = 3 << 14, MOST_DIGITS = 256,
              CURSOR_STRIDE = 32; // a line each, or L2 would queue them
constexpr int USUAL_BUCKET = 7168, LARGEST_USUAL_BUCKET = 8192;
constexpr int64_t MOST_ITEMS = i64(MOST_BUCKETS) * LARGEST_USUAL_BUCKET;
constexpr int64_t EDGES[] = {USUAL_BUCKET, 8192, 4 * USUAL_BUCKET, 0};

// The largest that leaves room for two blocks of 64-bit words on a Hopper multiprocessor.
template <class Packing>
using BucketSorter = BinSorter<typename Packing::Word, 512, 22>;

// All in scratch memory. What comes before `map` starts as zeros.
template <class Rank>
struct State {
  u32 gave_up, blocks_counted, tiles_taken[2];
  u32 cell_counts[CELLS], bucket_cursors[MOST_BUCKETS + 1]; // the second holds sizes first
  BucketMap<Rank> map;
  u32 cell_starts[CELLS + 1], bucket_starts[MOST_BUCKETS + 1];
  u32 group_cursors[MOST_DIGITS * CURSOR_STRIDE], tiles_before_group[MOST_DIGITS + 1];
};

template <class Packing>
struct Job {
  using Key = typename Packing::Key;
  using Word = typename Packing::Word;
  static constexpr int ITEMS = sizeof(Word) == 4   ? 20
                               : sizeof(Word) == 8 ? 12
                                                   : 8,
                       TILE = SCATTER_THREADS * ITEMS;
  using Scattered = std::conditional_t<sizeof(Word) == 16, Key, Word>;

  Packing packing;
  const Key *keys_in;
  Key *keys_out;
  u32 *values_out;
  int value_words; // of 32 bits
  ValueSource values;
  Scattered *scattered; // by the first pass; the widest words leave their positions apart, to save scratch
  u32 *scattered_tags;
  State<typename Packing::Rank> *state;
  u32 n, buckets, samples;
  int low_bits; // of a bucket's number; the others name its group

  DEVICE u32 group_start(u32 group) const { return state->bucket_starts[lesser(group << low_bits, buckets)]; }

  DEVICE void put_in_scratch(u32 i, Word word) const {
    scattered[i] = Scattered(sizeof(Word) == 16 ? packing.rank_of(word) : word);
    if constexpr (sizeof(Word) == 16)
      scattered_tags[i] = packing.tag_of(word);
  }
  DEVICE Word from_scratch(u32 first, int i) const {
    return sizeof(Word) == 16 ? packing.join(Key((scattered + first)[i]), (scattered_tags + first)[i])
                              : (scattered + first)[i];
  }

  // Between the second and the third pass, the outputs hold ranks and positions.
  DEVICE void put_in_outputs(u32 i, Word word) const {
    keys_out[i] = packing.rank_of(word);
    if constexpr (Packing::HAS_POSITIONS)
      values_out[i * value_words] = packing.tag_of(word);
  }
  DEVICE Word from_outputs(u32 i) const {
    return packing.join(keys_out[i], Packing::HAS_POSITIONS ? values_out[i * value_words] : 0);
  }

  // The three passes start with this.
  DEVICE bool goes_on() const {
    let_next_kernel_start();
    wait_for_previous_kernel();
    return state->gave_up == 0;
  }
};

// All blocks take the extent of the same few keys. Then each counts its share of the sample's runs into
// cells.
template <class Packing>
__global__ void __launch_bounds__(WIDE) count_sample(Job<Packing> job) {
  using Rank = typename Packing::Rank;
  SHARED(u32[CELLS], counts);
  SHARED(Extent<Rank>[WIDE / WARP], extents);
  let_next_kernel_start();
  const auto rank_at = [&](u32 i) { return job.packing.order.rank(job.keys_in[lesser(i, job.n - 1)]); };
  const Rank own = rank_at(sample_place(threadIdx.x, log2_ceil(WIDE), job.n));
  for (int cell = thread_index(); cell < CELLS; cell += WIDE)
    counts[cell] = 0;
  const auto map = BucketMap<Rank>::around(block_extent<Rank>({own, own}, extents), job.buckets);
  constexpr int IN_FLIGHT = 8;
  const int run_bits = bit_length(job.samples / RUN) - 1;
  for (u32 first = blockIdx.x * IN_FLIGHT * WIDE + threadIdx.x; first < job.samples;
       first += gridDim.x * IN_FLIGHT * WIDE) {
    Rank ranks[IN_FLIGHT];
    UNROLL
    for (int i = 0; i < IN_FLIGHT; ++i)
      ranks[i] = rank_at(sample_place((first + i * WIDE) / RUN, run_bits, ceil_div(job.n, RUN)) * RUN +
                         lane_index());
    UNROLL
    for (const Rank rank : ranks)
      atomicAdd(&counts[map.position(rank) >> (32 - CELL_BITS)], 1U);
  }
  __syncthreads();
  for (int cell = thread_index(); cell < CELLS; cell += WIDE)
    if (counts[cell] != 0)
      atomicAdd(&job.state->cell_counts[cell], counts[cell]);
  if (blockIdx.x == 0 && threadIdx.x == 0)
    job.state->map = map;
}

// By the last block to finish counting: turns the buckets' sizes into places. A thread takes an odd number of
// neighbouring buckets, so that its warp meets no bank conflicts.
template <class Packing>
DEVICE void place_buckets(const Job<Packing> &job, u32 *sizes, u32 (&warp_totals)[WIDE / WARP]) {
  auto &state = *job.state;
  __threadfence();
  const u32 each = ceil_div(job.buckets, WIDE) | 1, first = threadIdx.x * each,
            end = lesser(first + each, job.buckets);
  for (u32 bucket = first; bucket < end; ++bucket)
    sizes[bucket] = observe(&state.bucket_cursors[bucket]);
  u32 sum = 0, largest = 0;
  for (u32 bucket = first; bucket < end; ++bucket) {
    sum += sizes[bucket];
    largest = greater(largest, sizes[bucket]);
  }
  u32 place = wide_block_sums(sum, warp_totals).before;
  for (u32 bucket = first; bucket < end; ++bucket) {
    const u32 size = sizes[bucket];
    sizes[bucket] = place;
    place += size;
  }
  if (__syncthreads_or(largest > BucketSorter<Packing>::CAPACITY) && threadIdx.x == 0)
    state.gave_up = 1;
  const auto start_of = [&](u32 bucket) { return bucket < job.buckets ? sizes[bucket] : job.n; };
  for (u32 bucket = threadIdx.x; bucket <= job.buckets; bucket += WIDE)
    state.bucket_starts[bucket] = state.bucket_cursors[bucket] = start_of(bucket);
  const u32 start = start_of(threadIdx.x << job.low_bits),
            size = start_of((threadIdx.x + 1) << job.low_bits) - start;
  const u32 tiles_before = wide_block_sums(ceil_div(size, job.TILE), warp_totals).before;
  if (threadIdx.x < MOST_DIGITS)
    state.group_cursors[threadIdx.x * CURSOR_STRIDE] = start;
  if (threadIdx.x <= MOST_DIGITS)
    state.tiles_before_group[threadIdx.x] = tiles_before;
}

// Each block learns the map for itself, which is quicker than another launch. Block 0 keeps it for the
// scatters.
template <class Packing>
__global__ void __launch_bounds__(WIDE) count_buckets(Job<Packing> job) {
  using Key = typename Packing::Key;
  SHARED(u32[CELLS + 1], starts);
  SHARED(u32[WIDE / WARP], warp_totals);
  u32 *counts = &dynamic_shared<u32>();
  let_next_kernel_start();
  for (u32 bucket = threadIdx.x; bucket < job.buckets; bucket += WIDE)
    counts[bucket] = 0;
  wait_for_previous_kernel();
  auto &state = *job.state;
  BucketMap<typename Packing::Rank> map = {state.map.extent, state.map.distance, job.buckets};
  bool gives_up = !map.learn(state.cell_counts, job.samples, starts, warp_totals);
  if (!gives_up)
    map.with_function(starts, [&](auto bucket_of) {
      const u32 slice = round_up(ceil_div(job.n, gridDim.x), 128), begin = lesser(blockIdx.x * slice, job.n);
      for_each_key<WIDE>(job.keys_in + begin, int(lesser(job.n - begin, slice)), [&](Key key) {
        atomicAdd(&counts[bucket_of(job.packing.order.rank(key))], 1U);
        gives_up |= !Packing::HAS_POSITIONS && job.packing.loses_bits(key);
      });
    });
  __syncthreads();
  for (u32 bucket = threadIdx.x; bucket < job.buckets; bucket += WIDE)
    if (counts[bucket] != 0)
      atomicAdd(&state.bucket_cursors[bucket], counts[bucket]);
  for (int cell = thread_index(); blockIdx.x == 0 && cell <= CELLS; cell += WIDE)
    state.cell_starts[cell] = starts[cell];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    state.map.is_flat = map.is_flat;
  __threadfence();
  if (__syncthreads_or(gives_up))
    state.gave_up = 1;
  else if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(&state.blocks_counted, 1U) == gridDim.x - 1))
    place_buckets(job, counts, warp_totals);
}

template <class Packing>
struct Scatterer {
  using Word = typename Packing::Word;
  static constexpr int ITEMS = Job<Packing>::ITEMS, TILE = Job<Packing>::TILE;

  Word words[TILE];
  u32 counts[MOST_DIGITS], starts[MOST_DIGITS], shifts[MOST_DIGITS], warp_totals[SCATTER_THREADS / WARP];
  u32 tiles_before_group[MOST_DIGITS + 1], group_starts[MOST_DIGITS + 1], cell_starts[CELLS + 1];
  u32 next_index;

  template <bool FULL, class Visit>
  DEVICE static void for_own(int count, Visit visit) {
    UNROLL
    for (int i = 0; i < ITEMS; ++i)
      if (FULL || i * SCATTER_THREADS + thread_index() < count)
        visit(i, i * SCATTER_THREADS + thread_index());
  }

  // Groups one tile by digit, and reserves a run for each digit at its cursor. It finds `counts` zeroed, and
  // leaves them so.
  template <bool FULL, class DigitOf>
  DEVICE void group(const Word (&own)[ITEMS], int count, DigitOf digit_of, u32 *cursors, int stride) {
    u32 tickets[ITEMS]; // the digit, below the order of arrival
    for_own<FULL>(count, [&](int i, int) {
      const u32 digit = digit_of(own[i]);
      tickets[i] = atomicAdd(&counts[digit], 1U) * MOST_DIGITS + digit;
    });
    __syncthreads();
    const bool has_digit = threadIdx.x < MOST_DIGITS;
    const u32 size = has_digit ? counts[threadIdx.x] : 0;
    const u32 reserved = size > 0 ? atomicAdd(cursors + threadIdx.x * stride, size) : 0;
    const u32 start = wide_block_sums(size, warp_totals).before;
    if (has_digit) {
      counts[threadIdx.x] = 0;
      starts[threadIdx.x] = start;
    }
    __syncthreads();
    for_own<FULL>(
        count, [&](int i, int) { tickets[i] = starts[tickets[i] % MOST_DIGITS] + tickets[i] / MOST_DIGITS; });
    for_own<FULL>(count, [&](int i, int) { words[tickets[i]] = own[i]; });
    if (has_digit)
      shifts[threadIdx.x] = reserved - start;
  }

  template <bool FULL, class DigitOf, class Put>
  DEVICE void write(int count, DigitOf digit_of, Put put) {
    for_own<FULL>(count, [&](int, int slot) { put(shifts[digit_of(words[slot])] + slot, words[slot]); });
  }
};

struct Piece {
  u32 group, first, count;
};

// The first pass moves the input into its groups, and the second each group into its buckets. Blocks stay for
// many tiles: they load the next while they write one, read the map once, and cost nothing when turned off.
template <class Packing, bool FIRST>
__global__ void __launch_bounds__(SCATTER_THREADS, 2) scatter(Job<Packing> job) {
  using Word = typename Packing::Word;
  using Tile = Scatterer<Packing>;
  constexpr u32 TILE = Tile::TILE;
  Tile &tile = dynamic_shared<Tile>();
  if (!job.goes_on())
    return;
  auto &state = *job.state;
  const auto map = state.map;
  for (int cell = thread_index(); !map.is_flat && cell <= CELLS; cell += SCATTER_THREADS)
    tile.cell_starts[cell] = state.cell_starts[cell];
  if (threadIdx.x < MOST_DIGITS)
    tile.counts[threadIdx.x] = 0;
  if (!FIRST && threadIdx.x <= MOST_DIGITS) {
    tile.tiles_before_group[threadIdx.x] = state.tiles_before_group[threadIdx.x];
    tile.group_starts[threadIdx.x] = job.group_start(threadIdx.x);
  }
  __syncthreads();

  Word own[Tile::ITEMS] = {};
  const auto load = [&](u32 index, u32 group) -> Piece {
    if (index >= (FIRST ? ceil_div(job.n, TILE) : tile.tiles_before_group[MOST_DIGITS]))
      return {};
    while (!FIRST && tile.tiles_before_group[group + 1] <= index)
      ++group;
    const u32 first =
        FIRST ? index * TILE : tile.group_starts[group] + (index - tile.tiles_before_group[group]) * TILE;
    const u32 count = lesser((FIRST ? job.n : tile.group_starts[group + 1]) - first, TILE);
    const auto get = [&](int i, int slot) {
      own[i] = FIRST ? Word((job.keys_in + first)[slot]) : job.from_scratch(first, slot);
    };
    count == TILE ? Tile::template for_own<true>(count, get) : Tile::template for_own<false>(count, get);
    return {group, first, count};
  };
  const auto put = [&](u32 to, Word word) {
    FIRST ? job.put_in_scratch(to, word) : job.put_in_outputs(to, word);
  };
  // Tiles go out in order, so that all blocks write to the same few groups, where L2 joins their runs.
  const auto take_ticket = [&] { return threadIdx.x == 0 ? atomicAdd(&state.tiles_taken[FIRST], 1U) : 0; };
  Piece next = load(blockIdx.x, 0);
  map.with_function(tile.cell_starts, [&](auto bucket_of) {
    for (u32 ticket = take_ticket(); next.count > 0;) {
      const Piece now = next;
      if (threadIdx.x == 0)
        tile.next_index = gridDim.x + ticket;
      const auto digit_of = [&](Word word) {
        const u32 bucket = bucket_of(job.packing.rank_of(word));
        return FIRST ? bucket >> job.low_bits : bucket - (now.group << job.low_bits);
      };
      if (FIRST)
        Tile::template for_own<true>(TILE, [&](int i, int slot) {
          own[i] = job.packing.pack(typename Packing::Key(own[i]), now.first + slot);
        });
      u32 *cursors = FIRST ? state.group_cursors : state.bucket_cursors + (now.group << job.low_bits);
      constexpr int STRIDE = FIRST ? CURSOR_STRIDE : 1;
      now.count == TILE ? tile.template group<true>(own, now.count, digit_of, cursors, STRIDE)
                        : tile.template group<false>(own, now.count, digit_of, cursors, STRIDE);
      next = load(tile.next_index, now.group);
      ticket = take_ticket();
      __syncthreads();
      now.count == TILE ? tile.template write<true>(now.count, digit_of, put)
                        : tile.template write<false>(now.count, digit_of, put);
    }
  });
}

template <class Packing>
constexpr int FINISHERS_PER_SM = sizeof(typename Packing::Word) <= 8 ? 2 : 1;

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
                    [&](int i, int slot) { words[i] = job.from_outputs(piece.first + slot); });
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
    dynamic_shared<Sorter>().sort(
        words, int(now.count), [&] { load(next); },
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

bool supports(const Problem *p) {
  const int key_bytes = sortlab_key_bytes(p->key);
  return p->rows <= 1 && p->n <= MOST_ITEMS && p->config == 0 && (key_bytes == 4 || key_bytes == 8) &&
         !p->has_bit_range && !sortlab_value_is_stored(p->value) && is_radix_problem(*p) &&
         shared_memory_limit() >= sizeof(BucketSorter<Packing<Order<u64, Kind::EITHER>, true>>);
}

// The one-pass sort's scratch follows the state. Only one of the two sorts uses its keys and values.
constexpr size_t STATE_BYTES = round_up(sizeof(State<u64>), 256);

size_t scratch_bytes(const Problem *p) {
  return sortlab_items(p) > 0 ? STATE_BYTES + OnePassScratch(*p, nullptr).bytes : 0;
}

template <class Packing>
void enqueue_passes(const Problem &p, const Buffers &b, const OnePassScratch &spare, Packing packing,
                    Stream stream) {
  using Job = ::Job<Packing>;
  using Key = typename Job::Key;
  const u32 buckets = u32(lesser(ceil_div(p.n, USUAL_BUCKET), MOST_BUCKETS));
  const u32 samples =
      1U << greater(lesser(log2_ceil(p.n), greater(log2_ceil(p.n) - 6, 19)), log2_ceil(8 * WIDE));
  const Job job = {packing,
                   static_cast<const Key *>(b.keys_in),
                   static_cast<Key *>(b.keys_out),
                   static_cast<u32 *>(b.values_out),
                   sortlab_value_bytes(&p) / 4,
                   ValueSource::of(p, b),
                   static_cast<typename Job::Scattered *>(spare.keys),
                   static_cast<u32 *>(spare.values),
                   static_cast<State<typename Packing::Rank> *>(b.scratch),
                   u32(p.n),
                   buckets,
                   samples,
                   log2_ceil(buckets) / 2};
  const i64 sms = multiprocessors(), tiles = ceil_div(p.n, Job::TILE);
  const Grid scattering = {lesser(2 * sms, tiles), SCATTER_THREADS, sizeof(Scatterer<Packing>), true};
  launch(count_sample<Packing>, {lesser(sms, samples / (8 * WIDE)), WIDE}, stream, job);
  launch(count_buckets<Packing>, {lesser(sms, tiles), WIDE, buckets * sizeof(u32), true}, stream, job);
  launch(scatter<Packing, true>, scattering, stream, job);
  launch(scatter<Packing, false>, scattering, stream, job);
  launch(finish_buckets<Packing>,
         {lesser(FINISHERS_PER_SM<Packing> * sms, buckets), BucketSorter<Packing>::THREADS,
          sizeof(BucketSorter<Packing>), true},
         stream, job);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const OnePassScratch spare(p, static_cast<char *>(b.scratch) + STATE_BYTES);
  fill_bytes(b.scratch, 0, STATE_BYTES + spare.zeroed_bytes, stream);
  with_packing(p, p.value != SORTLAB_VALUE_NONE,
               [&](auto packing) { enqueue_passes(p, b, spare, packing, stream); });
  with_radix_tile(p, [&](auto tile, auto order) {
    if constexpr (sizeof(typename decltype(order)::Key) == 4 || sizeof(typename decltype(order)::Key) == 8)
      enqueue_one_pass_sort<typename decltype(tile)::type, true>(p, b, spare, order,
                                                                 static_cast<const u32 *>(b.scratch), stream);
  });
  return took("msd_or_one_pass");
}

} // namespace

SORTLAB_VARIANT(sort, radix_msd) = {
    .abi_version = SORTLAB_ABI_VERSION,
    .size = sizeof(sortlab_variant),
    .name = "radix_msd",
    .summary = "two scatters by a learnt map, then a finish in shared memory; one-pass radix on spiky keys",
    .serves = "one row of up to 3 * 2^27 keys of 32 or 64 bits, with generated values or none",
    .op = SORTLAB_SORT,
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
    .supports = supports,
    .scratch_bytes = scratch_bytes,
    .run = checked<supports, scratch_bytes, enqueue>,
};
