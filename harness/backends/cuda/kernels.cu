#include "backends/cuda/kernels.h"

#include <cub/version.cuh>

#include <algorithm>

namespace {

constexpr int THREADS = 256;

// As many as fit a kernel's arguments.
struct Spans {
  static constexpr int MOST = 100;
  span list[MOST];
  int first;
};

// Calls launch(grid, spans) for each batch. Row y of the grid serves span y.
template <class Launch>
void for_each_batch(const span *spans, int count, Launch launch) {
  for (Spans batch = {}; batch.first < count; batch.first += Spans::MOST) {
    const int own = std::min(count - batch.first, Spans::MOST);
    size_t longest = 0;
    for (int i = 0; i < own; ++i) {
      batch.list[i] = spans[batch.first + i];
      longest = std::max(longest, batch.list[i].bytes);
    }
    launch(dim3(unsigned(std::min<size_t>(longest / (THREADS * 64) + 1, 1024)), own), batch);
  }
}

// Calls visit(place, wanted, offset) over this block's span: 16 bytes at a time if aligned, else by bytes.
template <class Visit>
__device__ void for_each_piece(const Spans &spans, Visit visit) {
  const span s = spans.list[blockIdx.y];
  char *at = s.at;
  const size_t first = size_t(blockIdx.x) * THREADS + threadIdx.x, step = size_t(gridDim.x) * THREADS;
  const size_t chunks = (uintptr_t(at) | uintptr_t(s.source)) % 16 == 0 ? s.bytes / 16 : 0;
  const unsigned fill = s.fill * 0x01010101U;
  for (size_t i = first; i < chunks; i += step)
    visit(reinterpret_cast<uint4 *>(at)[i],
          s.source ? reinterpret_cast<const uint4 *>(s.source)[i] : make_uint4(fill, fill, fill, fill),
          i * 16);
  for (size_t i = chunks * 16 + first; i < s.bytes; i += step)
    visit(at[i], s.source ? s.source[i] : char(s.fill), i);
}

__global__ void write_spans(const __grid_constant__ Spans spans) {
  for_each_piece(spans, [](auto &place, auto wanted, size_t) { place = wanted; });
}

// The offset of the first byte that differs, or -1.
__device__ int first_difference(char a, char b) { return a == b ? -1 : 0; }
__device__ int first_difference(uint4 a, uint4 b) {
  const unsigned words[] = {a.x ^ b.x, a.y ^ b.y, a.z ^ b.z, a.w ^ b.w};
  for (int i = 0; i < 4; ++i)
    if (words[i])
      return 4 * i + (__ffs(int(words[i])) - 1) / 8;
  return -1;
}

__global__ void check_spans(const __grid_constant__ Spans spans, unsigned long long *first) {
  unsigned long long earliest = ~0ULL;
  for_each_piece(spans, [&](auto actual, auto wanted, size_t offset) {
    const int byte = first_difference(actual, wanted);
    if (byte >= 0)
      earliest = min(earliest, static_cast<unsigned long long>(offset + byte));
  });
  const unsigned long long where = spans.first + blockIdx.y;
  if (earliest != ~0ULL)
    atomicMin(first, where << MISMATCH_OFFSET_BITS | earliest);
}

__global__ void copy_chunks(uint4 *to, const uint4 *from, size_t chunks) {
  const size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
  if (i < chunks)
    to[i] = from[i];
}

__global__ void hold(const volatile int *released, long long most_cycles) {
  for (const long long start = clock64(); !(released && *released) && clock64() - start < most_cycles;) {
  }
}

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// The timer moves in steps of up to a microsecond, so each lap ends just as it steps. The first laps only
// bring the code into the cache.
__global__ void measure_clock(volatile float *mhz) {
  constexpr long long MOST_CYCLES = 1'000'000;
  constexpr unsigned LAP_NS = 2000;
  unsigned long long time = nanoseconds(), lap_ns = 0;
  long long cycle = clock64(), lap_cycles = 0;
#pragma unroll 1
  for (unsigned lap = 0; lap < 3; ++lap) {
    do {
      lap_ns = nanoseconds() - time;
      lap_cycles = clock64() - cycle;
    } while (lap_ns <= lap * lap * LAP_NS && lap_cycles < MOST_CYCLES);
    time += lap_ns;
    cycle += lap_cycles;
  }
  *mhz = lap_ns > 0 ? 1e3F * float(lap_cycles) / float(lap_ns) : 0;
}

} // namespace

void enqueue_write_spans(const span *spans, int count, void *stream) {
  for_each_batch(spans, count, [&](dim3 grid, const Spans &batch) {
    write_spans<<<grid, THREADS, 0, cudaStream_t(stream)>>>(batch);
  });
}

void enqueue_check_spans(const span *spans, int count, unsigned long long *first, void *stream) {
  for_each_batch(spans, count, [&](dim3 grid, const Spans &batch) {
    check_spans<<<grid, THREADS, 0, cudaStream_t(stream)>>>(batch, first);
  });
}

void enqueue_copy(void *to, const void *from, size_t bytes, void *stream) {
  const size_t chunks = (bytes + 15) / 16, blocks = std::max<size_t>(1, (chunks + THREADS - 1) / THREADS);
  copy_chunks<<<unsigned(blocks), THREADS, 0, cudaStream_t(stream)>>>(
      static_cast<uint4 *>(to), static_cast<const uint4 *>(from), chunks);
}

void enqueue_hold(const volatile int *released, void *stream) {
  hold<<<1, 1, 0, cudaStream_t(stream)>>>(released, 200'000'000);
}

void enqueue_delay(void *stream) { hold<<<1, 1, 0, cudaStream_t(stream)>>>(nullptr, 1'000'000); }

void enqueue_measure_clock(volatile float *mhz, void *stream) {
  measure_clock<<<1, 1, 0, cudaStream_t(stream)>>>(mhz);
}

bool kernels_fit_device() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, hold) == cudaSuccess;
}

int cub_version() { return CUB_VERSION; }
