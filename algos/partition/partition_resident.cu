// A stable partition in one launch, for inputs that fit in the GPU's registers all at once. Every block
// counts its tile, all wait at one grid-wide barrier, and each adds up the counts before its own. A look-back
// needs its statuses cleared first, and at these sizes that extra launch is a sixth of the time. In a graph
// it hands over to partition_two_pass, for the reason given at is_capturing.
//
// Cost: one read and one write of the data, and a count of scratch a tile.
#include "core/delegate.cuh"
#include "core/resident_grid.cuh"
#include "partition/partition_tile.cuh"

namespace sortlab {

SORTLAB_USES(partition, partition_two_pass);

namespace {

const Delegate IN_GRAPHS = {partition_two_pass};

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    partition_at_once(typename Tile::Job job, u32 *counts) {
  auto &tile = dynamic_shared<Tile>();

  // Read and count the tile, and arrive at the barrier.
  const auto own = tile.read(job);
  if (threadIdx.x == 0)
    counts[blockIdx.x] = own.sums.total;
  GridBarrier counted;

  // Compact the tile, wait for all counts, add up the earlier ones, and write.
  tile.write(job, own, [&] {
    counted.wait();
    if (warp_index() != 0)
      return i64(0);
    constexpr int IN_FLIGHT = 8;
    u32 before = 0;
    for (u32 first = lane_index(); first < blockIdx.x; first += IN_FLIGHT * WARP) {
      UNROLL
      for (u32 k = 0; k < IN_FLIGHT; ++k)
        before += first + k * WARP < blockIdx.x ? counts[first + k * WARP] : 0;
    }
    return i64(warp_sum(before));
  });
}

// Latency bounds the time, so each thread takes as few items as still let the grid be resident. But the
// barrier slows down with more blocks, so the smallest tiles serve small inputs only. There is a row of three
// sizes for each key width from 1 to 16 bytes.
constexpr int ITEMS[][3] = {{20, 36, 60}, {10, 18, 30}, {5, 17, 31}, {5, 9, 15}, {3, 5, 7}};
constexpr i64 SMALL_UP_TO = 1 << 18;
constexpr int64_t EDGES[] = {384, 640, 1280, 2560, 0};

template <class Key, int WIDTH = log2_ceil(sizeof(Key))>
using Shapes =
    ShapeList<Shape<128, ITEMS[WIDTH][0]>, Shape<256, ITEMS[WIDTH][1]>, Shape<256, ITEMS[WIDTH][2]>>;

int first_config(const Problem &p) { return p.n <= SMALL_UP_TO ? 1 : 2; }

constexpr auto FITS = [](auto kernel, Grid grid, auto) { return can_be_resident(kernel, grid); };

// Calls visit(kernel, grid, job).
template <class Visit>
auto with_kernel(const Problem &p, const Buffers &b, Visit visit) {
  return with_exact_order(p, [&](auto order) {
    using Key = typename decltype(order)::Key;
    const auto with_shape = [&](int config, auto use) {
      return Shapes<Key>::with(config, [&](auto shape) {
        using Tile = PartitionTile<decltype(shape), Key>;
        return use(partition_at_once<Tile>, Tile::grid(p, false), typename Tile::Job(p, b));
      });
    };
    int config = first_config(p);
    while (config < Shapes<Key>::COUNT && !with_shape(config, FITS))
      ++config;
    return with_shape(config, visit);
  });
}

bool supports(const Problem *p) {
  return p->config == 0 && is_partition_problem(*p) && with_kernel(*p, {}, FITS);
}

// Enough for the smallest tile that may be chosen, which spares asking the device.
size_t scratch_bytes(const Problem *p) {
  const i64 tile = with_exact_order(*p, [&](auto order) {
    return Shapes<typename decltype(order)::Key>::with(first_config(*p),
                                                       [](auto shape) { return decltype(shape)::TILE; });
  });
  return maximum(size_t(ceil_div(p->n, tile)) * sizeof(u32), IN_GRAPHS.scratch_bytes(*p));
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  if (is_capturing(stream))
    return IN_GRAPHS.run(p, b, stream);
  return with_kernel(p, b, [&](auto kernel, Grid grid, auto job) {
    const int available = multiprocessors_of(stream);
    if (available < multiprocessors() && !can_be_resident(kernel, grid, available))
      return refused(SORTLAB_UNSUPPORTED);
    launch_resident(kernel, grid, stream, job, static_cast<u32 *>(b.scratch));
    return took("grid_barrier");
  });
}

} // namespace

SORTLAB_VARIANT(partition,
                partition_resident) = make_variant<SORTLAB_PARTITION, supports, scratch_bytes, enqueue>({
    .name = "partition_resident",
    .summary = "one launch with a grid barrier, into two outputs",
    .serves = "partitions whose tiles can all run at once on the stream: 10 to 20 MB on an H100",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab
