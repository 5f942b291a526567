// The kernels and launches of counting_sort_16. counting_sort_16.cu gives the idea and the cost.
#pragma once

#include "core/row_job.cuh"
#include "device/restore_floats.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/striped.cuh"

namespace sortlab::counted_16 {
namespace {

constexpr int THREADS = 1024, RANKS = 1 << 16, HALF = RANKS / 2;
constexpr int WRITE_THREADS = 256, PIECE = 8192;
constexpr int64_t LEAST_SLICE = 1 << 15;
constexpr int64_t EDGES[] = {LEAST_SLICE, 0};

// What comes before `runs` starts as zeros. A run is all the copies of one rank that occurs.
struct Histogram {
  alignas(Chunk) u32 counts[RANKS];
  u32 lost_bits, runs;
  u32 run_ends[RANKS];
  u16 run_keys[RANKS];
  u32 censuses[RESTORING_BYTES / sizeof(u32)];
};

struct Job : RowJob<Order<u16, Kind::EITHER>> {
  Histogram *histogram;
};

template <class>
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
  const u32 parity = blockIdx.x % 2;
  const Slice own(u32(job.n), blockIdx.x / 2, gridDim.x / 2);
  for_each_key<THREADS>(job.in() + own.first, own.count,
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
template <class>
__global__ void __launch_bounds__(THREADS) list_runs(Job job) {
  constexpr int EACH = ChunkedRun<u32>::PER_CHUNK;
  SHARED(u32[4][THREADS / WARP], warp_totals);
  Histogram &histogram = *job.histogram;
  follow_previous_kernel();
  const u32 chunk = blockIdx.x * THREADS + threadIdx.x;
  const Chunk counts = reinterpret_cast<const Chunk *>(histogram.counts)[chunk];
  struct {
    u32 keys, runs;
    DEVICE void add(u32 count) {
      keys += count;
      runs += count > 0;
    }
  } earlier = {}, own = {};
  for_each_key<THREADS>(histogram.counts, int(blockIdx.x) * THREADS * EACH,
                        [&](u32 count) { earlier.add(count); });
  UNROLL
  for (const u32 count : counts.words)
    own.add(count);
  u32 end = block_sums(earlier.keys, warp_totals[0]).total + block_sums(own.keys, warp_totals[1]).before;
  u32 run = block_sums(earlier.runs, warp_totals[2]).total + block_sums(own.runs, warp_totals[3]).before;
  UNROLL
  for (int i = 0; i < EACH; ++i)
    if (counts.words[i] > 0) {
      histogram.run_ends[run] = end += counts.words[i];
      histogram.run_keys[run++] = job.order.key_of(chunk * EACH + i);
    }
  if (chunk == RANKS / EACH - 1)
    histogram.runs = run;
}

// A block writes one piece of the output, from a copy of the runs that reach into it.
template <class>
__global__ void __launch_bounds__(WRITE_THREADS) write_keys(Job job) {
  SHARED(u16[PIECE + WRITE_THREADS], ends); // within the piece
  SHARED(u16[PIECE + WRITE_THREADS], keys);
  const Histogram &histogram = *job.histogram;
  follow_previous_kernel();
  const u32 first = blockIdx.x * PIECE, count = minimum(job.n - first, PIECE), all_runs = histogram.runs;
  const u32 first_run =
      u32(warp_first_where(0, all_runs, [&](i64 run) { return histogram.run_ends[run] > first; }));
  int runs = 0;
  for (int inside = WRITE_THREADS; inside == WRITE_THREADS; runs += inside) {
    const u32 run = minimum(first_run + runs + threadIdx.x, all_runs - 1),
              end = histogram.run_ends[run] - first;
    ends[runs + thread_index()] = u16(minimum(end, count));
    keys[runs + thread_index()] = histogram.run_keys[run];
    inside = __syncthreads_count(end < count);
  }

  const auto run_at = [&](int place) {
    return first_where(0, runs, [&](int run) { return ends[run] > place; });
  };
  u16 *out = job.out() + first;
  const ChunkedRun<u16> piece(out, int(count));
  if (const int item = piece.edge_item(0); item >= 0)
    out[item] = keys[run_at(item)];
  NO_UNROLL
  for (int c = thread_index(); c < piece.chunks; c += WRITE_THREADS) {
    const int place = piece.head + c * piece.PER_CHUNK;
    int run = run_at(place);
    const u32 twice = keys[run] * 0x10001U;
    Chunk chunk = {{twice, twice, twice, twice}};
    if (ends[run] < place + piece.PER_CHUNK) {
      UNROLL
      for (int i = 1; i < piece.PER_CHUNK; ++i) {
        run += ends[run] <= place + i;
        chunk.words[i / 2] = i % 2 == 0 ? keys[run] : u16(chunk.words[i / 2]) | u32(keys[run]) << 16;
      }
    }
    reinterpret_cast<Chunk *>(out + piece.head)[c] = chunk;
  }
}

constexpr size_t COUNTER_BYTES = (HALF + 1) * sizeof(u32);

inline bool supports(const Problem *p) {
  return p->rows <= 1 && p->n <= INT32_MAX && p->config == 0 && sortlab_key_bytes(p->key) == 2 &&
         p->value == SORTLAB_VALUE_NONE && !p->has_bit_range && p->n >= LEAST_SLICE / 8 &&
         COUNTER_BYTES <= shared_memory_limit();
}

inline size_t scratch_bytes(const Problem *) { return sizeof(Histogram); }

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  const Job job = {{p, b, decltype(job.order)::of(p)}, static_cast<Histogram *>(b.scratch)};
  const i64 slices = minimum(ceil_div(p.n, LEAST_SLICE), maximum(multiprocessors() / 2, 1));
  fill_bytes(b.scratch, 0, offsetof(Histogram, runs), stream);
  launch(count_keys<AnyProblem>, {2 * slices, THREADS, COUNTER_BYTES}, stream, job);
  launch(list_runs<AnyProblem>, {RANKS / (4 * THREADS), THREADS, 0, true}, stream, job);
  launch(write_keys<AnyProblem>, {ceil_div(p.n, PIECE), WRITE_THREADS, 0, true}, stream, job);
  if (sortlab_key_is_float(p.key))
    restore_floats<u16>(p, b, &job.histogram->lost_bits, job.histogram->censuses, stream);
  return took("histogram");
}

} // namespace
} // namespace sortlab::counted_16
