// Right sorts that use clusters, bulk copies, cuda::barrier and several streams. They run on a GPU too, which
// shows that the ptx backend reads these features as the hardware does.
#include "plain_vtable.cuh"

#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/ptx>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

namespace {

constexpr int BLOCKS = 4, SHARE = LONGEST / BLOCKS;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ unsigned padded_key(const Call &c, int i) { return i < c.n ? c.in[i] : ~0U; }

__device__ void store_in_order(const Call &c, const unsigned *keys) {
  if (threadIdx.x < c.n)
    c.out[place_of(keys, c.n, threadIdx.x)] = keys[threadIdx.x];
}

// Each block holds a share of the keys. They add to each other's counts, and then read the keys of all.
__global__ void __cluster_dims__(2, 2, 1) rank_across_cluster(Call c) {
  __shared__ unsigned keys[SHARE], places[SHARE];
  const cg::cluster_group cluster = cg::this_cluster();
  const int first = int(cluster.block_rank()) * SHARE;
  keys[threadIdx.x] = padded_key(c, first + threadIdx.x);
  places[threadIdx.x] = 0;
  cluster.sync();
  for (int rank = 0; rank < cluster.num_blocks(); ++rank) {
    const unsigned theirs = *cluster.map_shared_rank(keys + threadIdx.x, rank);
    int before = 0;
    for (int k = 0; k < SHARE; ++k)
      before += keys[k] < theirs || (keys[k] == theirs && first + k < rank * SHARE + threadIdx.x);
    unsigned *count = cluster.map_shared_rank(places + threadIdx.x, rank);
    atomicAdd(count, before + (cluster.query_shared_rank(count) != rank));
  }
  cluster.barrier_arrive();
  cluster.barrier_wait();
  const bool is_placed_rightly = cluster.block_index().x == blockIdx.x % 2 &&
                                 cluster.block_index().y == blockIdx.y &&
                                 cg::this_grid().cluster_rank() == blockIdx.x / 2;
  if (first + threadIdx.x < c.n && blockIdx.x >= 2 && is_placed_rightly)
    c.out[places[threadIdx.x]] = keys[threadIdx.x];
}
void distributed_shared_memory(Call c) { rank_across_cluster<<<dim3(4, 2), SHARE, 0, c.stream>>>(c); }

void launch_cluster(void (*kernel)(Call), Call c) {
  cudaLaunchAttribute size = {cudaLaunchAttributeClusterDimension};
  size.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config = {2, LONGEST, 0, c.stream, &size, 1};
  cudaLaunchKernelEx(&config, kernel, c);
}

__global__ void pass_through_scratch(Call c) {
  if (blockIdx.x == 0)
    c.scratch[threadIdx.x] = padded_key(c, threadIdx.x);
  cg::this_cluster().sync();
  if (blockIdx.x == 1)
    store_in_order(c, c.scratch);
}
void cluster_orders_global_memory(Call c) { launch_cluster(pass_through_scratch, c); }

// Block 0 sends the keys to block 1, whose mbarrier counts their bytes.
template <bool IN_BULK>
__global__ void send_to_neighbour(Call c) {
  alignas(16) __shared__ unsigned own[LONGEST], received[LONGEST];
  __shared__ uint64_t arrival;
  const cg::cluster_group cluster = cg::this_cluster();
  own[threadIdx.x] = padded_key(c, threadIdx.x);
  if (threadIdx.x == 0)
    ptx::mbarrier_init(&arrival, 1);
  ptx::fence_proxy_async();
  cluster.sync();
  unsigned *target = cluster.map_shared_rank(received, 1);
  uint64_t *signal = cluster.map_shared_rank(&arrival, 1);
  if (blockIdx.x == 1) {
    if (threadIdx.x == 0)
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared, &arrival,
                                     sizeof own);
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &arrival, 0)) {
    }
    store_in_order(c, received);
  } else if (!IN_BULK) {
    ptx::st_async(target + threadIdx.x, own[threadIdx.x], signal);
  } else if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, target, own, sizeof own, signal);
  }
  cluster.sync();
}
void bulk_copy_between_blocks(Call c) { launch_cluster(send_to_neighbour<true>, c); }
void asynchronous_stores(Call c) { launch_cluster(send_to_neighbour<false>, c); }

__global__ void sort_into_scratch(Call c) {
  alignas(16) __shared__ unsigned keys[LONGEST], sorted[LONGEST];
  keys[threadIdx.x] = padded_key(c, threadIdx.x);
  __syncthreads();
  sorted[place_of(keys, LONGEST, threadIdx.x)] = keys[threadIdx.x];
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, c.scratch, sorted, sizeof sorted);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}
void bulk_store(Call c) {
  sort_into_scratch<<<1, LONGEST, 0, c.stream>>>(c);
  cudaMemcpyAsync(c.out, c.scratch, c.n * sizeof(unsigned), cudaMemcpyDeviceToDevice, c.stream);
}

