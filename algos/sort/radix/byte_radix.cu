// A stable counting sort of one-byte keys, with any values. A warp ranks 32 keys at a step: ballots on the
// eight bits tell each lane which others hold its key, so no distribution makes lanes wait for each other.
// A row that fits a block takes one launch. For a longer one, a first launch counts each tile while the
// second already sorts it, and every block then adds up all the counts. Nothing is zeroed and no block waits.
//
// Cost: one read and one write of a row that fits a block, and about 80 instructions a key. A longer row is
// read twice, and each of its tiles reads 512 bytes for every tile.
#include "core/digits.cuh"
#include "core/shapes.cuh"
#include "primitives/staging.cuh"
#include "sort/radix/byte_tile.cuh"
#include "sort/radix/tile_counts.cuh"

namespace sortlab {
namespace {

using Widest = Shape<512, 16>;
using Shapes = ShapeList<Shape<32, 16>, Shape<64, 16>, Shape<128, 16>, Shape<256, 16>, Widest>;
using LongRowShape = Shape<1024, 8>;
using Counts = TileCounts<LongRowShape>;
constexpr int64_t ONE_BLOCK_UP_TO = 4096, LEAST_TILE = 2048, USUAL_TILES = 128, MOST_TILES = 256;
constexpr int64_t EDGES[] = {ONE_BLOCK_UP_TO, 3 * LEAST_TILE, 0};

template <class Shape>
__global__ void __launch_bounds__(Shape::THREADS) sort_byte_rows(ByteJob job) {
  auto &tile = dynamic_shared<ByteTile<Shape>>();
  const i64 row_start = i64(blockIdx.x) * job.n;
  tile.sort(job, row_start, job.n);
  tile.store(job, row_start, 0, job.n, [](u8) { return 0; });
}

__global__ void __launch_bounds__(LongRowShape::THREADS)
    count_tiles(ByteJob job, int size, Counts tile_counts) {
  SHARED(u32[RADIX], counts);
  const int first = int(blockIdx.x) * size;
  let_next_kernel_start();
  if (threadIdx.x < RADIX)
    counts[threadIdx.x] = 0;
  __syncthreads();
  for_each_key<LongRowShape::THREADS>(static_cast<const u8 *>(job.keys_in) + first,
                                      minimum(job.n - first, size),
                                      [&](u8 key) { atomicAdd(&counts[job.order.rank(key)], 1U); });
  __syncthreads();
  tile_counts.store(counts);
}

__global__ void __launch_bounds__(LongRowShape::THREADS)
    sort_tiles(ByteJob job, int size, Counts tile_counts) {
  auto &tile = dynamic_shared<ByteTile<LongRowShape>>();
  SHARED(u32[RADIX], in_row);
  SHARED(u32[RADIX], shifts); // from a digit's slots in the tile to its places in the row
  const int first = int(blockIdx.x) * size, count = minimum(job.n - first, size), digit = thread_index();

  // Sort the tile in shared memory, while count_tiles may still be running.
  if (digit < RADIX)
    in_row[digit] = shifts[digit] = 0;
  tile.sort(job, first, count);

  // Add up all tiles' histograms, to find where each digit of this tile goes in the row.
  wait_for_previous_kernel();
  tile_counts.add_up(in_row, shifts);
  __syncthreads();
  const u32 start = wide_block_sums(digit < RADIX ? in_row[digit] : 0, tile.warp_totals).before;
  if (digit < RADIX)
    shifts[digit] += start - tile.first_slot_of(digit);
  __syncthreads();
  tile.store(job, 0, first, count, [&](u8 key) { return int(shifts[job.order.rank(key)]); });
}

bool is_long_row(const Problem &p) { return p.rows == 1 && p.n > ONE_BLOCK_UP_TO && p.config == 0; }

int tile_size(const Problem &p) {
  return int(minimum(maximum(round_up(ceil_div(p.n, USUAL_TILES), LongRowShape::THREADS), LEAST_TILE),
                     LongRowShape::TILE));
}

bool supports(const Problem *p) {
  const bool fits = is_long_row(*p) ? p->n <= MOST_TILES * LongRowShape::TILE && ROOMY_SHARED_MEMORY
                                    : Shapes::config_for_row(*p) != 0;
  return fits && sortlab_key_bytes(p->key) == 1 && is_row_problem(*p);
}

size_t scratch_bytes(const Problem *p) {
  return is_long_row(*p) ? Counts::chunks_of_tiles(int(ceil_div(p->n, tile_size(*p)))) * sizeof(Chunk) : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const ByteJob job = {p, b, decltype(ByteJob::order)::of(p)};
  if (is_long_row(p)) {
    const int size = tile_size(p);
    const Counts counts = {static_cast<Chunk *>(b.scratch)};
    launch(count_tiles, {ceil_div(p.n, size), LongRowShape::THREADS}, stream, job, size, counts);
    launch(sort_tiles, {ceil_div(p.n, size), LongRowShape::THREADS, sizeof(ByteTile<LongRowShape>), true},
           stream, job, size, counts);
    return took("two_launches");
  }
  // While the GPU has room, more threads mean fewer steps.
  const bool has_room = p.config == 0 && p.rows <= multiprocessors();
  return Shapes::with(has_room ? Shapes::COUNT : Shapes::config_for_row(p), [&](auto shape) {
    using Shape = decltype(shape);
    launch(sort_byte_rows<Shape>, {p.rows, Shape::THREADS, sizeof(ByteTile<Shape>)}, stream, job);
    return took(Shape::NAME.chars);
  });
}

} // namespace

SORTLAB_VARIANT(sort, byte_radix) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "byte_radix",
    .summary = "one stable counting pass over one-byte keys, ranked by ballots",
    .serves =
        "one-byte keys with any values, in rows of up to 8192 or a config's tile, or one row of up to 2^21",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = Shapes::CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
