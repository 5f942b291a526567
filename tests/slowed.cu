// `auto`, and then a wait of SORTLAB_SLOWDOWN per cent of the time that it took: a regression of known size,
// for `make false-alarms`. At 0 it launches the same kernels.
#include "core/variant.cuh"

#include <cstdlib>

namespace sortlab {
namespace {

constexpr size_t STAMP_BYTES = 256;

__device__ u64 nanoseconds() {
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void stamp(u64 *start) { *start = nanoseconds(); }

__global__ void linger(const u64 *start, int per_cent) {
  constexpr u64 LONGEST_NS = 10'000'000;
  constexpr u64 UNSTAMPED_NS = 5000; // the events and these two launches, which the harness times too
  const u64 now = nanoseconds(),
            end = now + minimum((now - *start + UNSTAMPED_NS) * per_cent / 100, LONGEST_NS);
  while (nanoseconds() < end) {
  }
}

const sortlab_variant &real(const Problem &p) {
  return p.op == SORTLAB_SORT    ? sortlab_sort_auto
         : p.op == SORTLAB_MERGE ? sortlab_merge_auto
                                 : sortlab_partition_auto;
}

bool supports(const Problem *p) { return real(*p).supports(p); }

size_t scratch_bytes(const Problem *p) { return STAMP_BYTES + real(*p).scratch_bytes(p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const char *slowdown = getenv("SORTLAB_SLOWDOWN");
  Buffers rest = b;
  rest.scratch = static_cast<char *>(b.scratch) + STAMP_BYTES;
  rest.scratch_bytes -= STAMP_BYTES;
  launch(stamp, {1, 1}, stream, static_cast<u64 *>(b.scratch));
  const sortlab_result result = real(p).run(&p, &rest, stream);
  launch(linger, {1, 1}, stream, static_cast<u64 *>(b.scratch), slowdown ? atoi(slowdown) : 0);
  return result;
}

template <sortlab_op OP>
constexpr sortlab_variant SLOWED =
    make_variant<OP, supports, scratch_bytes, enqueue>({.name = "slowed",
                                                        .summary = "auto, and then a wait",
                                                        .serves = "what auto serves",
                                                        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE});

} // namespace

SORTLAB_VARIANT(sort, slowed) = SLOWED<SORTLAB_SORT>;
SORTLAB_VARIANT(merge, slowed) = SLOWED<SORTLAB_MERGE>;
SORTLAB_VARIANT(partition, slowed) = SLOWED<SORTLAB_PARTITION>;

} // namespace sortlab
