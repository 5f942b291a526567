// Top-k by sorting everything with `auto`, and keeping the start of each row or segment. It is the baseline,
// and it serves any k.
//
// Cost: that of the sort with indices, whose outputs go to the scratch.
#include "core/delegate.cuh"
#include "top_k/top_k_job.cuh"

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, auto);

namespace sortlab {
namespace {

constexpr int THREADS = 256, BLOCKS_PER_SM = 32;
const Delegate SORT = {SORTLAB_SYMBOL(sort, auto)};

// Positions stand in for the values, which may be large, and are fetched only for the winners.
Problem sort_problem(Problem p) {
  p.op = SORTLAB_SORT;
  if (p.value != SORTLAB_VALUE_NONE)
    p.value = p.n > UINT32_MAX ? SORTLAB_VALUE_INDEX64 : SORTLAB_VALUE_INDEX;
  return p;
}

struct Sorted {
  void *keys, *positions, *scratch;
  int position_bytes;
  size_t sort_bytes, bytes;

  Sorted(const Problem &p, void *base) {
    const Problem sort = sort_problem(p);
    ScratchCutter cutter = {base};
    position_bytes = sortlab_value_bytes(&sort);
    sort_bytes = SORT.scratch_bytes(sort);
    keys = cutter.take<char>(sortlab_items(&p) * sortlab_key_bytes(p.key));
    positions = cutter.take<char>(sortlab_items(&p) * position_bytes);
    scratch = cutter.take<char>(i64(sort_bytes));
    bytes = cutter.used;
  }

  DEVICE i64 position(i64 item) const {
    return position_bytes == 4   ? static_cast<const u32 *>(positions)[item]
           : position_bytes == 8 ? static_cast<const i64 *>(positions)[item]
                                 : 0;
  }
};

// The job's input keys are the sorted ones.
template <class Order>
__global__ void __launch_bounds__(THREADS) keep_first(TopKJob<Order> job, Sorted sorted) {
  if (job.ranges.errors.were_reported()) // then the sort has left its positions unwritten
    return;
  for (i64 i = i64(blockIdx.x) * THREADS + threadIdx.x; i < job.ranges.count * job.slots;
       i += i64(gridDim.x) * THREADS) {
    const i64 index = i / job.slots, slot = i % job.slots;
    const ItemRange range = job.ranges[index];
    if (slot < range.length)
      job.store(range.begin, i - range.begin, sorted.position(range.begin + slot),
                job.load(range.begin + slot));
    else
      job.write_filler(index, slot);
  }
}

bool supports(const Problem *p) { return SORT.supports(sort_problem(*p)); }

size_t scratch_bytes(const Problem *p) { return Sorted(*p, nullptr).bytes; }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  const Sorted sorted(p, b.scratch);
  Buffers of_sort = b, of_cut = b;
  of_cut.keys_in = of_sort.keys_out = sorted.keys;
  of_sort.values_out = sorted.positions;
  of_sort.scratch = sorted.scratch;
  of_sort.scratch_bytes = sorted.sort_bytes;
  const char *path = nullptr;
  const sortlab_result result = SORT.run(sort_problem(p), of_sort, stream, &path);
  if (result.status != SORTLAB_OK)
    return result;
  with_widened_order(p, [&](auto order) {
    const i64 blocks =
        minimum(ceil_div(sortlab_output_items(&p), THREADS), i64(BLOCKS_PER_SM) * multiprocessors());
    launch(keep_first<decltype(order)>, {blocks, THREADS}, stream, {p, of_cut, order}, sorted);
  });
  return took(path, result.notes);
}

} // namespace

SORTLAB_VARIANT(top_k, full_sort) = make_segmented_variant<SORTLAB_TOP_K, supports, scratch_bytes, enqueue>({
    .name = "full_sort",
    .summary = "sorts everything, and keeps the first k",
    .serves = "every top-k",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_COMPARES | SORTLAB_CHECKS_INPUT,
});

} // namespace sortlab
