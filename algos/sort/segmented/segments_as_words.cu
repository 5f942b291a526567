// Segments as one array. Each item becomes a word of its segment's number above its rank, sample_sort sorts
// those with their positions, and the items follow. For a small array that is quicker than a kernel for each
// class of length, since each of those would wait for the longest segment of its class.
//
// Cost: a binary search of the offsets and a gather for each item, a sort of 8-byte keys with indices, and 24
// bytes of scratch an item.
#include "core/delegate.cuh"
#include "primitives/merge_path.cuh"
#include "primitives/ranges.cuh"

SORTLAB_USES(sort, sample_sort);

namespace sortlab {
namespace {

using Job = RangeJob<Order<u32, Kind::EITHER>>;
constexpr int THREADS = 256;

// An item's number counts the offsets up to it. So it is 0 before the first segment, and its segment's index
// is one less. The same threads check the offsets.
__global__ void __launch_bounds__(THREADS) pack_words(Job job, u64 *words) {
  const i64 i = i64(blockIdx.x) * THREADS + threadIdx.x;
  job.ranges[i];
  if (i >= job.n)
    return;
  const u32 rank = job.order.rank(job.load(i));
  const i64 number =
      first_where(i64(0), job.ranges.count + 1, [&](i64 segment) { return job.ranges.offsets[segment] > i; });
  words[i] = u64(number) << 32 | rank;
}

__global__ void __launch_bounds__(THREADS) gather_items(Job job, const u64 *words, const u32 *positions) {
  wait_for_previous_kernel();
  const i64 i = i64(blockIdx.x) * THREADS + threadIdx.x;
  if (i >= job.n)
    return;
  const i64 number = i64(words[i] >> 32), from = positions[i];
  if (number > 0 && number <= job.ranges.count) {
    const i64 begin = minimum(maximum(job.ranges.offsets[number - 1], 0), job.n); // it may be a bad one
    job.store(begin, i - begin, from - begin, job.load(from));
  }
}

Problem sort_of_words(const Problem &p) {
  Problem sort = {sizeof sort, SORTLAB_SORT, SORTLAB_U64, SORTLAB_VALUE_INDEX, 1, p.n};
  sort.seed = p.seed;
  return sort;
}

Buffers buffers_of_sort(const Problem &p, ScratchCutter &cutter) {
  Buffers b = {sizeof b, cutter.take<u64>(p.n)};
  b.keys_out = cutter.take<u64>(p.n);
  b.values_out = cutter.take<u32>(p.n);
  b.scratch_bytes = Delegate{sample_sort}.scratch_bytes(sort_of_words(p));
  b.scratch = cutter.take<char>(i64(b.scratch_bytes));
  return b;
}

bool supports(const Problem *p) {
  return sortlab_is_segmented(p) && p->comparator == SORTLAB_COMPARE_KEYS && sortlab_key_bytes(p->key) <= 4 &&
         p->segments < INT32_MAX && Delegate{sample_sort}.supports(sort_of_words(*p));
}

size_t scratch_bytes(const Problem *p) {
  ScratchCutter cutter = {nullptr};
  buffers_of_sort(*p, cutter);
  return cutter.used;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  const Buffers own = buffers_of_sort(p, cutter);
  const Job job(p, b, Order<u32, Kind::EITHER>::of(p));
  launch(pack_words, {ceil_div(maximum(p.n, p.segments), THREADS), THREADS}, stream, job,
         static_cast<u64 *>(const_cast<void *>(own.keys_in)));
  Delegate{sample_sort}.run(sort_of_words(p), own, stream);
  launch(gather_items, {ceil_div(p.n, THREADS), THREADS, 0, true}, stream, job,
         static_cast<const u64 *>(own.keys_out), static_cast<const u32 *>(own.values_out));
  return took("words");
}

} // namespace

SORTLAB_VARIANT(sort,
                segments_as_words) = make_segmented_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "segments_as_words",
    .summary = "one sort of words that hold each item's segment and key",
    .serves = "segments of up to 1310720 items in all, keys of up to 32 bits, every value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_CHECKS_INPUT,
});

} // namespace sortlab
