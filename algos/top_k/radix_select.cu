// Top-k by radix selection, with a block for each row or segment: block/select.cuh finds the winners, and
// sorts them. The kernel also serves group_maxima, for which it starts at a level of group maxima, and on
// each level below reads only the groups whose maxima were selected.
//
// Cost: usually one read of a long row, or two of a short one. A row gets only one block, so a few long rows
// leave most of the GPU idle.
#include "block/select.cuh"
#include "primitives/splitters.cuh"
#include "top_k/radix_select.cuh"
#include "top_k/top_k_job.cuh"

namespace sortlab {
namespace {

// A block holds up to a tile of candidates. Wide keys have fewer where shared memory is short.
using SmallShape = Shape<128, 8>;
template <class Key>
using LargeShape = Shape<512, sizeof(Key) == 16 || (sizeof(Key) == 8 && !ROOMY_SHARED_MEMORY) ? 4 : 8>;

constexpr i64 LONGEST_RANGE = i64(1) << 31; // positions have 32 bits, with room to run past the end

template <class Key>
DEVICE Entries<Key> entries_on(int level, Entries<Key> entries) {
  for (; level > 0; --level)
    entries = entries.whole_groups();
  return entries;
}

// The index and its range are in shared memory, which saves registers.
template <class Shape, bool HAS_LEVELS, class Order>
DEVICE void select_range(const TopKJob<Order> &job, const Levels &levels, const i64 &index) {
  using Key = typename Order::Key;
  using Selector = BlockSelector<Shape, Order, !HAS_LEVELS>;
  Selector &selector = dynamic_shared<Selector>();
  SHARED(ItemRange, range);
  if (threadIdx.x == 0)
    range = job.ranges[index];
  __syncthreads();
  const u32 k = u32(minimum(job.slots, range.length));
  for (i64 slot = k + threadIdx.x; slot < job.slots; slot += Shape::THREADS)
    job.write_filler(index, slot);
  if (k == 0)
    return;

  // Start on the highest level that pays.
  const auto items = [&] {
    return Entries<Key>{levels.skew + range.begin, levels.skew + range.begin + range.length};
  };
  int top = 0;
  for (Entries<Key> e = items();
       HAS_LEVELS && top + 1 < levels.count && next_level_pays(e.count(), e.whole_groups().count(), k); ++top)
    e = e.whole_groups();

  auto bound = Bound<typename Order::Rank>::none();
  u32 count = 0;
  NO_UNROLL
  for (int level = top; level >= 0; --level) {
    typename Selector::Source source(levels.starts[level], entries_on(level, items()));
    if (level < top) {
      // Read the groups that were selected, and the partial ones at the ends, which have no maximum. The
      // bound carries over, since each of those groups holds a key of its maximum's rank.
      const u32 has_head = source.skipped > 0,
                has_tail = (source.skipped + source.length) % KEYS_IN_GROUP<Key> > 0;
      for (u32 i = threadIdx.x; i < count; i += Shape::THREADS)
        selector.s.groups[i] = selector.s.positions[i] + has_head;
      if (threadIdx.x < has_head + has_tail)
        selector.s.groups[count + threadIdx.x] = threadIdx.x < has_head ? 0 : source.groups - 1;
      source.listed = selector.s.groups;
      source.groups = count + has_head + has_tail;
      const u64 end_of_group = (u64(bound.position) + has_head + 1) * KEYS_IN_GROUP<Key> - source.skipped;
      bound.position = u32(minimum(end_of_group - 1, UINT32_MAX));
    }
    // Each spare candidate costs a group's read on the next level, but in the final sort less than another
    // read of this one.
    const bool spares_are_cheap = level == 0 && Selector::HAS_WORDS;
    const u32 enough = spares_are_cheap ? Shape::TILE / 2 : Selector::COUNTED_UP_TO;
    const u32 limit = minimum(maximum(level > 0 ? k + k / 2 : 2 * k, enough), Shape::TILE);
    count = selector.select(source, job.order, k, limit, spares_are_cheap ? Shape::TILE : limit, bound,
                            level < top || source.length <= limit);
  }

  selector.sort({levels.starts[0], items()}, job.order, int(count), [&](int place, auto rank, u32 position) {
    if (u32(place) < k)
      job.write_winner(index, range, place, position, rank);
  });
}

// The range that this block gets in a round of dealing. Each round starts at another block, or one block
// would get all the long segments if they came at a regular distance.
DEVICE i64 range_dealt(u32 round) {
  return i64(round) * gridDim.x + (blockIdx.x + times_fraction(gridDim.x, scrambled(round))) % gridDim.x;
}

// The threads of a block look at many ranges at once, so that skipping the short ones costs little.
template <class Shape, class Order, bool HAS_LEVELS>
__global__ void __launch_bounds__(Shape::THREADS,
                                  blocks_per_sm(Shape::THREADS, sizeof(typename Order::Key) > 4
                                                                    ? 512 / Shape::THREADS
                                                                    : 1024 / Shape::THREADS))
    select_ranges(TopKJob<Order> job, const __grid_constant__ Levels levels, i64 shortest) {
  SHARED(i64[Shape::THREADS], wanted);
  SHARED(u32[Shape::THREADS / WARP], warp_totals);
  wait_for_previous_kernel();
  NO_UNROLL
  for (u32 first = 0; i64(first) * gridDim.x < job.ranges.count; first += Shape::THREADS) {
    const i64 own = range_dealt(first + threadIdx.x);
    const bool is_wanted = own < job.ranges.count && job.ranges[own].length >= shortest;
    auto [place, left] = block_sums(u32(is_wanted), warp_totals);
    if (is_wanted)
      wanted[place] = own;
    NO_UNROLL
    for (__syncthreads(); left > 0; __syncthreads())
      select_range<Shape, HAS_LEVELS>(job, levels, wanted[--left]);
  }
}

// Small blocks have less overhead, so they win if there are enough of them, or little to read.
bool wants_small_blocks(const Problem &p, const Levels &levels) {
  constexpr i64 SHORT_ROW = 2048, LONG_ROW = 1 << 15, MANY_PER_SM = 3;
  const i64 ranges = sortlab_ranges(&p), length = sortlab_items(&p) / ranges;
  const bool reads_little = levels.count > 1 || length <= LONG_ROW;
  return minimum(p.k, p.n) <= SmallShape::TILE / 2 &&
         (length <= SHORT_ROW || (reads_little && ranges >= MANY_PER_SM * multiprocessors()));
}

bool supports(const Problem *p) { return blocks_can_select(*p); }

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  select_in_blocks(p, b, Levels::of_input(p, b), 0, stream);
  return took("block_per_row");
}

constexpr int64_t EDGES[] = {SmallShape::TILE / 2, LargeShape<u32>::TILE / 2, LargeShape<u32>::TILE, 0};

} // namespace

