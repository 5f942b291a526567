// One cub::DeviceRadixSort of all rows, on 64-bit words of row, key and index. This is how a CUB user keeps
// the GPU busy with a few long rows. The index bits are not sorted, and no values move until the end. The
// time includes making the words and taking them apart.
#include "core/row_job.cuh"
#include "peers/sort/cub_radix.cuh"

namespace sortlab {
namespace {

using Job = RowJob<Order<u32, Kind::EITHER>>;
using Tile = Shape<256, 8>;

// From the lowest bits up, a word holds the index in the row, the rank of the key, and the row.
struct Fields {
  int rank_shift, row_shift, end;

  static Fields of(const Problem &p) {
    const int index_bits = log2_ceil(p.n), row_shift = index_bits + 8 * sortlab_key_bytes(p.key);
    return {index_bits, row_shift, row_shift + log2_ceil(p.rows)};
  }
  DEVICE u64 word(u64 row, u64 rank, u32 index) const {
    return row << row_shift | rank << rank_shift | index;
  }
  DEVICE u32 index(u64 word) const { return u32(word & ((u64(1) << rank_shift) - 1)); }
  DEVICE u32 rank(u64 word) const { return u32((word & ((u64(1) << row_shift) - 1)) >> rank_shift); }
};

// A block takes one tile of one row.
struct OwnItems {
  u32 row, first;
  i64 row_start;

  DEVICE explicit OwnItems(u32 n) {
    const u32 tiles = ceil_div(n, Tile::TILE);
    row = blockIdx.x / tiles;
    first = blockIdx.x % tiles * Tile::TILE + threadIdx.x;
    row_start = i64(row) * n;
  }
  DEVICE u32 index(int i) const { return first + i * Tile::THREADS; }
};

__global__ void __launch_bounds__(Tile::THREADS) make_words(Job job, Fields fields, u64 *words) {
  const u32 n = job.n;
  const OwnItems own(n);
  u32 keys[Tile::ITEMS];
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    keys[i] = job.load(own.row_start + minimum(own.index(i), n - 1));
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    if (own.index(i) < n)
      words[own.row_start + own.index(i)] = fields.word(own.row, job.order.rank(keys[i]), own.index(i));
}

// Only zeros and NaNs must be read again from the input.
__global__ void __launch_bounds__(Tile::THREADS) take_apart(Job job, Fields fields, const u64 *words) {
  const u32 n = job.n;
  const OwnItems own(n);
  u64 sorted[Tile::ITEMS];
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    sorted[i] = words[own.row_start + minimum(own.index(i), n - 1)];
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    if (own.index(i) < n) {
      const u32 rank = fields.rank(sorted[i]), from = fields.index(sorted[i]);
      job.store(own.row_start, own.index(i), from,
                job.order.has_one_key(rank) ? job.order.key_of(rank) : job.load(own.row_start + from));
    }
}

Problem sort_of_words(const Problem &p) {
  const Fields fields = Fields::of(p);
  return {.size = sizeof(Problem),
          .op = SORTLAB_SORT,
          .key = SORTLAB_U64,
          .rows = 1,
          .n = sortlab_items(&p),
          .has_bit_range = true,
          .begin_bit = fields.rank_shift,
          .end_bit = fields.end};
}

// The buffers of that sort, which all lie in the scratch.
Buffers buffers_of_words(const Problem &p, const Buffers &, ScratchCutter &cutter) {
  Buffers words = {.size = sizeof(Buffers), .keys_in = cutter.take<u64>(sortlab_items(&p))};
  words.keys_out = cutter.take<u64>(sortlab_items(&p));
  words.scratch_bytes = cub_radix_scratch_bytes(sort_of_words(p), CubInput::OVERWRITTEN);
  words.scratch = cutter.take<char>(i64(words.scratch_bytes));
  return words;
}

bool supports(const Problem *p) {
  return sortlab_key_bytes(p->key) <= 4 && has_plain_order(*p) && sortlab_items(p) < INT32_MAX;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  const Buffers words = buffers_of_words(p, b, cutter);
  const Job job(p, b, Order<u32, Kind::EITHER>::of(p));
  const Grid grid = {p.rows * ceil_div(p.n, Tile::TILE), Tile::THREADS};
  launch(make_words, grid, stream, job, Fields::of(p), static_cast<u64 *>(b.scratch));
  const sortlab_result sorted = cub_radix_enqueue(sort_of_words(p), words, CubInput::OVERWRITTEN, stream);
  launch(take_apart, grid, stream, job, Fields::of(p),
         static_cast<const u64 *>(sorted.notes & SORTLAB_KEYS_IN_INPUT ? words.keys_in : words.keys_out));
  return took("DeviceRadixSort");
}

} // namespace

SORTLAB_VARIANT(sort, cub_radix_row_words) =
    make_variant<SORTLAB_SORT, supports, scratch_taken_by<buffers_of_words>, enqueue>({
        .name = "cub_radix_row_words",
        .summary = "cub::DeviceRadixSort on words of row, key and index",
        .serves = "rows of fewer than 2^31 keys in all, of up to 32 bits, with any values",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER,
    });

} // namespace sortlab
