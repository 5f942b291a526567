// The library as programs call it: library-calls sizes | threads | green. Each part is a process of its own,
// because a kernel keeps the attributes that an earlier call gave it, and those could hide a fault.
#include "checked_call.cuh"

#include <atomic>
#include <cstring>
#include <cuda.h>
#include <future>
#include <vector>

namespace sortlab {
namespace {

using Stage = std::atomic<const char *>;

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

// Up to 2^29 items, or as many as the GPU has room for.
i64 largest_size() {
  constexpr size_t BYTES_PER_ITEM = 96;
  size_t available, total;
  REQUIRE(cudaMemGetInfo(&available, &total));
  return minimum(i64(1) << 29, i64(available / BYTES_PER_ITEM));
}

int rising_sizes() {
  const cudaStream_t stream = new_stream();
  const i64 last = largest_size();
  int sizes = 0;
  for (i64 n = 1 << 12; n < last; n += n / 32)
    sizes += check_each_kind(n, stream);
  return sizes + check_each_kind(last, stream);
}

// Ends the program if a thread takes far too long, and says what each was doing.
void wait_for(std::vector<std::future<void>> &threads, const i64 *sizes, const Stage *stages) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(45);
  bool stalled = false;
  for (size_t i = 0; i < threads.size(); ++i)
    if (threads[i].wait_until(deadline) == std::future_status::timeout) {
      fprintf(stderr, "stalled: n = %lld, while %s\n", static_cast<long long>(sizes[i]), stages[i].load());
      stalled = true;
    }
  if (stalled)
    _Exit(1);
}

// Every other thread captures its calls. The largest sorts need more shared memory than the others.
int host_threads() {
  constexpr int ROUNDS = 150, THREADS = 8;
  const i64 top = largest_size() / 2,
            sizes[THREADS] = {top, top / 4, 58'600'000 % top, 2'621'440, 1'200'000, 70'000, 5000, 300};
  Stage stages[THREADS];
  std::vector<std::future<void>> threads;
  for (int i = 0; i < THREADS; ++i) {
    stages[i] = "allocating";
    threads.push_back(
        std::async(std::launch::async, [n = sizes[i], &stage = stages[i], captures = i % 2 == 1] {
          const cudaStream_t stream = new_stream();
          CheckedCall<u32> sort(SORTLAB_SORT, SORTLAB_VALUE_NONE, n, stream),
              split(SORTLAB_PARTITION, SORTLAB_VALUE_NONE, n, stream);
          for (int round = 0; round < ROUNDS; ++round) {
            stage = "sorting";
            sort.run_and_check(captures);
            stage = "partitioning";
            split.run_and_check(captures);
          }
          stage = "freeing";
        }));
  }
  wait_for(threads, sizes, stages);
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
                       : !strcmp(part, "threads") ? host_threads
                       : !strcmp(part, "green")   ? green_context
                                                  : nullptr;
  if (!run) {
    fputs("usage: library-calls sizes | threads | green\n", stderr);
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
