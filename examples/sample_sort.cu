// A stable sample sort, built from a block sort. Blocks first sort tiles. Every STRIDE-th item of those is a
// sample, and every TILES-th of the sorted samples is a splitter, so no bucket is larger than a tile. A block
// then gathers its bucket from all tiles, and sorts it.
#include "block/merge_sort.cuh" // or radix_sort.cuh, network_sort.cuh or interpolation_sort.cuh
#include "core/row_job.cuh"
#include "primitives/collectives.cuh"

using namespace sortlab;
using Job = RowJob<Order<u32, Kind::EITHER>>;
using Sorter = BlockMergeSort<Shape<256, 16>, Order<u32, Kind::EITHER>>;
constexpr int TILE = Sorter::CAPACITY, TILES = 32, STRIDE = TILE / (2 * TILES);

// Sorts `size` keys of the input, and calls emit(place, position) for each.
template <class PositionOf, class Emit>
DEVICE void sort_gathered(const Job &job, int size, Counter &count, PositionOf position_of, Emit emit) {
  auto &sorter = dynamic_shared<Sorter>();
  for (int slot = thread_index(); slot < size; slot += Sorter::THREADS)
    sorter.tile.keys[slot] = job.load(position_of(slot));
  __syncthreads();
  sorter.sort(job.order, size, count);
  sorter.tile.for_each_in_order(size, position_of, emit);
  __syncthreads();
}

static __global__ void sort_tiles(Job job, int *sorted) {
  Counter count(job.tally);
  const int first = int(blockIdx.x) * TILE;
  const auto from_input = [&](int slot) { return first + slot; };
  sort_gathered(job, minimum(job.n - first, TILE), count, from_input,
                [&](int place, int at) { sorted[first + place] = at; });
}

static __global__ void sort_buckets(Job job, const int *sorted) {
  SHARED(int[TILE], positions); // of the sorted samples, and then of the bucket's items
  SHARED(int[2][Sorter::THREADS / WARP], warp_totals);
  Counter count(job.tally);
  const auto sample = [&](int slot) { return sorted[slot * STRIDE]; };
  sort_gathered(job, ceil_div(job.n, STRIDE), count, sample,
                [&](int place, int at) { positions[place] = at; });

  // Thread t searches tile t for the bucket's two splitters. Of two equal keys, the earlier is the lesser.
  const int first = minimum(thread_index() * TILE, job.n), end = minimum(first + TILE, job.n);
  const auto rank = [&](int position) { return job.order.rank(job.load(position)); };
  const auto find = [&](u32 bucket) {
    const int splitter = bucket < gridDim.x ? positions[bucket * TILES] : -1;
    return splitter < 0 ? end : first_where(first, end, [&](int i) {
      return count(sorted[i] < splitter ? rank(splitter) < rank(sorted[i])
                                        : rank(splitter) <= rank(sorted[i]));
    });
  };
  const int from = find(blockIdx.x), to = find(blockIdx.x + 1);
  const Sums<int> sizes = block_sums(to - from, warp_totals[0]);
  const int start = block_sums(from - first, warp_totals[1]).total;
  for (int i = from; i < to; ++i)
    positions[sizes.before + i - from] = sorted[i];
  __syncthreads();
  const auto listed = [&](int slot) { return positions[slot]; };
  sort_gathered(job, sizes.total, count, listed,
                [&](int place, int at) { job.store(0, start + place, at, job.load(at)); });
}

static bool supports(const Problem *p) {
  return p->rows <= 1 && p->n <= i64(TILES) * TILE && sortlab_key_bytes(p->key) <= 4 && is_row_problem(*p);
}
static size_t scratch_bytes(const Problem *p) { return p->n * sizeof(int); }
static sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Job job(p, b, Sorter::Order::of(p));
  int *sorted = static_cast<int *>(b.scratch);
  launch(sort_tiles, {ceil_div(p.n, TILE), Sorter::THREADS, sizeof(Sorter)}, stream, job, sorted);
  launch(sort_buckets, {ceil_div(p.n, TILE / 2), Sorter::THREADS, sizeof(Sorter)}, stream, job, sorted);
  return took("two_launches");
}

SORTLAB_VARIANT(sort, regular_samples) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "regular_samples",
    .summary = "a sample sort from block sorts",
    .serves = "one row of up to 2^17 keys of up to 32 bits",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES,
});