bool blocks_can_select(const Problem &p) {
  return p.n <= LONGEST_RANGE && with_order_among<u8, u16, u32, u64, u128>(p, [&](auto order) {
           return minimum(p.k, p.n) <= LargeShape<typename decltype(order)::Key>::TILE;
         });
}

void select_in_blocks(const Problem &p, const Buffers &b, const Levels &levels, i64 shortest, Stream stream) {
  constexpr i64 BLOCKS_PER_SM_FOR_SEGMENTS = 32;
  const i64 most_blocks =
      sortlab_is_segmented(&p) ? BLOCKS_PER_SM_FOR_SEGMENTS * multiprocessors() : INT32_MAX;
  with_order_among<u8, u16, u32, u64, u128>(p, [&](auto order) {
    using Order = decltype(order);
    const auto select = [&](auto shape) {
      const Grid grid = {minimum(sortlab_ranges(&p), most_blocks), shape.THREADS,
                         sizeof(BlockSelector<decltype(shape), Order>), levels.count > 1};
      launch(levels.count > 1 ? select_ranges<decltype(shape), Order, true>
                              : select_ranges<decltype(shape), Order, false>,
             grid, stream, {p, b, order}, levels, shortest);
    };
    wants_small_blocks(p, levels) ? select(SmallShape{}) : select(LargeShape<typename Order::Key>{});
  });
}

SORTLAB_VARIANT(top_k, radix_select) = make_segmented_variant<SORTLAB_TOP_K, supports, no_scratch, enqueue>({
    .name = "radix_select",
    .summary = "a block narrows each row down by histograms, and sorts what is left",
    .serves = "rows or segments, k up to 4096 (2048 for i128), every key and value type",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
});

} // namespace sortlab
