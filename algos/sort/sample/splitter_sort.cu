// A stable sample sort for long rows and large arrays. Each of up to three levels splits its segments into up
// to 256 buckets, by splitters from a random sample, and a block then sorts each bucket in shared memory.
// A level only groups each tile in place, and the next kernel gathers a bucket's runs from the tiles. So no
// pass counts the keys beforehand, no block waits for another, and all writes are coalesced. Every step is
// stable, so items carry their values and nothing else.
//
// Cost: one read and one write of keys and values for each level, and for the finish. Splitters carry a
// position and the sample's places follow from the problem's seed. Over the seeds, on any input a bucket
// exceeds c times its mean size with a probability of at most exp(-a (c - 1 - ln c)), for a = 30 to 64
// samples a bucket. A block holds c = 1.7, and takes about p^2 times as long for a bucket of p times that.
#include "sort/msd/radix_msd.cuh"
#include "block/interpolation_sort.cuh"
#include "device/splitters/plan.cuh"

namespace sortlab {
namespace {

using NarrowOrder = Order<u32, Kind::EITHER>;
using WideOrder = Order<u64, Kind::EITHER>;

constexpr int64_t EDGES[] = {SHORTEST_ROW, BlockSorter<WideOrder>::CAPACITY,
                             BlockSorter<NarrowOrder>::CAPACITY, 0};

template <class Visit>
auto with_order(const Problem &p, Visit visit) {
  return sortlab_key_bytes(p.key) == 4 ? visit(NarrowOrder::of(p)) : visit(WideOrder::of(p));
}

bool supports(const Problem *p) {
  return is_splitter_problem(*p) && p->comparator == SORTLAB_COMPARE_KEYS &&
         with_order(*p, [](auto order) { return fits_shared_memory<BlockSorter<decltype(order)>>(); });
}

size_t scratch_bytes(const Problem *p) {
  return supports(p)
             ? with_order(*p,
                          [&](auto order) { return Plan<BlockSorter<decltype(order)>>(*p, nullptr).bytes; })
             : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return with_order(
      p, [&](auto order) { return enqueue_levels<BlockSorter<decltype(order)>>(p, b, order, stream); });
}

} // namespace

static_assert(DEEP == AS_IF_HUGE);

int splitter_levels(const Problem &p) { return Plan<BlockSorter<WideOrder>>(p, nullptr).level_count; }

void enqueue_gated_splitter_sort(const Problem &p, const Buffers &b, const u32 *flag, u32 open,
                                 Stream stream) {
  enqueue_levels<BlockSorter<WideOrder>>(p, b, WideOrder::of(p), stream, {flag, open});
}

SORTLAB_VARIANT(sort, splitter_sort) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "splitter_sort",
    .summary = "a stable sample sort: tiles grouped by random splitters, then a block for each bucket",
    .serves =
        "rows above 4096 with up to 3 * 2^30 keys of 32 or 64 bits in all, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
