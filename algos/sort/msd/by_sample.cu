// Three sorts of wide keys, of which a sample picks one on the device, so the host never waits:
//   - the passes of radix_msd, for smooth keys without values, and in the largest arrays with indices too;
//   - its LSD fallback, if few digits vary or a few keys make up most of the input;
//   - splitter_sort for all else, whose time depends least on the keys.
//
// Cost: that of the sort that is picked, and about a microsecond for each kernel of the other two. If a
// bucket of radix_msd overflows, its count has cost one more read of the keys.
#include "block/interpolation_sort.cuh"
#include "device/splitters/plan.cuh"
#include "sort/msd/radix_msd.cuh"

namespace sortlab::msd {
namespace {

using Sorter = LargeInterpolationSort<Order<u64, Kind::EITHER>>;
using Splitters = SplitterPlan<Sorter>;

constexpr sortlab_config CONFIGS[] = {{"huge", 0, 0}, {}};
static_assert(AS_IF_HUGE == DEEP_CONFIG);

bool supports(const Problem *p) {
  return p->config <= AS_IF_HUGE && Splitters::supports(*p) && msd_can_hand_over(*p);
}

size_t scratch_bytes(const Problem *p) {
  return supports(p) ? maximum(msd_scratch_bytes(p), msd_state_bytes(*p) + Splitters::scratch_bytes(*p)) : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  // Splitters take as long as 4 to 5 LSD passes. With positions to carry, the MSD passes are only as fast as
  // two levels of them, and faster than three.
  constexpr float SPLITTERS_IN_PASSES = 4.5F;
  const bool wants_msd = p.value == SORTLAB_VALUE_NONE || Splitters(p, nullptr).level_count > 2;
  const u32 notes = enqueue_msd(p, b, wants_msd, SPLITTERS_IN_PASSES, stream);
  Buffers after_state = b;
  after_state.scratch = static_cast<char *>(b.scratch) + msd_state_bytes(p);
  sort_by_splitters<Sorter>(p, after_state, Sorter::Order::of(p), stream,
                            {static_cast<const u32 *>(b.scratch), NOT_BY_MSD | MANY_LSD_PASSES});
  return took("chosen_on_device", notes);
}

} // namespace

SORTLAB_VARIANT(sort, by_sample) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "by_sample",
    .summary = "a sample picks radix_msd, an LSD radix sort or splitter_sort, on the device",
    .serves = "one row of 4097 to 2^30 keys of 64 bits, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
});

} // namespace sortlab::msd
