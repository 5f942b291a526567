// A stable partition in two passes: count each tile, scan the counts, then read the tiles again and
// scatter. No block ever waits for another.
//
// Cost: two reads and one write of the data, and one offset of scratch a tile.
#include "partition/partition_tile.cuh"
#include "primitives/scan_offsets.cuh"

namespace sortlab {
namespace {

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS) count_selected(typename Tile::Job job, Offsets counts) {
  const auto own = dynamic_shared<Tile>().read(job);
  if (threadIdx.x == 0)
    counts.set(blockIdx.x, own.sums.total);
}

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS) scatter(typename Tile::Job job, Offsets selected_before) {
  auto &tile = dynamic_shared<Tile>();
  const i64 before = i64(selected_before.get(blockIdx.x));
  tile.write(job, tile.read(job), [&] { return before; });
}

bool supports(const Problem *p) { return is_partition_problem(*p); }

size_t scratch_bytes(const Problem *p) {
  return Offsets::for_problem(*p).bytes(p->n > 0 ? partition_tiles(*p) : 0);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Offsets offsets = Offsets::for_problem(p, b.scratch);
  return with_partition_tile(p, [&](auto tile_type) {
    using Tile = typename decltype(tile_type)::type;
    const Grid grid = Tile::grid(p, false);
    launch(count_selected<Tile>, grid, stream, {p, b}, offsets);
    scan_offsets(offsets, 1, grid.blocks, nullptr, stream);
    launch(scatter<Tile>, grid, stream, {p, b}, offsets);
    return took(offsets.name());
  });
}

} // namespace

SORTLAB_VARIANT(partition,
                partition_two_pass) = make_variant<SORTLAB_PARTITION, supports, scratch_bytes, enqueue>({
    .name = "partition_two_pass",
    .summary = "count, then scatter, into two outputs",
    .serves = "every partition",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Offsets::CONFIGS,
    .edges = PARTITION_EDGES,
});

} // namespace sortlab
