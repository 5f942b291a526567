// The kernels and launches of sample_sort. sample_sort.cu gives the idea and the cost.
#pragma once

#include "sort/sample/gathered_items.cuh"
#include "sort/sample/rank_sample.cuh"

namespace sortlab::two_launches {
namespace {

constexpr int LIST_THREADS = 1024, LIST_ITEMS = 8, MOST_TILES = 160, USUAL_TILES = 128;

constexpr int64_t MOST_ITEMS = i64(MOST_TILES) * LIST_THREADS * LIST_ITEMS;
constexpr int SHORT_WORDS_ABOVE = 1 << 17; // below this, testing for -0 and NaNs costs more than it saves
constexpr int64_t EDGES[] = {LIST_THREADS, 0};
// A bucket overflows in about 3% of the sorts of 1.2 million keys, and 0.1% of those of 2^20. This config
// makes that usual, so that the suite tests it.
constexpr int TINY_CAPACITY = 200;
constexpr sortlab_config CONFIGS[] = {{"overflow", LIST_THREADS, 0}, {}};

struct Lists {
  int tile, tiles, bucket_bits;
  void *nodes;    // of the tree of splitters, if a launch of its own ranks the sample
  u32 *positions; // [tile][slot]
  u16 *starts;    // [bucket][tile]: where a bucket starts in a tile's list; one more row holds the ends
  size_t bytes;

  Lists(const Problem &p, void *scratch)
      : tile(int(minimum(round_up(ceil_div(p.n, USUAL_TILES), LIST_THREADS), LIST_THREADS * LIST_ITEMS))),
        tiles(int(ceil_div(p.n, tile))),
        bucket_bits(maximum(minimum(log2_ceil(p.n) / 2 - 2, MOST_BUCKET_BITS), 1)) {
    ScratchCutter cutter = {scratch};
    nodes = cutter.take<u128>(1 << bucket_bits);
    positions = cutter.take<u32>(p.n);
    starts = cutter.take<u16>(((1 << bucket_bits) + 1) * tiles);
    bytes = cutter.used;
  }
};

// Sorting a skewed sample of wide keys within a block takes far longer than another launch does.
template <class Packing>
constexpr bool RANKS_SAMPLE_FIRST = sizeof(typename Packing::Key) == 8;

template <class Packing>
struct Lister {
  using Word = typename Packing::Word;

  union {
    std::conditional_t<RANKS_SAMPLE_FIRST<Packing>, u32,
                       BinSorter<Word, LIST_THREADS, MOST_SAMPLES / LIST_THREADS>>
        sorter;
    u32 list[LIST_THREADS * LIST_ITEMS];
  };
  Word nodes[MOST_BUCKETS];
  u32 counts[MOST_BUCKETS], warp_totals[LIST_THREADS / WARP];
};

template <class Packing>
__global__ void __launch_bounds__(LIST_THREADS)
    list_by_bucket(RowJob<typename Packing::Order> job, Packing packing, Lists lists, u32 seed) {
  auto &shared = dynamic_shared<Lister<Packing>>();
  const int first = int(blockIdx.x) * lists.tile, count = minimum(job.n - first, lists.tile);
  const int buckets = 1 << lists.bucket_bits;
  const auto for_own = [&](auto visit) {
    Striped<LIST_THREADS, LIST_ITEMS>::for_real(count, [&](int i, int slot) { visit(i, first + slot); });
  };
  let_next_kernel_start();

  // Start loading the tile. Meanwhile get the splitters.
  typename Packing::Key keys[LIST_ITEMS] = {};
  const auto load = [&](u32 position) { return job.load(position); };
  for_own([&](int i, int position) { keys[i] = load(position); });
  const SplitterTree<typename Packing::Word> tree = {shared.nodes, lists.bucket_bits};
  if (thread_index() < buckets)
    shared.counts[threadIdx.x] = 0;
  if constexpr (RANKS_SAMPLE_FIRST<Packing>) {
    wait_for_previous_kernel();
    if (thread_index() > 0 && thread_index() < buckets)
      shared.nodes[threadIdx.x] = static_cast<const typename Packing::Word *>(lists.nodes)[threadIdx.x];
  } else {
    const int sample_bits = lists.bucket_bits + OVERSAMPLING_BITS;
    const GatheredItems<decltype(shared.sorter), typename Packing::Key> sample(
        1 << sample_bits, [&](int i) { return sample_place(i, sample_bits, job.n, seed); }, load);
    sample.sort(shared.sorter, packing, [&](int place, auto word) { keep_if_splitter(tree, place, word); });
  }
  __syncthreads();

  // Find each key's bucket in the tree of splitters, and count the buckets.
  u32 bucket[LIST_ITEMS], arrival[LIST_ITEMS] = {};
  typename Packing::Word words[LIST_ITEMS];
  UNROLL
  for (int i = 0; i < LIST_ITEMS; ++i) {
    words[i] = packing.pack(keys[i], first + i * LIST_THREADS + thread_index());
    bucket[i] = 1;
  }
  for (int level = 0; level < tree.levels; ++level)
    for_own([&](int i, int) { bucket[i] = tree.descend(bucket[i], words[i]); });
  for_own([&](int i, int) { bucket[i] = tree.interval_at(bucket[i]); });
  for_own([&](int i, int) { arrival[i] = atomicAdd(&shared.counts[bucket[i]], 1U); });
  __syncthreads();

  // Scan the counts, group the positions by bucket, and write the list.
  const u32 start =
      block_sums(thread_index() < buckets ? shared.counts[threadIdx.x] : 0, shared.warp_totals).before;
  if (thread_index() < buckets)
    shared.counts[threadIdx.x] = start;
  if (thread_index() <= buckets)
    lists.starts[threadIdx.x * lists.tiles + blockIdx.x] = u16(start);
  __syncthreads();
  for_own([&](int i, int position) { shared.list[shared.counts[bucket[i]] + arrival[i]] = position; });
  __syncthreads();
  for_own([&](int, int position) { lists.positions[position] = shared.list[position - first]; });
}

template <class Packing>
using BucketSorter = BinSorter<typename Packing::Word, 512, 20>;

// One bucket, as its parts of the tiles' lists.
struct Bucket {
  static constexpr int SEARCHED_TILES = 1 << log2_ceil(MOST_TILES);
  int items_before[SEARCHED_TILES]; // of this bucket, in the tiles before
  int list_shift[SEARCHED_TILES];

  // The position of the bucket's i-th item, by a binary search for the tile that holds it.
  DEVICE u32 position_at(const u32 *positions, int i) const {
    int holder = 0;
    UNROLL
    for (int step = SEARCHED_TILES / 2; step > 0; step /= 2)
      holder += items_before[holder + step] <= i ? step : 0;
    return positions[list_shift[holder] + i];
  }
};

// A bucket that is too large is sorted one range of its items after another. While the range from the last
// one on holds too many, a random item of it becomes its end, as in quickselect.
template <class Packing>
__device__ __attribute__((noinline)) void
sort_by_ranges(const RowJob<typename Packing::Order> &job, const Packing &packing, const Bucket &bucket,
               const u32 *positions, int first, int count, int capacity) {
  using Sorter = BucketSorter<Packing>;
  using Distinct = sortlab::Packing<typename Packing::Order, true>;
  using Word = typename Distinct::Word;
  SHARED(u32, found);
  u32 *listed = &dynamic_shared<u32>(); // it is in registers before the sorter needs the room
  const auto load = [&](u32 position) { return job.load(position); };
  const auto word_of = [&](u32 position) {
    if constexpr (Packing::HAS_POSITIONS)
      return packing.pack(load(position), position);
    else
      return Distinct(packing).pack(load(position), position);
  };
  Word least = 0, most = ~Word(0);
  NO_UNROLL
  for (u32 attempt = 0; count > 0; ++attempt) {
    if (threadIdx.x == 0)
      found = 0;
    __syncthreads();
    for (int i = thread_index(); i < bucket.items_before[Bucket::SEARCHED_TILES - 1]; i += Sorter::THREADS) {
      const u32 position = bucket.position_at(positions, i);
      if (const Word word = word_of(position); least <= word && word <= most)
        if (const u32 slot = atomicAdd(&found, 1U); slot < u32(capacity))
          listed[slot] = position;
    }
    __syncthreads();
    const int in_range = int(found);
    if (in_range > capacity) {
      most = word_of(listed[times_fraction(capacity, scrambled(attempt + 1))]);
    } else {
      const GatheredItems<Sorter, typename Packing::Key> items(
          in_range, [&](int slot) { return listed[slot]; }, load);
      __syncthreads();
      items.sort(dynamic_shared<Sorter>(), packing, [&](int place, auto word) {
        job.store(0, first + place, packing.position_of(word), packing.key_of(word, load));
      });
      first += in_range;
      count -= in_range;
      least = most + 1;
      most = ~Word(0);
    }
    __syncthreads();
  }
}

template <class Packing>
__global__ void __launch_bounds__(BucketSorter<Packing>::THREADS, sizeof(typename Packing::Word) <= 8 ? 2 : 1)
    sort_bucket(const __grid_constant__ RowJob<typename Packing::Order> job,
                const __grid_constant__ Packing packing, Lists lists, int capacity) {
  constexpr int THREADS = BucketSorter<Packing>::THREADS;
  SHARED(Bucket, bucket);
  SHARED(u32[2][THREADS / WARP], warp_totals);
  follow_previous_kernel();

  // Thread t finds this bucket's part of tile t's list. Scans give the bucket's size and its place in the
  // output.
  const int tile = thread_index();
  const u16 *starts = lists.starts + blockIdx.x * lists.tiles + tile;
  const u32 start = tile < lists.tiles ? starts[0] : 0,
            size = tile < lists.tiles ? starts[lists.tiles] - start : 0;
  const Sums<u32> sizes = block_sums(size, warp_totals[0]);
  const int first = int(block_sums(start, warp_totals[1]).total), count = int(sizes.total);
  if (tile < Bucket::SEARCHED_TILES) {
    bucket.items_before[tile] = int(sizes.before);
    bucket.list_shift[tile] = tile * lists.tile + int(start - sizes.before);
  }
  __syncthreads();
  if (count > capacity)
    sort_by_ranges(job, packing, bucket, lists.positions, first, count, capacity);
  if (count > capacity || count == 0)
    return;
  const auto position_at = [&](int i) { return bucket.position_at(lists.positions, i); };
  const auto load = [&](u32 position) { return job.load(position); };
  const auto emit = [&](const auto &packed_by, int place, auto word) {
    job.store(0, first + place, packed_by.position_of(word), packed_by.key_of(word, load));
  };

  // Gather the keys, sort them in shared memory, and write them out.
  const GatheredItems<BucketSorter<Packing>, typename Packing::Key> items(count, position_at, load);
  const auto sort_by = [&](auto chosen) {
    items.sort(dynamic_shared<BucketSorter<decltype(chosen)>>(), chosen,
               [&](int place, auto word) { emit(chosen, place, word); });
  };
  // Floats without values need to carry their positions only if the bucket holds a -0 or a NaN.
  if constexpr (Packing::HAS_POSITIONS)
    if (job.n > SHORT_WORDS_ABOVE && job.values.bytes == 0 && packing.keeps_all_bits &&
        !items.any_loses_bits(packing.order))
      return sort_by(sortlab::Packing<typename Packing::Order, false>(packing));
  sort_by(packing);
}

inline bool supports(const Problem *p) {
  constexpr size_t STATIC_BYTES = 4 << 10;
  return p->rows <= 1 && p->n <= MOST_ITEMS && p->config <= 1 && p->key != SORTLAB_I128 &&
         is_row_problem(*p) && with_packing(*p, ties_can_differ(*p), [](auto packing) {
           using Packing = decltype(packing);
           return maximum(sizeof(BucketSorter<Packing>) + STATIC_BYTES,
                          sizeof(Lister<sortlab::Packing<typename Packing::Order, true>>)) <=
                  shared_memory_limit();
         });
}

inline size_t scratch_bytes(const Problem *p) { return Lists(*p, nullptr).bytes; }

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  const Lists lists(p, b.scratch);
  return with_packing(p, ties_can_differ(p), [&](auto packing) {
    using Sorter = BucketSorter<decltype(packing)>;
    using Splitting = Packing<typename decltype(packing)::Order, true>;
    constexpr bool RANKS_FIRST = RANKS_SAMPLE_FIRST<Splitting>;
    if constexpr (RANKS_FIRST)
      launch(rank_sample<Splitting>, grid_for_ranking(lists.bucket_bits), stream, {p, b, packing.order},
             {p, packing.order}, {static_cast<typename Splitting::Word *>(lists.nodes), lists.bucket_bits},
             p.seed);
    launch(list_by_bucket<Splitting>, {lists.tiles, LIST_THREADS, sizeof(Lister<Splitting>), RANKS_FIRST},
           stream, {p, b, packing.order}, {p, packing.order}, lists, p.seed);
    launch(sort_bucket<decltype(packing)>, {1 << lists.bucket_bits, Sorter::THREADS, sizeof(Sorter), true},
           stream, {p, b, packing.order}, packing, lists, p.config ? TINY_CAPACITY : Sorter::CAPACITY);
    return took(RANKS_FIRST ? "three_launches" : "two_launches");
  });
}

} // namespace
} // namespace sortlab::two_launches
