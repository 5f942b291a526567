// Sorts with one fault each, most of which give the right output on a GPU. A comment that names a variant
// marks the line that its report must give. Never run these on a GPU: some of them hang.
#include "plain_vtable.cuh"

#include <cooperative_groups.h>
#include <cuda_pipeline.h>

namespace {

__global__ void rank_keys(Call c) {
  if (threadIdx.x < c.n)
    c.out[place_of(c.in, c.n, threadIdx.x)] = c.in[threadIdx.x];
}

// Sorts rightly, and then runs a kernel that has the fault.
#define AFTER_SORTING(name, blocks, threads)                                                                 \
  __global__ void name##_kernel(Call c);                                                                     \
  void name(Call c) {                                                                                        \
    rank_keys<<<1, LONGEST, 0, c.stream>>>(c);                                                               \
    cudaMemsetAsync(c.scratch, 0, SCRATCH_BYTES, c.stream);                                                  \
    name##_kernel<<<blocks, threads, 0, c.stream>>>(c);                                                      \
  }                                                                                                          \
  __global__ void name##_kernel(Call c)

AFTER_SORTING(reads_past_input, 1, 1) {
  c.scratch[0] = c.in[c.n]; // reads_past_input
}

AFTER_SORTING(writes_before_scratch, 1, 1) {
  c.scratch[-1] = 0; // writes_before_scratch
}

AFTER_SORTING(overruns_shared_array, 1, 33) {
  __shared__ unsigned first[32], second[64];
  second[threadIdx.x] = c.n;
  first[threadIdx.x] = c.n; // overruns_shared_array
  __syncthreads();
  c.scratch[threadIdx.x] = first[c.n % 32] + second[c.n % 32];
}

AFTER_SORTING(misaligned_vector, 1, 1) {
  *reinterpret_cast<uint4 *>(c.scratch + 1) = make_uint4(c.n, 1, 2, 3); // misaligned_vector
}

AFTER_SORTING(counters_not_zeroed, 1, 32) {
  __shared__ unsigned counts[4];
  atomicAdd(&counts[threadIdx.x % 4], c.n);
  __syncthreads();
  c.scratch[threadIdx.x] = counts[threadIdx.x % 4]; // counters_not_zeroed
}

AFTER_SORTING(junk_decides_a_store, 1, 32) {
  __shared__ unsigned flags[64];
  flags[threadIdx.x] = c.n;
  __syncthreads();
  if (flags[threadIdx.x + c.n % 32] & 1) // junk_decides_a_store
    c.scratch[threadIdx.x] = c.n;
}

AFTER_SORTING(copy_not_awaited, 1, 1) {
  __shared__ unsigned key;
  key = 0;
  __pipeline_memcpy_async(&key, c.in, sizeof key);
  __pipeline_commit();
  c.scratch[0] = *static_cast<volatile unsigned *>(&key); // copy_not_awaited
}

AFTER_SORTING(missing_barrier, 1, 64) {
  __shared__ unsigned words[64];
  words[threadIdx.x] = 0;
  __syncthreads();
  words[threadIdx.x] = c.n; // missing_barrier
  c.scratch[threadIdx.x] = words[63 - threadIdx.x];
}

AFTER_SORTING(missing_warp_barrier, 1, 32) {
  __shared__ unsigned words[32];
  words[threadIdx.x] = c.n; // missing_warp_barrier
  c.scratch[threadIdx.x] = words[threadIdx.x ^ 1];
}

AFTER_SORTING(blocks_share_a_counter, 2, 1) {
  c.scratch[0] += c.n; // blocks_share_a_counter
}

template <bool WRITER_FENCES, bool READER_FENCES>
__device__ void pass_message(Call c) {
  volatile unsigned *flag = c.scratch;
  if (blockIdx.x == 0) {
    c.scratch[1] = c.n;
    if (WRITER_FENCES)
      __threadfence();
    else
      __threadfence_block();
    *flag = 1;
    return;
  }
  while (*flag == 0) {
  }
  if (READER_FENCES)
    __threadfence();
  c.scratch[2] = c.scratch[1]; // writer_does_not_fence reader_does_not_fence
}
AFTER_SORTING(writer_does_not_fence, 2, 1) { pass_message<false, true>(c); }
AFTER_SORTING(reader_does_not_fence, 2, 1) { pass_message<true, false>(c); }
AFTER_SORTING(right_message, 2, 1) { pass_message<true, true>(c); }

// One block ranks each key, and passes its place to another. Both words are volatile, so there is no race.
template <bool FENCES>
__global__ void pass_places(Call c) {
  volatile unsigned *flags = c.scratch, *places = c.scratch + 1;
  for (int i = 0; i < c.n; ++i) {
    if (blockIdx.x == 0) {
      while (*flags != 2 * i) {
      }
      *places = place_of(c.in, c.n, i); // volatile_data_without_fence
      if (FENCES)
        __threadfence();
      *flags = 2 * i + 1;
    } else {
      while (*flags != 2 * i + 1) {
      }
      __threadfence();
      c.out[*places] = c.in[i];
      __threadfence();
      *flags = 2 * i + 2;
    }
  }
}
template <bool FENCES>
void sort_by_passing(Call c) {
  cudaMemsetAsync(c.scratch, 0, SCRATCH_BYTES, c.stream);
  pass_places<FENCES><<<2, 1, 0, c.stream>>>(c);
}
void volatile_data_without_fence(Call c) { sort_by_passing<false>(c); }
void volatile_data_with_fence(Call c) { sort_by_passing<true>(c); }

// The fence covers only what its own thread knows to be written.
AFTER_SORTING(flag_before_barrier, 2, 64) {
  if (blockIdx.x == 0)
    c.scratch[1 + threadIdx.x] = c.n;
  __threadfence();
  if (threadIdx.x == 0 && blockIdx.x == 0)
    atomicExch(c.scratch, 1);
  if (threadIdx.x == 0 && blockIdx.x == 1) {
    while (atomicAdd(c.scratch, 0) == 0) {
    }
    __threadfence();
    c.scratch[99] = c.scratch[64]; // flag_before_barrier
  }
}

void launch_dependent(void (*kernel)(Call), Call c) {
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {1, 1, 0, c.stream, &early, 1};
  cudaLaunchKernelEx(&config, kernel, c);
}

template <bool WAITS>
__global__ void read_output(Call c) {
  if (WAITS)
    cudaGridDependencySynchronize();
  c.scratch[0] = c.out[0]; // launch_does_not_wait
}
template <bool WAITS>
void launch_early(Call c) {
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  launch_dependent(read_output<WAITS>, c);
}
void launch_does_not_wait(Call c) { launch_early<false>(c); }
void right_dependent_launch(Call c) { launch_early<true>(c); }

AFTER_SORTING(barrier_in_branch, 1, 64) {
  if (threadIdx.x < 20) {
    c.scratch[64 + threadIdx.x] = c.n;
    __syncthreads(); // barrier_in_branch
  }
  c.scratch[threadIdx.x] = c.n;
}

AFTER_SORTING(warps_at_two_barriers, 1, 64) {
  if (threadIdx.x < 32) {
    __syncthreads(); // warps_at_two_barriers
    c.scratch[threadIdx.x] = c.n;
  } else {
    atomicAdd(c.scratch + 99, __syncthreads_count(c.n));
  }
}

AFTER_SORTING(right_early_exit, 1, 64) {
  if (threadIdx.x >= 20)
    return;
  __syncthreads();
  c.scratch[threadIdx.x] = __ballot_sync(~0U, c.n);
}

AFTER_SORTING(mask_omits_caller, 1, 32) {
  c.scratch[threadIdx.x] = __shfl_sync(0xFFFF, c.n + threadIdx.x, 0); // mask_omits_caller
}

AFTER_SORTING(mask_names_absent_lanes, 1, 32) {
  unsigned sum = c.n;
  if (threadIdx.x < 16)
    sum += __shfl_xor_sync(~0U, c.in[0] + threadIdx.x, 1); // mask_names_absent_lanes
  c.scratch[threadIdx.x] = sum;
}

AFTER_SORTING(shuffles_from_outside_mask, 1, 32) {
  if (threadIdx.x < 16)
    c.scratch[threadIdx.x] = __shfl_down_sync(0xFFFF, threadIdx.x, 1); // shuffles_from_outside_mask
}

AFTER_SORTING(waits_for_ever, 2, 32) {
  while (atomicAdd(c.scratch, 0) == 0) { // waits_for_ever
  }
}

// Every block waits for all the others, and a GPU holds only so many.
AFTER_SORTING(grid_is_not_resident, 1000, 1024) {
  if (threadIdx.x == 0)
    for (atomicAdd(c.scratch, 1); atomicAdd(c.scratch, 0) < gridDim.x;) { // grid_is_not_resident
    }
}

AFTER_SORTING(uses_tensor_cores, 1, 32) {
  unsigned moved;
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(moved) : "r"(c.n)); // uses_tensor_cores
  c.scratch[threadIdx.x] = moved;
}

