// One call of `auto` on buffers of its own, made and checked on the GPU, so that thousands of large calls
// take seconds.
#pragma once

#include "core/types.cuh"
#include "sortlab.h"

#include <cstdio>
#include <cstdlib>

namespace sortlab {

#define REQUIRE(call) require(int(call), #call)
inline void require(int status, const char *call) {
  if (status != 0) {
    fprintf(stderr, "%s failed with %d\n", call, status);
    exit(1);
  }
}

struct Findings {
  unsigned long long faults, input_sum, output_sum; // the sums are of hashes of the keys
};

__device__ inline u64 scrambled(u64 x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27) * 0x94D049BB133111EBU;
  return x ^ x >> 31;
}

#define EACH_ITEM(i, n)                                                                                      \
  for (i64 i = blockIdx.x * i64(blockDim.x) + threadIdx.x; i < (n); i += i64(gridDim.x) * blockDim.x)

// Each takes another way through radix_msd. One run of equal keys is too short for its sample to notice.
enum class Spread { UNIFORM, SMOOTH, ONE_FREQUENT, MOSTLY_FREQUENT, ONE_RUN };

template <class Key>
__device__ Key key_at(i64 i, i64 n, Spread spread) {
  const u64 random = scrambled(0x9E3779B97F4A7C15U * (i + 1) + n), other = scrambled(random);
  switch (spread) {
  case Spread::SMOOTH: return Key(random) / 2 + Key(other) / 2;
  case Spread::ONE_FREQUENT: return other % 3 == 0 ? Key(~Key(0)) : Key(random);
  case Spread::MOSTLY_FREQUENT: return Key(other % 8 == 0 ? random : scrambled(random % 20));
  case Spread::ONE_RUN: return Key(i < 1 << 16 ? 12345 : random);
  default: return Key(random);
  }
}

// Stored values are the indices too. The two sides of a merge rise, at different rates.
template <class Key>
__global__ void generate(sortlab_problem p, Spread spread, Key *keys, u32 *values) {
  EACH_ITEM(i, p.n) {
    const i64 rising = i < p.left_n ? 2 * i : i - p.left_n;
    keys[i] = p.op == SORTLAB_MERGE ? Key(rising) : key_at<Key>(i, p.n, spread);
    if (p.value != SORTLAB_VALUE_NONE)
      values[i] = u32(i);
  }
}

// Items that each come from the input, and rise strictly by key and then index, are its stable sort. In a
// partition the side stands for the key. Without values, the sums show that no key was lost.
template <class Key>
__global__ void check(sortlab_problem p, sortlab_buffers b, Findings *found) {
  const Key *in = static_cast<const Key *>(b.keys_in);
  const bool splits = p.op == SORTLAB_PARTITION;
  const i64 front = splits ? *b.selected_count : p.n;
  Key threshold;
  memcpy(&threshold, p.threshold, sizeof threshold);
  Findings own = {};
  EACH_ITEM(i, p.n) {
    const Key *keys = static_cast<Key *>(i < front ? b.keys_out : b.rejected_keys);
    const u32 *values = static_cast<u32 *>(i < front ? b.values_out : b.rejected_values);
    const i64 at = i < front ? i : i - front;
    own.input_sum += scrambled(in[i]);
    own.output_sum += scrambled(keys[at]);
    own.faults += splits ? (keys[at] < threshold) != (i < front) : at > 0 && keys[at] < keys[at - 1];
    if (p.value == SORTLAB_VALUE_NONE)
      continue;
    own.faults += values[at] >= p.n || in[values[at]] != keys[at];
    own.faults += at > 0 && (splits || keys[at] == keys[at - 1]) && values[at] <= values[at - 1];
  }
  atomicAdd(&found->faults, own.faults);
  atomicAdd(&found->input_sum, own.input_sum);
  atomicAdd(&found->output_sum, own.output_sum);
}

