// The library as programs call it: library-calls sizes | largest | threads | green. Each part is a process of
// its own, because a kernel keeps the attributes that an earlier call gave it, and those could hide a fault.
#include "checked_call.cuh"

#include <atomic>
#include <cstring>
#include <cuda.h>
#include <future>
#include <utility>
#include <vector>

namespace sortlab {
namespace {

// A thread's calls so far. Sorts and partitions take turns.
using Progress = std::atomic<int>;

int check_each_kind(i64 n, cudaStream_t stream) {
  CheckedCall<u32>(SORTLAB_SORT, SORTLAB_VALUE_NONE, n, stream).run_and_check();
  CheckedCall<u32>(SORTLAB_SORT, SORTLAB_VALUE_INDEX, n, stream).run_and_check();
  CheckedCall<u32>(SORTLAB_SORT, SORTLAB_VALUE_U32, n, stream).run_and_check();
  CheckedCall<u64>(SORTLAB_SORT, SORTLAB_VALUE_NONE, n, stream).run_and_check();
  CheckedCall<u64>(SORTLAB_SORT, SORTLAB_VALUE_INDEX, n, stream).run_and_check();
  CheckedCall<u16>(SORTLAB_SORT, SORTLAB_VALUE_NONE, n, stream).run_and_check();
  CheckedCall<u8>(SORTLAB_SORT, SORTLAB_VALUE_INDEX, n, stream).run_and_check();
  CheckedCall<u32>(SORTLAB_MERGE, SORTLAB_VALUE_INDEX, n, stream).run_and_check();
  CheckedCall<u32>(SORTLAB_PARTITION, SORTLAB_VALUE_NONE, n, stream).run_and_check();
  CheckedCall<u64>(SORTLAB_PARTITION, SORTLAB_VALUE_INDEX, n, stream).run_and_check();
  return 1;
}

cudaStream_t new_stream() {
  cudaStream_t stream;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

// `wanted` items, or as many as the GPU has room for.
i64 largest_size(i64 wanted = 1 << 29, size_t bytes_per_item = 96) {
  size_t available, total;
  REQUIRE(cudaMemGetInfo(&available, &total));
  return minimum(wanted, i64(available / bytes_per_item));
}

int rising_sizes() {
  const cudaStream_t stream = new_stream();
  const i64 last = largest_size();
  int sizes = 0;
  for (i64 n = 1 << 12; n < last; n += n / 32)
    sizes += check_each_kind(n, stream);
  return sizes + check_each_kind(last, stream);
}

// Up to the most keys that radix_msd serves, and one more.
int largest_keys() {
  const cudaStream_t stream = new_stream();
  const i64 top = largest_size((i64(1) << 31) + 1, 16),
            sizes[] = {top / 5, top / 2 + 77, top / 4 * 3, top - 1, top};
  for (const i64 n : sizes)
    for (const Spread spread :
         {Spread::UNIFORM, Spread::SMOOTH, Spread::ONE_FREQUENT, Spread::MOSTLY_FREQUENT, Spread::ONE_RUN})
      CheckedCall<u32>(SORTLAB_SORT, SORTLAB_VALUE_NONE, n, stream, spread).run_and_check();
  return std::size(sizes);
}

// Ends the program if a thread finishes no call for far too long, and says where each has got to.
void wait_for(std::vector<std::future<void>> &threads, const i64 *sizes, const Progress *calls) {
  for (size_t waited = 0; waited < threads.size(); ++waited)
    for (int seen = -1; threads[waited].wait_for(std::chrono::seconds(8)) == std::future_status::timeout;) {
      if (std::exchange(seen, calls[waited]) != calls[waited])
        continue;
      for (size_t i = 0; i < threads.size(); ++i)
        fprintf(stderr, "stalled: n = %lld has made %d calls\n", static_cast<long long>(sizes[i]),
                calls[i].load());
      _Exit(1);
    }
}

// Every other thread captures its calls. The largest sorts need more shared memory than the others. Two
// threads' partitions have a grid barrier, and each of those grids takes a large part of the GPU.
int host_threads() {
  constexpr int ROUNDS = 150, THREADS = 10;
  const i64 top = largest_size() / 2,
            sizes[THREADS] = {top,  top / 4, 58'600'000 % top, 2'621'440, 2'400'000, 70'000,
                              5000, 300,     2'000'000,        1'200'000};
  Progress calls[THREADS] = {};
  std::vector<std::future<void>> threads;
  for (int i = 0; i < THREADS; ++i) {
    threads.push_back(std::async(std::launch::async, [n = sizes[i], &made = calls[i], captures = i % 2 == 1] {
      const cudaStream_t stream = new_stream();
      CheckedCall<u32> sort(SORTLAB_SORT, SORTLAB_VALUE_NONE, n, stream),
          split(SORTLAB_PARTITION, SORTLAB_VALUE_NONE, n, stream);
      for (int round = 0; round < ROUNDS; ++round) {
        sort.run_and_check(captures);
        ++made;
        split.run_and_check(captures);
        ++made;
      }
    }));
  }
  wait_for(threads, sizes, calls);
  return THREADS;
}

// On a stream that has only 16 multiprocessors.
int green_context() {
  CUdevResource whole, part;
  CUdevResourceDesc description;
  CUgreenCtx context;
  CUstream stream;
  unsigned groups = 1;
  REQUIRE(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
  REQUIRE(cuDevSmResourceSplitByCount(&part, &groups, &whole, nullptr, 0, 16));
  REQUIRE(cuDevResourceGenerateDesc(&description, &part, 1));
  REQUIRE(cuGreenCtxCreate(&context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  REQUIRE(cuGreenCtxStreamCreate(&stream, context, CU_STREAM_NON_BLOCKING, 0));
  int sizes = check_each_kind(2'000'000, stream);
  for (i64 n = 1 << 12; n < 1 << 26; n += n / 4)
    sizes += check_each_kind(n, stream);
  return sizes;
}

} // namespace
} // namespace sortlab

int main(int count, char **words) {
  using namespace sortlab;
  const char *part = count == 2 ? words[1] : "";
  int (*const run)() = !strcmp(part, "sizes")     ? rising_sizes
                       : !strcmp(part, "largest") ? largest_keys
                       : !strcmp(part, "threads") ? host_threads
                       : !strcmp(part, "green")   ? green_context
                                                  : nullptr;
  if (!run) {
    fputs("usage: library-calls sizes | largest | threads | green\n", stderr);
    return 2;
  }
  cudaMemPool_t pool;
  u64 keep_everything = UINT64_MAX;
  REQUIRE(cudaSetDevice(0));
  REQUIRE(cudaDeviceGetDefaultMemPool(&pool, 0));
  REQUIRE(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
  printf("%d sizes verified\n", run());
  fflush(stdout); // so that a stall in CUDA's teardown can be told from one before it
}
