// cub::DeviceRadixSort on 64-bit words of segment and key, which is how a CUB user avoids the slow cases of
// its segmented sorts. Only the bits that the segments need are sorted. The time includes making the words
// and taking them apart.
#include "peers/sort/cub_radix.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/ranges.cuh"

namespace sortlab {
namespace {

using KeyOrder = Order<u32, Kind::INTEGER>;
using Tile = Shape<256, 8>;

// The number of offsets up to an item is its segment, from 1. So the items outside the segments stay outside.
__global__ void __launch_bounds__(Tile::THREADS) make_words(RangeJob<KeyOrder> job, u64 *words) {
  const i64 first = i64(blockIdx.x) * Tile::TILE;
  u32 keys[Tile::ITEMS];
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    keys[i] = static_cast<const u32 *>(
        job.keys_in)[minimum(first + i * Tile::THREADS + thread_index(), job.ranges.n - 1)];

  // Two warps find the segments at the ends of the tile, and each item searches between those.
  SHARED(int[2], ends);
  if (warp_index() < 2)
    ends[warp_index()] = int(warp_first_where(0, job.ranges.count + 1, [&](i64 i) {
      return job.ranges.start(i) > first + warp_index() * Tile::TILE;
    }));
  __syncthreads();
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    if (const i64 item = first + i * Tile::THREADS + thread_index(); item < job.ranges.n)
      words[item] = u64(first_where(ends[0], ends[1], [&](int s) { return job.ranges.start(s) > item; }))
                        << 32 |
                    job.order.rank(keys[i]);
}

__global__ void __launch_bounds__(Tile::THREADS)
    take_apart(RangeJob<KeyOrder> job, const u64 *words, const u32 *values) {
  const i64 begin = job.ranges.start(0), end = job.ranges.start(job.ranges.count);
  u32 ranks[Tile::ITEMS], own_values[Tile::ITEMS];
  const auto item = [](int i) { return i64(blockIdx.x) * Tile::TILE + i * Tile::THREADS + thread_index(); };
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    if (item(i) < end) {
      ranks[i] = u32(words[item(i)]);
      own_values[i] = values ? values[item(i)] : 0;
    }
  UNROLL
  for (int i = 0; i < Tile::ITEMS; ++i)
    if (item(i) >= begin && item(i) < end) {
      static_cast<u32 *>(job.keys_out)[item(i)] = job.order.key_of(ranks[i]);
      if (values)
        static_cast<u32 *>(job.values_out)[item(i)] = own_values[i];
    }
}

Problem sort_of_words(const Problem &p) {
  return {.size = sizeof(Problem),
          .op = SORTLAB_SORT,
          .key = SORTLAB_U64,
          .value = p.value,
          .rows = 1,
          .n = p.n,
          .has_bit_range = true,
          .end_bit = 32 + log2_ceil(p.segments + 2)};
}

// The buffers of that sort, which all lie in the scratch, but for the values that it reads.
Buffers buffers_of_words(const Problem &p, const Buffers &b, ScratchCutter &cutter) {
  Buffers words = {.size = sizeof(Buffers), .keys_in = cutter.take<u64>(p.n), .values_in = b.values_in};
  words.keys_out = cutter.take<u64>(p.n);
  words.values_out = p.value == SORTLAB_VALUE_NONE ? nullptr : cutter.take<u32>(p.n);
  words.scratch_bytes = cub_radix_scratch_bytes(sort_of_words(p), CubInput::CONST);
  words.scratch = cutter.take<char>(i64(words.scratch_bytes));
  return words;
}

bool supports(const Problem *p) {
  return sortlab_is_segmented(p) && (p->key == SORTLAB_I32 || p->key == SORTLAB_U32) && has_plain_order(*p) &&
         p->n < INT32_MAX && p->segments < INT32_MAX - 1 &&
         (p->value == SORTLAB_VALUE_NONE || p->value == SORTLAB_VALUE_U32);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  const Buffers words = buffers_of_words(p, b, cutter);
  const RangeJob<KeyOrder> job(p, b, KeyOrder::of(p));
  const Grid grid = {ceil_div(p.n, Tile::TILE), Tile::THREADS};
  launch(make_words, grid, stream, job, static_cast<u64 *>(b.scratch));
  cub_radix_enqueue(sort_of_words(p), words, CubInput::CONST, stream);
  launch(take_apart, grid, stream, job, static_cast<const u64 *>(words.keys_out),
         static_cast<const u32 *>(words.values_out));
  return took("DeviceRadixSort");
}

} // namespace

SORTLAB_VARIANT(sort, cub_radix_words) =
    make_segmented_variant<SORTLAB_SORT, supports, scratch_taken_by<buffers_of_words>, enqueue>({
        .name = "cub_radix_words",
        .summary = "cub::DeviceRadixSort on words of segment and key",
        .serves = "segments of fewer than 2^31 i32 or u32 keys in all, alone or with u32 values",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_PEER,
    });

} // namespace sortlab
