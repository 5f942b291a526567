// A segmented sort that treats each segment by its length, as bb_segsort (Hou, Liu, Wang and Feng) does. The
// first kernel sorts the short segments where it finds them, one in each lane, and lists the others. Two
// kernels sort the medium ones by class, and another gives the next longer ones a block each. Longer ones
// still are first split into buckets, and a radix sort takes the longest. The lists stay on the device, so
// the host never waits, and a graph may be replayed with other offsets.
//
// Cost: one read and one write of each segment that fits a block, two of each that is split, and a radix sort
// of the rest. Every kernel is launched, even if its class turns out to be empty.
#include "device/route.cuh"
#include "sort/segmented/block_segments.cuh"
#include "sort/segmented/split_segments.cuh"
#include "sort/segmented/survey.cuh"

namespace sortlab {
namespace {

constexpr int64_t EDGES[] = {LONGEST_SHORT_SEGMENT,
                             512,
                             BLOCK_SEGMENTS_ABOVE,
                             4096,
                             LargeInterpolationSort<Order<u32, Kind::EITHER>>::CAPACITY,
                             0};

struct Counters {
  u32 of_classes[ClassLists::MOST_CLASSES];
  SplitCounters of_split;
  LongCounters of_long;
};

template <class Group, class Order>
__global__ void __launch_bounds__(Group::THREADS, Group::BLOCKS_PER_SM)
    sort_classes(const __grid_constant__ RangeJob<Order> job, const __grid_constant__ ClassLists lists,
                 int first_class, ClassTurn turn) {
  if (turn.begin())
    Group::sort(job, lists, first_class);
  turn.end();
}

struct Scratch {
  Counters *counters;
  ClassLists medium = {};
  int block_class = 0; // in `medium`; 0 if there is none
  SplitSegments split = {};
  LongSegments long_ones;
  size_t bytes;

  // Each list has room for as many segments as could be of its class.
  template <class Order>
  Scratch(const Problem &p, void *base, Order) {
    using Key = typename Order::Key;
    ScratchCutter cutter = {base};
    counters = cutter.take<Counters>(1);
    int above = LONGEST_SHORT_SEGMENT;
    const auto add_class = [&](int longest) {
      medium.room[medium.classes] = u32(longest > above ? minimum(p.n / (above + 1), p.segments) : 0);
      medium.lists[medium.classes] = cutter.take<ListedSegment>(medium.room[medium.classes]);
      medium.longest[medium.classes++] = above = longest;
    };
    medium.counts = base ? counters->of_classes : nullptr;
    const bool has_block_class = longest_for_block<Key>(p) > 0;
    for (const int longest : NarrowClasses<Key>::LONGEST)
      add_class(longest);
    for (const int longest : WideClasses<Key>::LONGEST)
      add_class(has_block_class ? minimum(longest, BLOCK_SEGMENTS_ABOVE) : longest);
    if (has_block_class) {
      block_class = medium.classes;
      add_class(longest_for_block<Key>(p));
    }
    if constexpr (sizeof(Key) <= 8)
      if (has_block_class && SplitPlan<Order>::serves(p)) {
        add_class(SplitPlan<Order>::LONGEST);
        if (base)
          split = {medium.lists[block_class + 1], medium.counts + block_class + 1, &counters->of_split};
        SplitPlan<Order>::take_scratch(p, split, cutter);
      }
    long_ones = plan_long_segments(p, above, cutter);

    // The split segments have left these two before the radix sort starts.
    if (has_split_class() || (long_ones.most_tiles > 0 && long_ones.passes > 1))
      take_spare_arrays(p, cutter, long_ones.keys, long_ones.values);
    long_ones.counters = base ? &counters->of_long : nullptr;
    bytes = cutter.used;
  }

  bool has_split_class() const { return split.level.segment_count > 0; }
};

struct Route {
  const Counters *counters;
  int network_classes;