void uses_graphs(Call c) {
  cudaGraph_t graph;
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  cudaGraphCreate(&graph, 0);
}

void uses_default_stream(Call c) { rank_keys<<<1, LONGEST>>>(c); }

__global__ void copy_to_scratch(Call c) {
  cudaTriggerProgrammaticLaunchCompletion();
  c.scratch[0] += 1; // fills_on_default_stream middle_never_waits read_only_after_wait
}

void fills_on_default_stream(Call c) {
  cudaStreamSynchronize(c.stream);
  cudaMemset(c.scratch, 0, sizeof *c.scratch);
  copy_to_scratch<<<1, 1, 0, c.stream>>>(c);
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  cudaDeviceSynchronize();
}

void copies_on_default_stream(Call c) {
  unsigned first;
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  cudaMemcpy(&first, c.out, sizeof first, cudaMemcpyDeviceToHost);
}

void never_joins(Call c) {
  cudaStream_t side;
  cudaStreamCreate(&side);
  cudaStreamSynchronize(c.stream);
  rank_keys<<<1, LONGEST, 0, side>>>(c);
  cudaStreamDestroy(side);
}

template <bool WAITS>
__global__ void do_nothing(Call) {
  if (WAITS)
    cudaGridDependencySynchronize();
}
template <bool AS_READ_ONLY>
__global__ void read_scratch(Call c) {
  cudaGridDependencySynchronize();
  c.scratch[1] = AS_READ_ONLY ? __ldg(c.scratch) : c.scratch[0];
}
void chain(Call c, void (*middle)(Call), void (*last)(Call)) {
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  copy_to_scratch<<<1, 1, 0, c.stream>>>(c);
  launch_dependent(middle, c);
  launch_dependent(last, c);
}
void middle_never_waits(Call c) { chain(c, do_nothing<false>, read_scratch<false>); }
void read_only_after_wait(Call c) { chain(c, read_scratch<true>, do_nothing<true>); }
void right_chain(Call c) { chain(c, do_nothing<true>, read_scratch<false>); }

