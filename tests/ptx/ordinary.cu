// Correct sorts in ordinary CUDA. Each depends on features that the emulator lacks.
#include "plain_vtable.cuh"

#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <thrust/functional.h>

namespace cg = cooperative_groups;

namespace {

__global__ void in_three_dimensions(Call c) {
  __shared__ uint4 vectors[LONGEST / 4];
  const int thread = threadIdx.x + 4 * (threadIdx.y + 2 * threadIdx.z);
  const int block = blockIdx.x + 2 * (blockIdx.y + 2 * blockIdx.z);
  for (int v = thread; 4 * v < c.n; v += 32) {
    const auto key = [&](int k) { return 4 * v + k < c.n ? c.in[4 * v + k] : 0; };
    vectors[v] = make_uint4(key(0), key(1), key(2), key(3));
  }
  __syncthreads();
  const int i = 32 * block + thread;
  if (i < c.n)
    c.out[place_of(&vectors[0].x, c.n, i)] = c.in[i];
}
void three_dimensions(Call c) { in_three_dimensions<<<dim3(2, 2, 2), dim3(4, 2, 4), 0, c.stream>>>(c); }

// Whole numbers up to 256 are exact in both 16-bit formats.
__global__ void count_in_halves(Call c) {
  const int i = threadIdx.x;
  __half2 counts = __float2half2_rn(0);
  for (int other = 0; other < c.n; ++other)
    counts += __floats2half2_rn(thrust::less<unsigned>()(c.in[other], c.in[i]),
                                c.in[other] == c.in[i] && other < i);
  const __nv_bfloat16 place =
      __float2bfloat16(__half2float(counts.x)) + __int2bfloat16_rn(__half2int_rn(counts.y));
  c.out[__bfloat162int_rz(place)] = c.in[i];
}
void halves(Call c) { count_in_halves<<<1, c.n, 0, c.stream>>>(c); }

// Each tile of 8 threads ranks one key. Another block stores it, after a barrier of the whole grid.
__global__ void rank_in_tiles(Call c) {
  const cg::grid_group grid = cg::this_grid();
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  for (int i = grid.thread_rank() / 8; i < c.n; i += grid.size() / 8) {
    int before = 0;
    for (int other = tile.thread_rank(); other < c.n; other += 8)
      before += c.in[other] < c.in[i] || (c.in[other] == c.in[i] && other < i);
    before = cg::reduce(tile, before, cg::plus<int>());
    if (tile.thread_rank() == 0)
      c.scratch[i] = before;
  }
  grid.sync();
  const int i = grid.size() - 1 - grid.thread_rank();
  if (i < c.n)
    c.out[c.scratch[i]] = c.in[i];
}
void groups(Call c) {
  void *arguments[] = {&c};
  cudaLaunchCooperativeKernel(reinterpret_cast<void *>(rank_in_tiles), 4, 64, arguments, 0, c.stream);
}

__global__ void stage_asynchronously(Call c) {
  extern __shared__ unsigned keys[];
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  if (threadIdx.x == 0)
    init(&arrived, blockDim.x);
  __syncthreads();
  __pipeline_memcpy_async(&keys[threadIdx.x], &c.in[threadIdx.x], sizeof(unsigned));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  arrived.arrive_and_wait();
  unsigned place;
  asm("{ .reg .u32 t; add.u32 t, %1, 5; sub.u32 %0, t, 5; }"
      : "=r"(place)
      : "r"(place_of(keys, c.n, threadIdx.x)));
  c.out[place] = keys[threadIdx.x];
}
void async_copies(Call c) { stage_asynchronously<<<1, c.n, c.n * sizeof(unsigned), c.stream>>>(c); }

__constant__ int length;
__device__ unsigned staged[LONGEST], finished_blocks;
__device__ int steps[] = {7, 1, 9};

// The block that finishes last stores what all have ranked.
__global__ void rank_then_gather(Call c) {
  __shared__ bool is_last;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length)
    staged[place_of(c.in, length, i)] = c.in[i];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0)
    is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  __threadfence();
  for (int k = threadIdx.x; is_last && k < length; k += blockDim.x * steps[1])
    c.out[k] = staged[k];
}
void device_variables(Call c) {
  cudaMemcpyToSymbolAsync(length, &c.n, sizeof c.n, 0, cudaMemcpyHostToDevice, c.stream);
  rank_then_gather<<<LONGEST / 32, 32, 0, c.stream>>>(c);
}

