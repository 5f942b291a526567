// A stable partition of an array in place, as thrust::stable_partition leaves it. Selected items only ever
// move towards the front, over tiles that have already been read, so they need no copy. The rejected ones
// wait in scratch, and a second kernel puts them behind.
//
// Cost: one read and one write of the data, another of the rejected part, and scratch for a whole copy.
#include "partition/partition_look_back.cuh"

namespace sortlab {
namespace {

constexpr int APPEND_THREADS = 256, APPEND_BYTES = 16 << 10;

// The grid covers all n items, since only the device knows how many were rejected.
__global__ void __launch_bounds__(APPEND_THREADS)
    append_rejected(u8 *array, const u8 *rejected, const i64 *selected_count, i64 n, int key_bytes) {
  SHARED(Chunk[APPEND_BYTES / sizeof(Chunk) + 1], chunks);
  const i64 first = i64(blockIdx.x) * APPEND_BYTES, selected_bytes = *selected_count * key_bytes;
  const int bytes = int(minimum(maximum(n * key_bytes - selected_bytes - first, 0), APPEND_BYTES));
  if (bytes == 0)
    return;
  const u8 *staged = stage_in<APPEND_THREADS>(reinterpret_cast<u8 *>(chunks), rejected + first, bytes, 0);
  wait_for_async_copies();
  __syncthreads();
  stage_out<APPEND_THREADS>(array + selected_bytes + first, staged, bytes);
}

bool supports(const Problem *p) {
  return is_partition_problem(*p) && p->discard == SORTLAB_DISCARD_NOTHING && p->value == SORTLAB_VALUE_NONE;
}

size_t scratch_bytes(const Problem *p) {
  return status_bytes(p) + size_t(sortlab_items(p)) * sortlab_key_bytes(p->key);
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  u8 *array = static_cast<u8 *>(const_cast<void *>(b.keys_in)),
     *rejected = static_cast<u8 *>(b.scratch) + status_bytes(&p);
  const sortlab_result pass = enqueue_one_pass<true>(p, b, stream, [&](auto &job) {
    job.selected = reinterpret_cast<decltype(job.selected)>(array);
    job.rejected = reinterpret_cast<decltype(job.rejected)>(rejected);
  });
  const int key_bytes = sortlab_key_bytes(p.key);
  launch(append_rejected, {ceil_div(p.n * key_bytes, APPEND_BYTES), APPEND_THREADS}, stream, array, rejected,
         b.selected_count, p.n, key_bytes);
  return took(pass.path, SORTLAB_KEYS_IN_INPUT);
}

} // namespace

SORTLAB_VARIANT(partition, partition_in_place) =
    make_variant<SORTLAB_PARTITION, supports, scratch_bytes, enqueue, SORTLAB_IN_PLACE>({
        .name = "partition_in_place",
        .summary = "a stable partition in place, as thrust::stable_partition",
        .serves = "every key type, without values and with nothing discarded",
        .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_ORDERED_BLOCKS | SORTLAB_OVERWRITES_INPUT,
        .configs = Offsets::CONFIGS,
        .edges = PARTITION_EDGES,
    });

} // namespace sortlab
