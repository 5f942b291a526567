// Three sorts of wide keys, of which a sample picks one on the device, so the host never waits:
//   - the passes of radix_msd, for smooth keys without values, and in the largest arrays with indices too;
//   - its LSD fallback, if few digits vary or a few keys make up most of the input;
//   - splitter_sort for all else, whose time depends least on the keys.
//
// Cost: that of the sort that is picked, and about a microsecond for each kernel of the other two. If a
// bucket of radix_msd overflows, its count has cost one more read of the keys.
#include "core/delegate.cuh"
#include "sort/msd/radix_msd.cuh"

namespace sortlab {

SORTLAB_USES(sort, splitter_sort);

namespace {

constexpr sortlab_config CONFIGS[] = {{"huge", 0, 0}, {}};

Delegate splitters_for(const Problem &p) { return {splitter_sort, p.config}; }

// With positions to carry, the MSD passes are only as fast as two levels of splitters, and faster than three.
bool wants_msd(const Problem &p) { return p.value == SORTLAB_VALUE_NONE || splitter_levels(p) > 2; }

bool supports(const Problem *p) {
  return p->config <= AS_IF_HUGE && sortlab_key_bytes(p->key) == 8 && splitters_for(*p).supports(*p) &&
         msd_can_hand_over(*p);
}

size_t scratch_bytes(const Problem *p) {
  return supports(p)
             ? maximum(msd_scratch_bytes(*p), msd_state_bytes(*p) + splitters_for(*p).scratch_bytes(*p))
             : 0;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  enqueue_msd_or_hand_over(p, b, wants_msd(p), stream);
  Buffers after_state = b;
  after_state.scratch = static_cast<char *>(b.scratch) + msd_state_bytes(p);
  enqueue_gated_splitter_sort(p, after_state, static_cast<const u32 *>(b.scratch),
                              NOT_BY_MSD | MANY_LSD_PASSES, stream);
  return took("chosen_on_device");
}

} // namespace

SORTLAB_VARIANT(sort, by_sample) = make_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "by_sample",
    .summary = "a sample picks radix_msd, an LSD radix sort or splitter_sort, on the device",
    .serves = "one row of 4097 to 2^30 keys of 64 bits, every value type but records",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE,
    .configs = CONFIGS,
});

} // namespace sortlab
