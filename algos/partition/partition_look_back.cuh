// A partition in one pass: tiles learn by look-back how many items were selected before them. Shared by
// the three variants that differ in where the rejected items go.
#pragma once

#include "partition/partition_tile.cuh"
#include "primitives/look_back.cuh"

namespace sortlab {
namespace {

constexpr int CLEAR_THREADS = 256;
// A tile waits for the slowest load of all the tiles before it. Loads that hit L2 have no slow tail.
constexpr i64 PREFETCH_BYTES = 4 << 20;

__global__ void clear_statuses(Offsets statuses, i64 count) {
  let_next_kernel_start();
  const i64 i = i64(blockIdx.x) * CLEAR_THREADS + threadIdx.x;
  if (i < count)
    statuses.set(i, 0);
}

// Block b takes tile b, with no ticket, so it can load while the statuses are still being cleared.
// IN_PLACE fences the scan: a tile may overwrite its predecessors' input once it has seen their counts.
// No other block can then count a tile again, so it alone relies on blocks starting in order.
template <class Tile, bool IN_PLACE>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    partition_in_one_pass(typename Tile::Job job, Offsets offsets) {
  auto &tile = dynamic_shared<Tile>();

  // Read and count the tile, and prefetch a later one.
  if (threadIdx.x == 0)
    tile.prefetch_tile(job, blockIdx.x + PREFETCH_BYTES / i64(sizeof(Tile)));
  const auto own = tile.read(job);

  // Publish the count, once the statuses have been cleared.
  wait_for_previous_kernel();
  if (threadIdx.x == 0) {
    if (IN_PLACE)
      __threadfence();
    with_statuses(offsets, 0,
                  [&](auto statuses) { statuses.announce(blockIdx.x, own.sums.total, blockIdx.x == 0); });
  }

  // Compact and write the tile. Meanwhile warp 0 looks back for the count before it.
  tile.write(job, own, [&] {
    if (warp_index() != 0 || blockIdx.x == 0)
      return i64(0);
    return with_statuses(offsets, 0, [&](auto statuses) {
      const u64 before =
          IN_PLACE
              ? statuses.warp_sum_before(blockIdx.x)
              : statuses.warp_sum_before(blockIdx.x, [&](i64 other) { return Tile::recount(job, other); });
      if (IN_PLACE)
        __threadfence();
      if (threadIdx.x == 0)
        statuses.announce(blockIdx.x, before + own.sums.total, true);
      return i64(before);
    });
  });
}

inline size_t status_bytes(const Problem *p) {
  return p->n > 0 ? round_up(Offsets::for_problem(*p).bytes(partition_tiles(*p)), SORTLAB_SCRATCH_ALIGNMENT)
                  : 0;
}

// redirect(job) may point the job's outputs elsewhere. The statuses take the start of the scratch.
template <bool IN_PLACE = false, class Redirect>
sortlab_result enqueue_one_pass(const Problem &p, const Buffers &b, Stream stream, Redirect redirect) {
  const Offsets statuses = Offsets::for_problem(p, b.scratch);
  return with_partition_tile(p, [&](auto tile_type) {
    using Tile = typename decltype(tile_type)::type;
    typename Tile::Job job(p, b);
    redirect(job);
    const Grid grid = Tile::grid(p, true);
    launch(clear_statuses, {ceil_div(grid.blocks, CLEAR_THREADS), CLEAR_THREADS}, stream, statuses,
           grid.blocks);
    launch(partition_in_one_pass<Tile, IN_PLACE>, grid, stream, job, statuses);
    return took(statuses.name());
  });
}

} // namespace
} // namespace sortlab
