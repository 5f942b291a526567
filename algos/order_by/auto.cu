// Order-by in rounds. The bits that the columns use are packed into words (device/packed_rows.cuh), and all
// rows are sorted by their first word. Each later round sorts only the groups that still tie, as segments, by
// their next word.
//
// Without strings, the types bound the number of rounds, so all are enqueued, and those that have nothing to
// do sort empty segments. With strings, the host waits after each round to learn how many rows still tie.
// Once they are few, the comparator finishes them, so that a few long strings do not cost a round for every
// seven bytes.
//
// Cost: two reads of the columns' leading bits and one sort of words with indices; then, for each further
// word, a gather and a segmented sort of the rows that tie up to it.
#include "core/delegate.cuh"
#include "order_by/compared_rows.cuh"
#include "order_by/ties.cuh"

extern "C" const sortlab_variant SORTLAB_SYMBOL(sort, auto);

namespace sortlab {
namespace {

const Delegate SORT = {SORTLAB_SYMBOL(sort, auto)};
constexpr int THREADS = TIE_THREADS;
// The more rounds some rows have outlasted, the more they are likely to need.
constexpr i64 COMPARED_FOR_EACH_ROUND = 512, MOST_COMPARED = 1 << 15;

template <class Word>
__global__ void __launch_bounds__(THREADS) pack_first_words(RowWords words, Word *out, i64 n) {
  if (const i64 row = i64(blockIdx.x) * THREADS + threadIdx.x; row < n)
    out[row] = Word(words.of(u32(row), 0) >> (BitWindow::BITS - 8 * sizeof(Word)));
}

__global__ void __launch_bounds__(THREADS) write_rows(SortedRows sorted, void *out, bool is_wide) {
  for (i64 i = i64(blockIdx.x) * THREADS + threadIdx.x, size = sorted.size(); i < size;
       i += i64(gridDim.x) * THREADS)
    if (is_wide)
      static_cast<u64 *>(out)[sorted.place(u32(i))] = sorted.rows[i];
    else
      static_cast<u32 *>(out)[sorted.place(u32(i))] = sorted.rows[i];
}

Problem sort_of_ties(i64 rows) {
  Problem p = {sizeof p, SORTLAB_SORT, SORTLAB_U64, SORTLAB_VALUE_U32, 1, rows};
  p.features = SORTLAB_SEGMENTED;
  p.segments = rows / 2;
  return p;
}

struct Rounds {
  const Problem &p;
  bool has_strings = sortlab_has_strings(&p), is_wide = p.value == SORTLAB_VALUE_INDEX64;
  i64 most = p.n > 1 ? ceil_div(PackedRows::most_bits(p), RowWords{nullptr, has_strings}.bits()) : 1;
  Problem first_sort = {
      sizeof p, SORTLAB_SORT, PackedRows::most_bits(p) <= 32 ? SORTLAB_U32 : SORTLAB_U64, SORTLAB_VALUE_INDEX,
      1,        p.n};

  PackedRows *packed;
  u64 *sorted_words, *of_blocks;
  u32 *sorted_rows;
  TiedRows tied[2] =
      {}; // the rounds take turns, since each reads the last one's list while it writes its own
  Buffers of_sorts = {sizeof of_sorts};

  Rounds(const Problem &problem, ScratchCutter &cutter) : p(problem) {
    const i64 may_tie = most > 1 ? p.n : 0;
    first_sort.seed = p.seed;
    packed = cutter.take<PackedRows>(1);
    sorted_words = cutter.take<u64>(p.n);
    sorted_rows = cutter.take<u32>(is_wide ? p.n : may_tie);
    of_blocks = cutter.take<u64>(MOST_TIE_BLOCKS);
    tied[0] = tied[1] = {.words = cutter.take<u64>(p.n),
                         .rows = cutter.take<u32>(may_tie),
                         .offsets = cutter.take<int32_t>(may_tie / 2 + 1)};
    for (TiedRows &list : tied) {
      list.places = cutter.take<u32>(may_tie);
      list.groups = cutter.take<u32>(may_tie);
      list.count = cutter.take<u32>(1);
    }
    of_sorts.keys_in = tied[0].words;
    of_sorts.keys_out = sorted_words;
    of_sorts.scratch_bytes =
        maximum(maximum(SORT.scratch_bytes(first_sort), SORT.scratch_bytes(sort_of_ties(may_tie))),
                has_strings ? ComparedRows::scratch_bytes(p.n) : 0);
    of_sorts.scratch = cutter.take<char>(i64(of_sorts.scratch_bytes));
  }