struct Range {
  int begin, end;
};
using Precedes = bool (*)(const unsigned *, int, int);

__device__ __noinline__ bool strictly(const unsigned *keys, int a, int b) { return keys[a] < keys[b]; }
__device__ __noinline__ bool or_equal(const unsigned *keys, int a, int b) { return keys[a] <= keys[b]; }
__device__ Precedes orders[] = {strictly, or_equal};

__device__ __noinline__ int count_before(const unsigned *keys, Range r, int i, int *calls) {
  ++*calls;
  if (r.end - r.begin == 1)
    return orders[r.begin < i](keys, r.begin, i);
  int inner_calls = 0;
  const int middle = (r.begin + r.end) / 2;
  const int count = count_before(keys, {r.begin, middle}, i, &inner_calls) +
                    count_before(keys, {middle, r.end}, i, &inner_calls);
  *calls += inner_calls;
  return count;
}
__global__ void rank_recursively(Call c) {
  int calls = 0;
  c.out[count_before(c.in, {0, c.n}, threadIdx.x, &calls)] = c.in[threadIdx.x];
  assert(calls == 2 * c.n - 1);
  if (c.n == 3 && threadIdx.x == 0)
    printf("%d calls for %s keys, %.1f each\n", calls, "three", calls / 3.0);
}
void recursion(Call c) { rank_recursively<<<1, c.n, 0, c.stream>>>(c); }

// Lanes of one warp compete for the lock too, which needs independent thread scheduling.
__global__ void insert_under_lock(Call c) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> lock(c.scratch[0]);
  if (i >= c.n)
    return;
  while (lock.exchange(1, cuda::memory_order_acquire)) {
  }
  int at = c.scratch[1]++;
  for (; at > 0 && c.out[at - 1] > c.in[i]; --at)
    c.out[at] = c.out[at - 1];
  c.out[at] = c.in[i];
  lock.store(0, cuda::memory_order_release);
}
void spin_lock(Call c) {
  cudaMemsetAsync(c.scratch, 0, 2 * sizeof(unsigned), c.stream);
  insert_under_lock<<<(c.n + 39) / 40, 40, 0, c.stream>>>(c);
}

__global__ void sort_tile(Call c) {
  using Sort = cub::BlockRadixSort<unsigned, 64, LONGEST / 64>;
  __shared__ Sort::TempStorage storage;
  unsigned keys[LONGEST / 64];
  cub::LoadDirectBlocked(threadIdx.x, c.in, keys, c.n, ~0U);
  Sort(storage).Sort(keys);
  cub::StoreDirectBlocked(threadIdx.x, c.out, keys, c.n);
}
void cub_block(Call c) { sort_tile<<<1, 64, 0, c.stream>>>(c); }

// A scan over the whole matrix of comparisons gives each key's place as a difference.
__global__ void compare_all(Call c, int *matrix) {
  const int i = blockIdx.x, other = threadIdx.x;
  matrix[i * c.n + other] = c.in[other] < c.in[i] || (c.in[other] == c.in[i] && other < i);
}
__global__ void store_by_sums(Call c, const int *sums) {
  const int i = threadIdx.x;
  c.out[sums[(i + 1) * c.n - 1] - (i > 0 ? sums[i * c.n - 1] : 0)] = c.in[i];
}
void cub_device(Call c) {
  int *matrix;
  size_t bytes = SCRATCH_BYTES;
  cudaMallocAsync(&matrix, c.n * c.n * sizeof(int), c.stream);
  compare_all<<<c.n, c.n, 0, c.stream>>>(c, matrix);
  cub::DeviceScan::InclusiveSum(c.scratch, bytes, matrix, c.n * c.n, c.stream);
  store_by_sums<<<1, c.n, 0, c.stream>>>(c, matrix);
  cudaFreeAsync(matrix, c.stream);
}

} // namespace

PLAIN_VARIANT(three_dimensions);
PLAIN_VARIANT(halves);
PLAIN_VARIANT(groups);
PLAIN_VARIANT(async_copies);
PLAIN_VARIANT(device_variables);
PLAIN_VARIANT(recursion);
PLAIN_VARIANT(spin_lock);
PLAIN_VARIANT(cub_block);
PLAIN_VARIANT(cub_device);