// A size that is known to be a multiple of 16 becomes a bulk copy, and any other becomes cp.async.
template <bool IN_BULK>
__global__ void stage_behind_barrier(Call c) {
  alignas(16) __shared__ unsigned keys[LONGEST];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Barrier barrier;
  if (threadIdx.x == 0)
    init(&barrier, blockDim.x);
  ptx::fence_proxy_async();
  __syncthreads();
  if (IN_BULK)
    cuda::memcpy_async(cg::this_thread_block(), keys, c.scratch, cuda::aligned_size_t<16>(sizeof keys),
                       barrier);
  else
    cuda::memcpy_async(cg::this_thread_block(), keys, c.in, c.n * sizeof(unsigned), barrier);
  if (threadIdx.x >= c.n) {
    barrier.arrive_and_drop();
    return;
  }
  barrier.arrive_and_wait();
  const unsigned key = keys[threadIdx.x], place = place_of(keys, c.n, threadIdx.x);
  barrier.arrive_and_wait();
  keys[place] = key;
  barrier.wait(barrier.arrive());
  c.out[threadIdx.x] = keys[threadIdx.x];
}
void barrier_after_small_copies(Call c) { stage_behind_barrier<false><<<1, LONGEST, 0, c.stream>>>(c); }
void barrier_after_bulk_copy(Call c) {
  cudaMemcpyAsync(c.scratch, c.in, c.n * sizeof(unsigned), cudaMemcpyDeviceToDevice, c.stream);
  stage_behind_barrier<true><<<1, LONGEST, 0, c.stream>>>(c);
}

// The places past the end get zeros, which the last line relies on.
__global__ void stage_with_predicate(Call c) {
  __shared__ unsigned keys[LONGEST];
  asm volatile("{ .reg .pred past; setp.ge.s32 past, %2, %3; cp.async.ca.shared.global [%0], [%1], 4, past; }"
               "cp.async.wait_all;" ::"r"(unsigned(__cvta_generic_to_shared(keys + threadIdx.x))),
               "l"(c.in + min(int(threadIdx.x), c.n - 1)), "r"(threadIdx.x), "r"(c.n)
               : "memory");
  __syncthreads();
  if (c.n == LONGEST || keys[c.n] == 0)
    store_in_order(c, keys);
}
void ignored_source(Call c) { stage_with_predicate<<<1, LONGEST, 0, c.stream>>>(c); }

__global__ void rank_keys(Call c) { store_in_order(c, c.in); }

void default_stream_between_waits(Call c) {
  cudaStreamSynchronize(c.stream);
  rank_keys<<<1, LONGEST>>>(c);
  cudaDeviceSynchronize();
}

// A blocking stream takes turns with the default one, so only the ends need events.
void fork_and_join(Call c) {
  cudaStream_t side;
  cudaEvent_t event;
  cudaStreamCreate(&side);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, c.stream);
  cudaStreamWaitEvent(nullptr, event);
  cudaMemcpy(c.scratch, c.in, c.n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
  c.in = c.scratch;
  rank_keys<<<1, LONGEST, 0, side>>>(c);
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(c.stream, event);
  cudaEventDestroy(event);
  cudaStreamDestroy(side);
}

void pinned_memory(Call c) {
  Call to_host = c;
  cudaHostAlloc(&to_host.out, c.n * sizeof(unsigned), cudaHostAllocMapped);
  rank_keys<<<1, LONGEST, 0, c.stream>>>(to_host);
  cudaMemcpyAsync(c.out, to_host.out, c.n * sizeof(unsigned), cudaMemcpyDefault, c.stream);
  cudaStreamSynchronize(c.stream);
  cudaFreeHost(to_host.out);
}

} // namespace

PLAIN_VARIANT(distributed_shared_memory);
PLAIN_VARIANT(cluster_orders_global_memory);
PLAIN_VARIANT(bulk_copy_between_blocks);
PLAIN_VARIANT(asynchronous_stores);
PLAIN_VARIANT(bulk_store);
PLAIN_VARIANT(barrier_after_small_copies);
PLAIN_VARIANT(barrier_after_bulk_copy);
PLAIN_VARIANT(ignored_source);
PLAIN_VARIANT(default_stream_between_waits);
PLAIN_VARIANT(fork_and_join);
PLAIN_VARIANT(pinned_memory);