AFTER_SORTING(read_only_but_written, 1, 64) {
  c.scratch[threadIdx.x] = c.n;
  __syncthreads();
  c.scratch[64 + threadIdx.x] = __ldg(c.scratch + 63 - threadIdx.x); // read_only_but_written
}

// The halves first sync among themselves, and then the even and the odd lanes may.
template <bool CROSSES>
__device__ void sync_in_parts(Call c) {
  __shared__ unsigned words[32];
  words[threadIdx.x] = c.n;
  __syncwarp(threadIdx.x < 16 ? 0xFFFF : 0xFFFF0000);
  if (CROSSES)
    __syncwarp(0x55555555U << threadIdx.x % 2);
  c.scratch[threadIdx.x] = words[31 - threadIdx.x]; // syncs_half_warps
}
AFTER_SORTING(syncs_half_warps, 1, 32) { sync_in_parts<false>(c); }
AFTER_SORTING(right_partial_syncs, 1, 32) { sync_in_parts<true>(c); }

AFTER_SORTING(junk_is_compared, 1, 32) {
  __shared__ unsigned words[64];
  words[threadIdx.x] = c.n;
  __syncthreads();
  c.scratch[words[32 + threadIdx.x] == c.in[0] ? 32 : threadIdx.x] = c.n; // junk_is_compared
}