  template <class Add>
  DEVICE void operator()(Add add) const {
    u32 by_networks = 0;
    for (int i = 0; i < network_classes; ++i)
      by_networks |= counters->of_classes[i];
    add(true, "survey");
    add(by_networks != 0, "networks");
    add(counters->of_classes[network_classes] != 0, "blocks");
    add(counters->of_split.tiles != 0, "splitters");
    add(counters->of_long.listed != 0, "radix");
  }
};

// As many blocks as the GPU runs at once, unless there cannot be that many segments of these classes.
template <class Group, class Order>
void launch_classes(const Problem &p, const RangeJob<Order> &job, const ClassLists &lists, int first_class,
                    ClassTurn &turn, Stream stream) {
  constexpr size_t BYTES = Group::template shared_bytes<Order>(), RESERVED_BYTES = 1024;
  const int shortest = 1 + (first_class > 0 ? lists.longest[first_class - 1] : LONGEST_SHORT_SEGMENT);
  const i64 per_sm =
      minimum(i64(Group::BLOCKS_PER_SM), maximum(i64(shared_memory_limit() / (BYTES + RESERVED_BYTES)), 1));
  const i64 blocks = minimum(per_sm * multiprocessors(), minimum(p.n / shortest, p.segments));
  if (blocks > 0)
    launch(sort_classes<Group, Order>, {blocks, Group::THREADS, BYTES, turn.next_may_overlap()}, stream, job,
           lists, first_class, turn);
}

bool supports(const Problem *p) {
  constexpr i64 MOST_ITEMS = i64(1) << 36; // so that the lists and the tiles can be counted in 32 bits
  return sortlab_is_segmented(p) && p->comparator == SORTLAB_COMPARE_KEYS && p->n <= MOST_ITEMS &&
         p->segments <= MOST_ITEMS && p->config <= 1;
}

size_t scratch_bytes(const Problem *p) {
  return with_widened_order(*p, [&](auto order) { return Scratch(*p, nullptr, order).bytes; });
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ClassTurn turn = {};
  Route route = {};
  const LongSegments long_ones = with_widened_order(p, [&](auto order) {
    using Order = decltype(order);
    using Key = typename Order::Key;
    const Scratch scratch(p, b.scratch, order);
    const RangeJob<Order> job(p, b, order);
    turn.has_bad_offset = &scratch.counters->of_long.has_bad_offset;
    fill_bytes(scratch.counters, 0, sizeof(Counters), stream);
    const int rounds = Survey::rounds_for(p);
    launch(survey_segments<Order>, {ceil_div(p.segments, rounds * Survey::THREADS), Survey::THREADS}, stream,
           job, rounds, scratch.medium, scratch.long_ones);

    // The shortest come last, since their tiles best fill the gaps.
    if constexpr (sizeof(Key) <= 8)
      if (scratch.has_split_class())
        SplitPlan<Order>::launch_choice(p, b, scratch.split, order, turn, stream);
    if (const int own = scratch.block_class; own > 0)
      launch_block_segments(p, b, order, scratch.medium.lists[own], scratch.medium.counts + own, turn,
                            stream);
    launch_classes<WideClasses<Key>>(p, job, scratch.medium, NarrowClasses<Key>::COUNT, turn, stream);
    launch_classes<NarrowClasses<Key>>(p, job, scratch.medium, 0, turn, stream);
    if constexpr (sizeof(Key) <= 8)
      if (scratch.has_split_class())
        SplitPlan<Order>::launch_moves(p, b, scratch.split, order, scratch.long_ones.keys,
                                       scratch.long_ones.values, stream);
    route = {scratch.counters, NarrowClasses<Key>::COUNT + WideClasses<Key>::COUNT};
    return scratch.long_ones;
  });
  if (long_ones.most_tiles > 0)
    sort_long_segments(p, b, long_ones, turn, stream);
  return took("by_length", record_route(b, route, stream));
}

} // namespace

SORTLAB_VARIANT(sort,
                segmented_classes) = make_segmented_variant<SORTLAB_SORT, supports, scratch_bytes, enqueue>({
    .name = "segmented_classes",
    .summary = "short segments in registers, medium ones by class of length, and long ones by splitters or a "
               "radix sort",
    .serves = "any segments, every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_CHECKS_INPUT,
    .configs = SPLIT_CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