template <class Key>
class CheckedCall {
public:
  CheckedCall(sortlab_op op, sortlab_value value, i64 n, cudaStream_t stream, Spread spread = Spread::UNIFORM)
      : variant(op == SORTLAB_SORT    ? sortlab_sort_auto
                : op == SORTLAB_MERGE ? sortlab_merge_auto
                                      : sortlab_partition_auto),
        stream(stream) {
    const sortlab_key key = sizeof(Key) == 1   ? SORTLAB_U8
                            : sizeof(Key) == 2 ? SORTLAB_U16
                            : sizeof(Key) == 4 ? SORTLAB_U32
                                               : SORTLAB_U64;
    const Key threshold = Key(~Key(0)) / 3;
    p = {.size = sizeof p,
         .op = op,
         .key = key,
         .value = value,
         .rows = 1,
         .n = n,
         .left_n = op == SORTLAB_MERGE ? n / 3 : 0};
    memcpy(p.threshold, &threshold, sizeof threshold);
    Key *keys = take<Key>(n);
    const i64 value_count = value == SORTLAB_VALUE_NONE ? 1 : n;
    u32 *values = take<u32>(value_count);
    const size_t scratch_bytes = variant.scratch_bytes(&p);
    const i64 rejected = op == SORTLAB_PARTITION ? n : 1;
    b = sortlab_buffers{.size = sizeof b,
                        .keys_in = keys,
                        .values_in = values,
                        .right_keys = keys + p.left_n,
                        .right_values = values + p.left_n,
                        .keys_out = take<Key>(n),
                        .values_out = take<u32>(value_count),
                        .rejected_keys = take<Key>(rejected),
                        .rejected_values = take<u32>(rejected),
                        .selected_count = take<i64>(1),
                        .scratch = take<char>(i64(scratch_bytes) + 1),
                        .scratch_bytes = scratch_bytes};
    found = take<Findings>(1);
    generate<<<BLOCKS, THREADS, 0, stream>>>(p, spread, keys, values);
  }
  CheckedCall(const CheckedCall &) = delete;
  ~CheckedCall() {
    for (int i = 0; i < allocations; ++i)
      REQUIRE(cudaFreeAsync(allocated[i], stream));
  }

  // Ends the program unless the output is right.
  void run_and_check(bool through_graph = false) {
    REQUIRE(cudaMemsetAsync(b.keys_out, 0x5A, p.n * sizeof(Key), stream));
    REQUIRE(cudaMemsetAsync(found, 0, sizeof *found, stream));
    const sortlab_result result = through_graph ? run_in_graph() : variant.run(&p, &b, stream);
    Findings seen = {};
    if (result.status == SORTLAB_OK) {
      check<Key><<<BLOCKS, THREADS, 0, stream>>>(p, b, found);
      REQUIRE(cudaGetLastError());
      REQUIRE(cudaMemcpyAsync(&seen, found, sizeof seen, cudaMemcpyDeviceToHost, stream));
      REQUIRE(cudaStreamSynchronize(stream));
    }
    if (result.status != SORTLAB_OK || seen.faults > 0 || seen.input_sum != seen.output_sum) {
      fprintf(stderr, "wrong: op %d, %zu-byte keys, value %d, n = %lld: status %d (%s), %llu faults\n", p.op,
              sizeof(Key), p.value, static_cast<long long>(p.n), result.status, result.path, seen.faults);
      exit(1);
    }
  }

private:
  static constexpr int BLOCKS = 512, THREADS = 512, MOST_ALLOCATIONS = 9;

  template <class T>
  T *take(i64 count) {
    REQUIRE(cudaMallocAsync(&allocated[allocations], count * sizeof(T), stream));
    return static_cast<T *>(allocated[allocations++]);
  }

  sortlab_result run_in_graph() {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    const sortlab_result result = variant.run(&p, &b, stream);
    REQUIRE(cudaStreamEndCapture(stream, &graph));
    REQUIRE(cudaGraphInstantiate(&runnable, graph));
    REQUIRE(cudaGraphLaunch(runnable, stream));
    REQUIRE(cudaStreamSynchronize(stream));
    REQUIRE(cudaGraphExecDestroy(runnable));
    REQUIRE(cudaGraphDestroy(graph));
    return result;
  }

  const sortlab_variant &variant;
  cudaStream_t stream;
  sortlab_problem p;
  sortlab_buffers b;
  Findings *found;
  void *allocated[MOST_ALLOCATIONS];
  int allocations = 0;
};

} // namespace sortlab
