// A stable partition of a small array in one plain launch. Each block counts for itself what the tiles before
// its own select, so no block waits for another. Those tiles are in L2 by then, since their own blocks have
// just read them.
//
// Cost: one read and one write of the data, and no scratch. Each block also reads all keys or flags before
// its tile, so the time grows with n as that of a single block would.
#include "partition/partition_tile.cuh"
#include "primitives/wide_collectives.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 512, ITEMS[] = {4, 2, 1, 1, 1}; // for keys of 1 to 16 bytes
constexpr int64_t MOST_ITEMS = 1 << 15, EDGES[] = {THREADS, 2 * THREADS, 4 * THREADS, 0};

// This thread's share of the count of selected items among the first `count`.
template <class Key>
DEVICE u32 count_selected(const PartitionJob<Key> &job, int count) {
  u32 selected = 0;
  if (job.flags)
    for_each_key<THREADS>(job.flags, count, [&](u8 flag) { selected += flag != 0; });
  else if (!job.unbounded)
    for_each_key<THREADS>(job.keys, count, [&](Key key) { selected += job.below(key); });
  else if (threadIdx.x == 0)
    selected = count;
  return selected;
}

template <class Tile>
__global__ void __launch_bounds__(THREADS) partition_and_recount(typename Tile::Job job) {
  SHARED(u32[THREADS / WARP], warp_totals);
  auto &tile = dynamic_shared<Tile>();

  // Read and count the tile, and then count the tiles before it.
  const auto own = tile.read(job);
  const u32 earlier = count_selected(job, int(Tile::first()));

  // Compact the tile, and write it.
  tile.write(job, own, [&] { return i64(block_sums(earlier, warp_totals).total); });
}

bool supports(const Problem *p) { return p->config == 0 && p->n <= MOST_ITEMS && is_partition_problem(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_exact_order(p, [&](auto order) {
    using Key = typename decltype(order)::Key;
    using Tile = PartitionTile<Shape<THREADS, ITEMS[log2_ceil(sizeof(Key))]>, Key>;
    launch(partition_and_recount<Tile>, Tile::grid(p, false), stream, {p, b});
    return took("one_launch");
  });
}

} // namespace

SORTLAB_VARIANT(partition,
                partition_recount) = make_variant<SORTLAB_PARTITION, supports, no_scratch, enqueue>({
    .name = "partition_recount",
    .summary = "one launch in which each block counts the tiles before its own, into two outputs",
    .serves = "partitions of up to 2^15 items",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab
