// Order-by in rounds. The bits that the columns use are packed into words (device/packed_rows.cuh), and all
// rows are sorted by their first word. Each later round sorts only the large groups that still tie, as
// segments, by their next word. One last kernel orders the small groups.
//
// Without strings, the types bound the number of rounds, so all are enqueued, and those that have nothing to
// do sort empty segments. With strings, the host waits after each round to learn how many rows still tie.
// If a few outlast many rounds, the comparator finishes them, so that long strings do not cost a round for
// every seven bytes.
//
// Cost: two reads of the columns' leading bits and one sort of words with indices; then, for each further
// word, a gather and a segmented sort of the rows that tie up to it.
#include "block/interpolation_sort.cuh"
#include "core/delegate.cuh"
#include "device/radix/one_pass_sort.cuh"
#include "device/splitters/plan.cuh"
#include "order_by/compared_rows.cuh"
#include "order_by/ties.cuh"

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, auto);

namespace sortlab {
namespace {

const Delegate SORT = {SORTLAB_SYMBOL(sort, auto)};
constexpr int THREADS = TIE_THREADS;
constexpr i64 COMPARED_FROM_ROUND = 16, MOST_COMPARED = 1 << 15;

// A row's bits often fit 32, which sort twice as fast, but only the device learns that. From this many rows
// on, that pays for enqueueing a sort of each width.
constexpr i64 EITHER_WIDTH_FROM = 1 << 19;
constexpr sortlab_config CONFIGS[] = {{"either_width", 0, 0}, {}}; // lets small tables reach that
enum Width : u32 { NARROW = 1, WIDE, EITHER };
using NarrowTile = RadixTile<Order<u32, Kind::INTEGER>, u32>;
using WideSorter = LargeInterpolationSort<Order<u64, Kind::EITHER>>;

constexpr int PACKED_TOGETHER = 4;

template <int ROWS>
__global__ void __launch_bounds__(THREADS)
    pack_first_words(RowWords words, Width width, u32 *chosen, u64 *out, i64 n) {
  follow_previous_kernel();
  const i64 first = i64(blockIdx.x) * ROWS * THREADS;
  const StripedRows<ROWS> own(first, n);
  BitWindow<ROWS> window = {};
  if constexpr (ROWS == 1)
    window.words[0] = words.of(u32(own.rows[0]), 0);
  else
    window = words.packed->window(own.rows, 0);
  if (width == EITHER)
    width = window.at <= 32 ? NARROW : WIDE;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *chosen = width;
    *words.fixed_bits = words.packed->fixed_bits();
  }
  UNROLL
  for (int i = 0; i < ROWS; ++i)
    if (const i64 row = first + i * THREADS + threadIdx.x; row < n && width == NARROW)
      reinterpret_cast<u32 *>(out)[row] = u32(window.words[i] >> 32);
    else if (row < n)
      out[row] = window.words[i];
}

__global__ void __launch_bounds__(THREADS) write_rows(SortedRows sorted, RowNumbers out) {
  follow_previous_kernel();
  for (i64 i = i64(blockIdx.x) * THREADS + threadIdx.x, size = sorted.size(); i < size;
       i += i64(gridDim.x) * THREADS)
    out.put(sorted.place(u32(i)), sorted.rows[i]);
}

Problem sort_of_ties(i64 rows) {
  Problem p = {sizeof p, SORTLAB_SORT, SORTLAB_U64, SORTLAB_VALUE_U32, 1, rows};
  p.features = SORTLAB_SEGMENTED;
  p.segments = rows / (SMALL_GROUP + 1);
  return p;
}

struct Rounds {
  const Problem &p;
  bool has_strings = sortlab_has_strings(&p), is_wide = p.value == SORTLAB_VALUE_INDEX64;
  i64 most = p.n > 1 ? ceil_div(PackedRows::most_bits(p), RowWords{.has_strings = has_strings}.bits()) : 1;
  Width width = PackedRows::most_bits(p) <= 32 ? NARROW
                : !has_strings && (p.config > 0 || p.n >= EITHER_WIDTH_FROM) &&
                        SplitterPlan<WideSorter>::supports(first_sort(WIDE))
                    ? EITHER
                    : WIDE;

  PackedRows *packed;
  RowWords words;
  TieMark *marks;
  u64 *sorted_words, *of_blocks;
  u32 *sorted_rows, *chosen_width;
  TiedRows tied[2] =
      {}; // the rounds take turns, since each reads the last one's list while it writes its own
  Buffers of_sorts = {sizeof of_sorts};

  Rounds(const Problem &problem, ScratchCutter &cutter) : p(problem) {
    const i64 may_tie = most > 1 ? p.n : 0;
    packed = cutter.take<PackedRows>(1);
    chosen_width = cutter.take<u32>(1);
    words = {packed, cutter.take<u32>(1), has_strings};
    marks = cutter.take<TieMark>(may_tie);
    sorted_words = cutter.take<u64>(p.n);
    sorted_rows = cutter.take<u32>(is_wide ? p.n : may_tie);
    of_blocks = cutter.take<u64>(MOST_TIE_BLOCKS);
    tied[0] = tied[1] = {.words = cutter.take<u64>(p.n),
                         .rows = cutter.take<u32>(may_tie),
                         .offsets = cutter.take<int32_t>(sort_of_ties(may_tie).segments + 1)};
    for (TiedRows &list : tied) {
      list.places = cutter.take<u32>(may_tie);
      list.groups = cutter.take<u32>(may_tie);
      list.count = cutter.take<u32>(1);
    }
    of_sorts.keys_in = tied[0].words;
    of_sorts.keys_out = sorted_words;
    const size_t first_bytes = width == EITHER
                                   ? maximum(OnePassScratch(first_sort(NARROW), nullptr).bytes,
                                             SplitterPlan<WideSorter>::scratch_bytes(first_sort(WIDE)))
                                   : SORT.scratch_bytes(first_sort(width));
    of_sorts.scratch_bytes = maximum(maximum(first_bytes, SORT.scratch_bytes(sort_of_ties(may_tie))),
                                     has_strings ? ComparedRows::scratch_bytes(p.n) : 0);
    of_sorts.scratch = cutter.take<char>(i64(of_sorts.scratch_bytes));
  }