__global__ void fill_piece(unsigned *piece) {
  piece[threadIdx.x] = 1; // overruns_its_piece
}
void overruns_its_piece(Call c) {
  sortlab::ScratchCutter cutter = {c.scratch};
  fill_piece<<<1, 65, 0, c.stream>>>(cutter.take<unsigned>(64));
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
}

// Two such blocks would fit a multiprocessor, were it not for their registers.
AFTER_SORTING(registers_limit_residency, 133, 1024) {
  constexpr int LIVE = 44;
  volatile unsigned *words = c.scratch;
  unsigned held[LIVE];
  for (int k = 0; k < LIVE && c.n > LONGEST; ++k)
    held[k] = words[k];
  for (int k = 0; k < LIVE && c.n > LONGEST; ++k)
    words[k] = held[LIVE - 1 - k];
  if (threadIdx.x == 0)
    for (atomicAdd(c.scratch, 1); *words < gridDim.x;) { // registers_limit_residency
    }
}

// An exchange between two blocks needs a barrier before it, one within it and one after it.
template <int OMITTED>
__global__ void __cluster_dims__(2) exchange(Call c) {
  __shared__ unsigned word;
  const auto cluster = cooperative_groups::this_cluster();
  if (OMITTED > 0)
    cluster.sync();
  unsigned *const partners = cluster.map_shared_rank(&word, blockIdx.x ^ 1);
  *partners = c.n; // cluster_may_not_have_started cluster_does_not_sync cluster_exits_early
  if (OMITTED == 2)
    return;
  word = 0;
  cluster.sync();
}
template <int OMITTED>
void sort_and_exchange(Call c) {
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  exchange<OMITTED><<<2, 1, 0, c.stream>>>(c);
}
void cluster_may_not_have_started(Call c) { sort_and_exchange<0>(c); }
void cluster_does_not_sync(Call c) { sort_and_exchange<1>(c); }
void cluster_exits_early(Call c) { sort_and_exchange<2>(c); }
void cluster_does_not_divide_grid(Call c) { exchange<1><<<3, 1, 0, c.stream>>>(c); }

AFTER_SORTING(bulk_store_not_awaited, 1, 4) {
  alignas(16) __shared__ unsigned words[4];
  words[threadIdx.x] = c.n;
  __syncthreads();
  const unsigned from = __cvta_generic_to_shared(words);
#define STORE "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"
  if (threadIdx.x == 0)
    asm volatile(STORE::"l"(c.scratch), "r"(from) : "memory"); // bulk_store_not_awaited
}

// Its race is harmless, and its output is wrong from 100 keys on.
void races_and_is_wrong_later(Call c) {
  c.n = c.n < 100 ? c.n : c.n - 1;
  missing_barrier(c);
}

void forgets_to_opt_in(Call c) { rank_keys<<<1, LONGEST, 50 << 10, c.stream>>>(c); }

void needs_100_kb(Call c) {
  cudaFuncSetAttribute(rank_keys, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10);
  if (cudaPeekAtLastError() == cudaSuccess)
    rank_keys<<<1, LONGEST, 100 << 10, c.stream>>>(c);
}

__global__ void count_to_n(int n) {
  for (volatile int i = 0; i < n; i = i + 1) {
  }
}

// Right, but on two keys it has more work than the interpreter can do in minutes.
void right_but_slow(Call c) {
  rank_keys<<<1, LONGEST, 0, c.stream>>>(c);
  if (c.n == 2)
    count_to_n<<<1 << 20, 32, 0, c.stream>>>(1000);
}

