// The classic least-significant-digit radix sort. For each digit: count it in every tile, scan the counts,
// scatter. Keys ping-pong between the input and the output, so the input is lost and the result may end in
// either. Every pass is the same, so generated values must be written to memory first.
//
// Cost: two reads and one write of the keys for each 8 bits, and no scratch copy of the keys.
#include "block/histogram.cuh"
#include "device/copy_rows.cuh"
#include "device/radix/radix_tile.cuh"
#include "primitives/scan_offsets.cuh"

namespace sortlab {
namespace {

struct Scratch {
  Offsets counts; // [digit][tile], then scanned along the tiles
  u64 *totals;    // [digit]
  void *values;   // the second buffer of generated values
  size_t bytes;

  Scratch(const Problem &p, void *base) : counts(Offsets::for_problem(p)) {
    ScratchCutter cutter = {base};
    counts.memory = cutter.take<char>(counts.bytes(radix_tiles_per_row(p) * RADIX));
    totals = cutter.take<u64>(RADIX);
    values = cutter.take<char>(sortlab_value_is_stored(p.value) ? 0 : p.n * sortlab_value_bytes(&p));
    bytes = cutter.used;
  }
};

template <class Order>
__global__ void __launch_bounds__(RADIX)
    count_tiles(RadixPass<Order> pass, i64 n, int tile_items, Offsets counts) {
  SHARED(u32[RADIX], sizes);
  const i64 first = i64(blockIdx.x) * tile_items;
  count_digit<RADIX>(pass.keys_in + first, int(minimum(n - first, tile_items)), sizes,
                     [&](auto key) { return digit_of(pass.order, key, pass.bit); });
  counts.set(i64(threadIdx.x) * gridDim.x + blockIdx.x, sizes[threadIdx.x]);
}

template <class Tile>
__global__ void __launch_bounds__(Tile::THREADS, Tile::BLOCKS_PER_SM)
    scatter_digit(RadixPass<typename Tile::Order> pass, i64 n, Scratch scratch) {
  SHARED(u64[Tile::THREADS / WARP], warp_totals);
  const auto locate = [&](u32) {
    const u64 in_earlier_tiles = scratch.counts.get(i64(threadIdx.x) * gridDim.x + blockIdx.x);
    return i64(in_earlier_tiles + block_sums(scratch.totals[threadIdx.x], warp_totals).before);
  };
  dynamic_shared<Tile>().scatter(
      pass, 0, n, blockIdx.x, [](u32) {}, locate);
}

bool supports(const Problem *p) { return p->rows <= 1 && is_radix_problem(*p); }

size_t scratch_bytes(const Problem *p) { return radix_passes(*p) > 0 ? Scratch(*p, nullptr).bytes : 0; }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const int passes = radix_passes(p);
  if (passes == 0)
    return copy_rows(p, b, stream);
  const Scratch scratch(p, b.scratch);
  const bool ends_in_first = passes % 2 == 0, stored = sortlab_value_is_stored(p.value);
  void *keys[2] = {const_cast<void *>(b.keys_in), b.keys_out};
  void *values[2] = {const_cast<void *>(b.values_in), b.values_out};
  if (p.value != SORTLAB_VALUE_NONE && !stored) { // in the buffer from which they will end in the output
    values[0] = ends_in_first ? b.values_out : scratch.values;
    values[1] = ends_in_first ? scratch.values : b.values_out;
    materialize_values(p, b, values[0], stream);
  }
  return with_radix_tile(p, [&](auto tile_type, auto order) {
    using Tile = typename decltype(tile_type)::type;
    using Key = typename Tile::Key;
    const i64 tiles = radix_tiles_per_row(p);
    for (int index = 0; index < passes; ++index) {
      const int from = index % 2, to = 1 - from;
      const RadixPass<decltype(order)> pass = {.keys_in = static_cast<Key *>(keys[from]),
                                               .keys_out = static_cast<Key *>(keys[to]),
                                               .values = ValueSource::of(p, b).once_stored_in(values[from]),
                                               .values_out = values[to],
                                               .order = order,
                                               .bit = first_sorted_bit(p) + index * RADIX_BITS};
      launch(count_tiles<decltype(order)>, {tiles, RADIX}, stream, pass, p.n, Tile::TILE, scratch.counts);
      scan_offsets(scratch.counts, RADIX, tiles, scratch.totals, stream);
      launch(scatter_digit<Tile>, {tiles, Tile::THREADS, sizeof(Tile)}, stream, pass, p.n, scratch);
    }
    return ends_in_first
               ? took("result_in_input", SORTLAB_KEYS_IN_INPUT | (stored ? SORTLAB_VALUES_IN_INPUT : 0))
               : took("result_in_output");
  });
}

} // namespace

SORTLAB_VARIANT(sort, radix_double_buffer) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "radix_double_buffer",
    .summary = "the classic radix sort: count, scan and scatter for each digit",
    .serves = "one row of any n, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_OVERWRITES_INPUT,
    .configs = Offsets::CONFIGS,
    .edges = RADIX_EDGES,
});

} // namespace sortlab