  Grid grid_for(i64 rows) const {
    constexpr i64 FEWEST_ROWS_A_THREAD = 4;
    return {minimum(ceil_div(rows, FEWEST_ROWS_A_THREAD * THREADS), MOST_TIE_BLOCKS), THREADS};
  }

  SortedRows sort_by_first_word(const Buffers &b, Stream stream) const {
    const RowWords words = {packed, has_strings};
    const Grid grid = {ceil_div(p.n, THREADS), THREADS};
    if (first_sort.key == SORTLAB_U32)
      launch(pack_first_words<u32>, grid, stream, words, reinterpret_cast<u32 *>(tied[0].words), p.n);
    else
      launch(pack_first_words<u64>, grid, stream, words, tied[0].words, p.n);
    Buffers own = of_sorts;
    own.values_out = is_wide ? sorted_rows : b.values_out;
    SORT.run(first_sort, own, stream);
    const SortedRows sorted = {0, p.n, sorted_words, static_cast<const u32 *>(own.values_out)};
    if (is_wide)
      launch(write_rows, grid_for(p.n), stream, sorted, b.values_out, is_wide);
    return sorted;
  }

  // Returns the path.
  const char *break_ties(SortedRows sorted, const Buffers &b, Stream stream) const {
    const RowWords words = {packed, has_strings};
    Problem sort = sort_of_ties(p.n);
    Buffers own = of_sorts;
    own.values_in = tied[0].rows;
    own.values_out = sorted_rows;
    own.offsets = tied[0].offsets;
    for (i64 round = 1; round < most; ++round) {
      TiedRows next = tied[round % 2];
      next.segments = sort.segments;
      launch(count_ties<>, grid_for(sort.n), stream, sorted, words, of_blocks);
      launch(list_ties<>, grid_for(sort.n), stream, sorted, words, of_blocks, next);
      sorted = {round, p.n, sorted_words, sorted_rows, next.places, next.groups, next.count};

      u32 count = u32(p.n);
      if (has_strings && (!read_back(count, next.count, stream) || count < 2 || count > sort.n))
        break;
      const bool finishes = has_strings && count <= minimum(round * COMPARED_FOR_EACH_ROUND, MOST_COMPARED);
      if (has_strings && SORT.scratch_bytes(sort_of_ties(count)) <= own.scratch_bytes)
        sort = sort_of_ties(count);
      if (finishes)
        ComparedRows::sort(&packed->table, next.rows, sorted_rows, count, own.scratch, nullptr, stream);
      else
        SORT.run(sort, own, stream);
      launch(write_rows, grid_for(count), stream, sorted, b.values_out, is_wide);
      if (finishes)
        return "words+comparator";
    }
    return most > 1 ? "words" : "one_word";
  }
};

bool supports(const Problem *p) { return p->config == 0 && p->n <= INT32_MAX; }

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
  survey_table(p, b, rounds.packed, nullptr, stream);
  return took(rounds.break_ties(rounds.sort_by_first_word(b, stream), b, stream));
}

constexpr int64_t EDGES[] = {COMPARED_FOR_EACH_ROUND, 0};

} // namespace

SORTLAB_VARIANT(order_by, auto) = make_variant<SORTLAB_ORDER_BY, supports, scratch_bytes, enqueue>({
    .name = "auto",
    .summary =
        "packs the columns' used bits into words, and sorts the rows that tie by one word after another",
    .serves = "every table of fewer than 2^31 rows",
    .promises = SORTLAB_STABLE | SORTLAB_CAPTURABLE | SORTLAB_WAITS_FOR_STRINGS | SORTLAB_CHECKS_INPUT,
    .edges = EDGES,
});

} // namespace sortlab