void grid_is_too_high(Call c) { rank_keys<<<dim3(1, 65536), LONGEST, 0, c.stream>>>(c); }

AFTER_SORTING(too_many_registers, 1, 1024) {
  constexpr int LIVE = 120;
  volatile unsigned *words = c.scratch;
  unsigned held[LIVE];
#pragma unroll
  for (int k = 0; k < LIVE; ++k)
    held[k] = words[k];
#pragma unroll
  for (int k = 0; k < LIVE; ++k)
    words[k] = held[LIVE - 1 - k];
}

// No fault, but costs that can be worked out by hand.
AFTER_SORTING(known_costs, 2, 32) {
  __shared__ unsigned words[32 * 32];
  words[32 * threadIdx.x] = c.scratch[8 * threadIdx.x]; // known_costs
  __syncthreads();
  atomicAdd(&c.scratch[1024 + threadIdx.x], atomicXor(&words[0], threadIdx.x));
}

} // namespace

PLAIN_VARIANT(reads_past_input);
PLAIN_VARIANT(writes_before_scratch);
PLAIN_VARIANT(overruns_shared_array);
PLAIN_VARIANT(misaligned_vector);
PLAIN_VARIANT(counters_not_zeroed);
PLAIN_VARIANT(junk_decides_a_store);
PLAIN_VARIANT(copy_not_awaited);
PLAIN_VARIANT(missing_barrier);
PLAIN_VARIANT(missing_warp_barrier);
PLAIN_VARIANT(blocks_share_a_counter);
PLAIN_VARIANT(volatile_data_without_fence);
PLAIN_VARIANT(volatile_data_with_fence);
PLAIN_VARIANT(writer_does_not_fence);
PLAIN_VARIANT(reader_does_not_fence);
PLAIN_VARIANT(right_message);
PLAIN_VARIANT(flag_before_barrier);
PLAIN_VARIANT(launch_does_not_wait);
PLAIN_VARIANT(right_dependent_launch);
PLAIN_VARIANT(barrier_in_branch);
PLAIN_VARIANT(warps_at_two_barriers);
PLAIN_VARIANT(right_early_exit);
PLAIN_VARIANT(mask_omits_caller);
PLAIN_VARIANT(mask_names_absent_lanes);
PLAIN_VARIANT(shuffles_from_outside_mask);
PLAIN_VARIANT(waits_for_ever);
PLAIN_VARIANT(grid_is_not_resident);
PLAIN_VARIANT(uses_tensor_cores);
PLAIN_VARIANT(uses_graphs);
PLAIN_VARIANT(uses_default_stream);
PLAIN_VARIANT(forgets_to_opt_in);
PLAIN_VARIANT(needs_100_kb);
PLAIN_VARIANT(grid_is_too_high);
PLAIN_VARIANT(right_but_slow);
PLAIN_VARIANT(too_many_registers);
PLAIN_VARIANT(known_costs);
PLAIN_VARIANT(fills_on_default_stream);
PLAIN_VARIANT(copies_on_default_stream);
PLAIN_VARIANT(never_joins);
PLAIN_VARIANT(middle_never_waits);
PLAIN_VARIANT(read_only_after_wait);
PLAIN_VARIANT(right_chain);
PLAIN_VARIANT(read_only_but_written);
PLAIN_VARIANT(syncs_half_warps);
PLAIN_VARIANT(right_partial_syncs);
PLAIN_VARIANT(junk_is_compared);
PLAIN_VARIANT(overruns_its_piece);
PLAIN_VARIANT(registers_limit_residency);
PLAIN_VARIANT(cluster_may_not_have_started);
PLAIN_VARIANT(cluster_does_not_sync);
PLAIN_VARIANT(cluster_exits_early);
PLAIN_VARIANT(cluster_does_not_divide_grid);
PLAIN_VARIANT(bulk_store_not_awaited);
PLAIN_VARIANT(races_and_is_wrong_later);