  Problem first_sort(Width of_words) const {
    Problem sort = {
        sizeof sort, SORTLAB_SORT, of_words == NARROW ? SORTLAB_U32 : SORTLAB_U64, SORTLAB_VALUE_INDEX,
        1,           p.n};
    sort.seed = p.seed;
    return sort;
  }

  // Without strings most rounds are empty, and then few blocks end sooner.
  Grid grid_for(i64 rows) const {
    return {minimum(ceil_div(rows, THREADS), MOST_TIE_BLOCKS / (has_strings ? 1 : 4)), THREADS, 0, true};
  }

  SortedRows sort_by_first_word(const Buffers &b, Stream stream) const {
    launch(has_strings ? pack_first_words<1> : pack_first_words<PACKED_TOGETHER>,
           {ceil_div(p.n, (has_strings ? 1 : PACKED_TOGETHER) * THREADS), THREADS, 0, true}, stream, words,
           width, chosen_width, tied[0].words, p.n);
    Buffers own = of_sorts;
    own.values_out = is_wide ? sorted_rows : b.values_out;
    if (const Problem narrow = first_sort(NARROW), wide = first_sort(WIDE); width == EITHER) {
      sort_by_digits<NarrowTile>(narrow, own, NarrowTile::Order::of(narrow), stream, {chosen_width, NARROW});
      sort_by_splitters<WideSorter>(wide, own, WideSorter::Order::of(wide), stream, {chosen_width, WIDE});
    } else {
      SORT.run(first_sort(width), own, stream);
    }
    const SortedRows sorted = {0, p.n, sorted_words, static_cast<const u32 *>(own.values_out)};
    if (is_wide)
      launch(write_rows, grid_for(p.n), stream, sorted, {b.values_out, is_wide});
    return sorted;
  }

  // Returns the path.
  const char *break_ties(SortedRows sorted, const Buffers &b, Stream stream) const {
    Problem sort = sort_of_ties(p.n);
    Buffers own = of_sorts;
    own.values_in = tied[0].rows;
    own.values_out = sorted_rows;
    own.offsets = tied[0].offsets;
    for (i64 round = 1; round < most; ++round) {
      TiedRows next = tied[round % 2];
      next.segments = sort.segments;
      launch(mark_ties<>, grid_for(sort.n), stream, sorted, words, marks, of_blocks);
      if (sort.segments == 0)
        break;
      launch(list_large_groups<>, grid_for(sort.n), stream, sorted, words, marks, of_blocks, next);
      sorted = {round, p.n, sorted_words, sorted_rows, next.places, next.groups, next.count};

      u32 count = u32(p.n);
      if (has_strings && (!read_back(count, next.count, stream) || count < 2 || count > sort.n))
        break;
      const bool finishes = has_strings && round >= COMPARED_FROM_ROUND && count <= MOST_COMPARED;
      if (has_strings && SORT.scratch_bytes(sort_of_ties(count)) <= own.scratch_bytes)
        sort = sort_of_ties(count);
      if (finishes)
        ComparedRows::sort(&packed->table, next.rows, sorted_rows, count, own.scratch, nullptr, stream);
      else
        SORT.run(sort, own, stream);
      launch(write_rows, grid_for(count), stream, sorted, {b.values_out, is_wide});
      if (finishes)
        return "words+comparator";
    }
    return most > 1 ? "words" : "one_word";
  }
};

bool supports(const Problem *p) { return p->config <= 1 && p->n <= INT32_MAX; }

size_t scratch_bytes(const Problem *p) {
  ScratchCutter cutter = {nullptr};
  const Rounds rounds(*p, cutter);
  return cutter.used;
}

sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  ScratchCutter cutter = {b.scratch};
  const Rounds rounds(p, cutter);
  if (rounds.has_strings && is_capturing(stream))
    return {SORTLAB_UNSUPPORTED, 0, "an order-by with strings waits for the GPU, so a graph cannot hold it"};
  survey_table(p, b, rounds.packed, stream);
  const char *path = rounds.break_ties(rounds.sort_by_first_word(b, stream), b, stream);
  if (rounds.most > 1)
    launch(settle_small_groups<>,
           {minimum(ceil_div(p.n, SETTLED_STRETCH), MOST_TIE_BLOCKS / 2), SETTLING_THREADS, 0, true}, stream,
           rounds.words, rounds.marks, {b.values_out, rounds.is_wide}, u32(p.n));
  return took(path);
}

constexpr int64_t EDGES[] = {SMALL_GROUP, SETTLED_STRETCH, SHORTEST_SPLIT_ROW, 0};

} // namespace

SORTLAB_VARIANT(order_by, auto) = make_variant<SORTLAB_ORDER_BY, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary =
        "packs the columns' used bits into words, and sorts the rows that tie by one word after another",
    .serves = "every table of fewer than 2^31 rows",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_WAITS_FOR_STRINGS | SORTLAB_CHECKS_INPUT,
    .configs = CONFIGS,
    .edges = EDGES,
});

} // namespace sortlab
