// A counting sort of two-byte keys without values. No key is moved: the output is written from the histogram.
// Its 65,536 counters do not fit one block, so two blocks read each slice, and count the even and the odd
// keys.
//
// Cost: on any input, one read and one write of the keys, another read from L2, and 512 KB of scratch.
#include "primitives/merge_path.cuh"
#include "sort/restore_floats.cuh"

namespace sortlab {
namespace {

constexpr int THREADS = 1024, RANKS = 1 << 16, HALF = RANKS / 2, SLICE_ALIGNMENT = 128;
constexpr int WRITE_THREADS = 256, CHUNKS_A_LANE = 8;
constexpr int64_t LEAST_SLICE = 1 << 15;
constexpr int64_t EDGES[] = {LEAST_SLICE, 0};

// What comes before `ends` starts as zeros.
struct Histogram {
  alignas(Chunk) u32 counts[RANKS];
  u32 lost_bits;
  alignas(Chunk) u32 ends[RANKS];
  u32 censuses[RESTORING_BYTES / sizeof(u32)];
};

struct Job {
  const u16 *keys_in;
  u16 *keys_out;
  Histogram *histogram;
  u32 n;
  Order<u16, Kind::EITHER> order;
};

__global__ void __launch_bounds__(THREADS) count_keys(Job job) {
  Chunk *chunks = &dynamic_shared<Chunk>();
  u32 *counts = &dynamic_shared<u32>();
  let_next_kernel_start();
  for (int i = thread_index(); i < HALF / 4; i += THREADS)
    chunks[i] = {};
  if (threadIdx.x == 0)
    counts[HALF] = 0;
  __syncthreads();

  // Count by the keys' bits. Keys of the other parity go to a counter that is never read.
  const u32 parity = blockIdx.x % 2, slice = round_up(ceil_div(job.n, gridDim.x / 2), SLICE_ALIGNMENT);
  const u32 first = minimum(blockIdx.x / 2 * slice, job.n);
  for_each_key<THREADS>(job.keys_in + first, int(minimum(job.n - first, slice)),
                        [&](u32 key) { atomicAdd(&counts[key % 2 == parity ? key / 2 : HALF], 1U); });
  __syncthreads();

  // Add the counts up by rank.
  for (int i = thread_index(); i < HALF; i += THREADS)
    if (const u16 key = u16(2 * i + parity); counts[i] != 0) {
      atomicAdd(&job.histogram->counts[job.order.rank(key)], counts[i]);
      if (job.order.loses_bits(key))
        atomicOr(&job.histogram->lost_bits, 1U);
    }
}

// A thread takes a chunk of counts. Each block adds up all the counts before its own, which is quicker than
// waiting for the other blocks.
__global__ void __launch_bounds__(THREADS) scan_counts(Job job) {
  SHARED(u32[2][THREADS / WARP], warp_totals);
  let_next_kernel_start();
  wait_for_previous_kernel();
  const u32 chunk = blockIdx.x * THREADS + threadIdx.x;
  Chunk own = reinterpret_cast<const Chunk *>(job.histogram->counts)[chunk];
  u32 earlier = 0;
  for_each_key<THREADS>(job.histogram->counts, int(blockIdx.x) * THREADS * 4,
                        [&](u32 count) { earlier += count; });
  u32 end = wide_block_sums(earlier, warp_totals[0]).total +
            wide_block_sums(own.words[0] + own.words[1] + own.words[2] + own.words[3], warp_totals[1]).before;
  UNROLL
  for (u32 &word : own.words)
    word = end += word;
  reinterpret_cast<Chunk *>(job.histogram->ends)[chunk] = own;
}

// A warp writes a consecutive piece of the output. It first finds the ranks at its two ends, which are mostly
// the same or close.
__global__ void __launch_bounds__(WRITE_THREADS) write_keys(Job job) {
  constexpr int PER_CHUNK = ChunkedRun<u16>::PER_CHUNK, PIECE = CHUNKS_A_LANE * WARP;
  let_next_kernel_start();
  wait_for_previous_kernel();
  const u32 *ends = job.histogram->ends;
  const auto rank_at = [&](u32 place, u32 least, u32 most) {
    return first_where(least, most, [&](u32 rank) { return ends[rank] > place; });
  };
  const ChunkedRun<u16> run(job.keys_out, int(job.n));
  if (const int item = run.edge_item(0); item >= 0 && blockIdx.x == 0)
    job.keys_out[item] = job.order.key_of(rank_at(item, 0, RANKS - 1));
  const int first = (int(blockIdx.x) * (WRITE_THREADS / WARP) + warp_index()) * PIECE,
            end = minimum(first + PIECE, run.chunks);
  if (first >= end)
    return;
  const auto rank_by_warp = [&](u32 place) {
    return u32(warp_first_where(0, RANKS - 1, [&](i64 rank) { return ends[rank] > place; }));
  };
  u32 rank = rank_by_warp(run.head + first * PER_CHUNK);
  const u32 last_place = run.head + end * PER_CHUNK - 1,
            most = ends[rank] > last_place ? rank : rank_by_warp(last_place);

  NO_UNROLL
  for (int c = first + lane_index(); c < end; c += WARP) {
    const u32 place = run.head + c * PER_CHUNK;
    rank = rank_at(place, rank, most);
    const u32 twice = job.order.key_of(rank) * 0x10001U;
    Chunk chunk = {{twice, twice, twice, twice}};
    if (ends[rank] < place + PER_CHUNK) {
      UNROLL
      for (int i = 1; i < PER_CHUNK; ++i) {
        rank = ends[rank] > place + i ? rank : rank_at(place + i, rank + 1, most);
        const u32 key = job.order.key_of(rank);
        chunk.words[i / 2] = i % 2 == 0 ? key : u16(chunk.words[i / 2]) | key << 16;
      }
    }
    reinterpret_cast<Chunk *>(job.keys_out + run.head)[c] = chunk;
  }
}

constexpr size_t COUNTER_BYTES = (HALF + 1) * sizeof(u32);

bool supports(const Problem *p) {
  return p->rows <= 1 && p->n <= INT32_MAX && p->config == 0 && sortlab_key_bytes(p->key) == 2 &&
         p->value == SORTLAB_VALUE_NONE && !p->has_bit_range && p->n >= LEAST_SLICE / 8 &&
         COUNTER_BYTES <= shared_memory_limit();
}

size_t scratch_bytes(const Problem *) { return sizeof(Histogram); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  constexpr i64 WRITTEN_BY_BLOCK = i64(WRITE_THREADS) * CHUNKS_A_LANE * ChunkedRun<u16>::PER_CHUNK;
  const Job job = {static_cast<const u16 *>(b.keys_in), static_cast<u16 *>(b.keys_out),
                   static_cast<Histogram *>(b.scratch), u32(p.n), Order<u16, Kind::EITHER>::of(p)};
  const i64 slices = minimum(ceil_div(p.n, LEAST_SLICE), maximum(multiprocessors() / 2, 1));
  fill_bytes(b.scratch, 0, offsetof(Histogram, ends), stream);
  launch(count_keys, {2 * slices, THREADS, COUNTER_BYTES}, stream, job);
  launch(scan_counts, {RANKS / (4 * THREADS), THREADS, 0, true}, stream, job);
  launch(write_keys, {ceil_div(p.n, WRITTEN_BY_BLOCK), WRITE_THREADS, 0, true}, stream, job);
  if (sortlab_key_is_float(p.key))
    restore_floats<u16>(p, b, &job.histogram->lost_bits, job.histogram->censuses, stream);
  return took("histogram");
}

} // namespace

SORTLAB_VARIANT(sort, counting_sort_16) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "counting_sort_16",
    .summary = "counts two-byte keys, and writes the output from the counts",
    .serves = "one row of 4096 to fewer than 2^31 two-byte keys without values",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .edges = EDGES,
});

} // namespace sortlab
