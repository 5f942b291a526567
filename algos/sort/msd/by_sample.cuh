// The kernels and launches of by_sample. by_sample.cu gives the idea and the cost.
#pragma once

#include "block/interpolation_sort.cuh"
#include "device/splitters/plan.cuh"
#include "sort/msd/radix_msd.cuh"

namespace sortlab::msd::or_splitters {
namespace {

using Sorter = LargeInterpolationSort<Order<u64, Kind::EITHER>>;
using Splitters = SplitterPlan<Sorter>;

constexpr sortlab_config CONFIGS[] = {{"huge", 0, 0}, {}};
static_assert(AS_IF_HUGE == DEEP_CONFIG);

inline bool supports(const Problem *p) {
  return p->config <= AS_IF_HUGE && Splitters::supports(*p) && msd_can_hand_over(*p);
}

inline size_t scratch_bytes(const Problem *p) {
  return supports(p) ? maximum(msd_scratch_bytes(p), msd_state_bytes(*p) + Splitters::scratch_bytes(*p)) : 0;
}

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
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
} // namespace sortlab::msd::or_splitters
