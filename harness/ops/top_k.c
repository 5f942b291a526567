// The first k items of the stable sort of each row or segment.
#include "check/answer.h"
#include "plan/segment_cases.h"

#include <math.h>
#include <string.h>

static const char *conflict(const test_case *c, const sortlab_problem *p) {
  if ((__int128)p->segments * p->k > MAX_ITEMS)
    return "the number of segments times --k is above the limit of 2^40 items";
  return segments_conflict(c, p);
}

static void generate(const input_source *from, input *in) {
  input_generate_side(from, in, false);
  segments_generate(from, in);
}

static int64_t kept_of(item_range range, int64_t slots) {
  return range.end - range.begin < slots ? range.end - range.begin : slots;
}

// Takes the start of each sorted range, and fills the slots that a short segment leaves.
static array cut(const input *in, array sorted, int64_t slots, int filler) {
  const int64_t ranges = sortlab_ranges(&in->problem);
  const array out = array_new(ranges * slots, sorted.width);
#pragma omp parallel for if (out.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < (sorted.width > 0 ? ranges : 0); ++i) {
    const item_range range = input_range(in, i);
    const int64_t kept = kept_of(range, slots);
    memcpy(array_at(out, i * slots), array_at(sorted, range.begin), (size_t)(kept * out.width));
    memset(array_at(out, i * slots + kept), filler, (size_t)((slots - kept) * out.width));
  }
  return out;
}

static void solve(const input *in, sortlab_layout layout, answer *a) {
  (void)layout;
  a->slots = sortlab_top_k_slots(&in->problem);
  a->sorted_keys = array_copy(in->arrays[SORTLAB_KEYS_IN]);
  a->sorted_values = output_values(in, false);
  sort_ranges(in, &a->order, a->sorted_keys, a->sorted_values);
  a->arrays[SORTLAB_KEYS_OUT] = cut(in, a->sorted_keys, a->slots, SORTLAB_FILLER_KEY_BYTE);
  a->arrays[SORTLAB_VALUES_OUT] = cut(in, a->sorted_values, a->slots, SORTLAB_FILLER_VALUE_BYTE);
}

static int64_t first_tying(const ref_order *order, array keys, const void *key) {
  int64_t first = keys.count;
#pragma omp parallel for reduction(min : first) if (keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < keys.count; ++i)
    if (i < first && ref_compare(order, array_at(keys, i), key) == 0)
      first = i;
  return first;
}

// Gives the best item of a range the key of the best one that is worse and loses. That changes the winners,
// which an edit of any item seldom would.
static bool demote_best(input *in, int64_t index, answer *const *answers, int count) {
  const item_range range = input_range(in, index);
  const answer *model = answers[0];
  const array keys = array_view(in->arrays[SORTLAB_KEYS_IN], range.begin, range.end),
              sorted = array_view(model->sorted_keys, range.begin, range.end);
  const int64_t kept = kept_of(range, model->slots),
                best = kept > 0 ? end_of_ties(&model->order, sorted, 0) : 0;
  if (best == 0 || best == sorted.count)
    return false;
  char key[SORTLAB_MOST_KEY_BYTES];
  memcpy(key, array_at(sorted, best > kept ? best : kept - (kept == sorted.count)), (size_t)keys.width);
  const int64_t item = first_tying(&model->order, keys, sorted.data);
  const key_edit edit = {array_view(keys, item, keys.count), range.begin + item, range};
  for (answer *const *a = answers; a < answers + count; ++a) {
    answer whole = {.order = (*a)->order};
    whole.arrays[SORTLAB_KEYS_OUT] = (*a)->sorted_keys;
    whole.arrays[SORTLAB_VALUES_OUT] = (*a)->sorted_values;
    move_item_to_key(&whole, edit, key);
    for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT && whole.arrays[role].width > 0;
         ++role)
      memcpy(array_at((*a)->arrays[role], index * model->slots), array_at(whole.arrays[role], range.begin),
             (size_t)(kept * whole.arrays[role].width));
  }
  memcpy(edit.keys.data, key, (size_t)keys.width);
  return true;
}

// Short ranges take turns, so that the distribution stays the same.
static bool vary(input *in, uint64_t seed, answer *const *answers, int count) {
  const int64_t ranges = sortlab_ranges(&in->problem),
                period = 1 + ITEMS_FOR_EACH_EDIT * ranges / (sortlab_items(&in->problem) + 1);
  bool is_varied = false;
#pragma omp parallel for reduction(| : is_varied) if (ranges > period)
  for (int64_t i = (int64_t)(seed % (uint64_t)period); i < ranges; i += period)
    is_varied |= demote_best(in, i, answers, count);
  return is_varied;
}

// Each run of ties must hold the answer's items. Unless the variant is stable, the last run may take any of
// the items that tie with it.
static bool holds_winners(const answer *a, item_arrays actual, item_arrays sorted, bool is_stable) {
  for (int64_t begin = 0, end; begin < actual.keys.count; begin = end) {
    const int64_t limit = is_stable ? actual.keys.count : sorted.keys.count;
    const int64_t run_end = end_of_ties(&a->order, array_view(sorted.keys, 0, limit), begin);
    end = run_end < actual.keys.count ? run_end : actual.keys.count;
    if (!items_are_among(items_between(actual, begin, end), items_between(sorted, begin, run_end)))
      return false;
  }
  return true;
}

// An unordered output is put in order first. The items are a copy, which may be changed.
static bool is_acceptable(const input *in, const answer *a, uint32_t promises, item_arrays output,
                          int64_t i) {
  const item_arrays sorted = {a->sorted_keys, a->sorted_values};
  const item_range range = input_range(in, i);
  const int64_t first = i * a->slots, filled = first + kept_of(range, a->slots);
  const item_arrays winners = items_between(output, first, filled);
  if (promises & SORTLAB_UNORDERED)
    sort_items(&a->order, winners);
  return items_are_same(items_between(output, filled, first + a->slots),
                        items_between(answer_items(a), filled, first + a->slots)) &&
         holds_winners(a, winners, items_between(sorted, range.begin, range.end), promises & SORTLAB_STABLE);
}

static int64_t first_unexplained(const input *in, const answer *a, uint32_t promises, item_arrays actual) {
  item_arrays output = {array_copy(actual.keys), array_copy(actual.values)};
  int64_t first = INT64_MAX;
#pragma omp parallel for reduction(min : first) if (a->sorted_keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < sortlab_ranges(&in->problem); ++i)
    if (i < first && !is_acceptable(in, a, promises, output, i))
      first = i;
  array_free(&output.keys);
  array_free(&output.values);
  return first == INT64_MAX ? -1 : first * a->slots;
}

// Every key must be read, but of the stored values only the winners'.
static size_t read_bytes(const input *in) {
  const array values = in->arrays[SORTLAB_VALUES_IN];
  const int64_t outputs = sortlab_output_items(&in->problem);
  return array_bytes(in->arrays[SORTLAB_KEYS_IN]) + array_bytes(in->arrays[SORTLAB_OFFSETS]) +
         (size_t)((outputs < values.count ? outputs : values.count) * values.width);
}

// Fussenegger and Gabow's bound for the first k of n in order: n - k + log2(n (n - 1) ... (n - k + 2)).
static double bound_of_range(double n, double k) {
  k = fmin(k, n);
  return n - k + (lgamma(n + 1) - lgamma(n - k + 2)) / M_LN2;
}

static double comparison_bound(const input *in) { return sum_over_ranges(in, bound_of_range); }

// Every loser must be linked to a winner. An unordered top-k of a whole row compares nothing.
static double fewest_in_range(double n, double k) { return n > k ? n - 1 : 0; }

static int64_t fewest_comparisons(const input *in, const answer *a) {
  (void)a;
  return (int64_t)sum_over_ranges(in, fewest_in_range);
}

// k around each likely limit, in a row that is barely longer, and in one that is much longer.
static void add_counts(suite *s) {
  enum { LARGEST = 4096 };
  for (int64_t power = 2; power <= LARGEST; power *= s->is_thorough ? 2 : 16)
    for (int64_t k = power - 1; k <= power + 1; ++k) {
      const setting count = {AXIS_K, k}, rows = {AXIS_ROWS, 3, PREFERRED};
      ADD_LIGHT(s, count, suite_size(s, power), rows, INDEXED);
      ADD_LIGHT(s, count, suite_size(s, 3 * power + 50), rows, INDEXED);
      if (s->is_thorough && k >= power)
        ADD_LIGHT(s, count, suite_size(s, 70 * power + 5), {AXIS_KEY, SORTLAB_F32, PREFERRED}, INDEXED);
    }
  ADD(s, {AXIS_K, 0});
  ADD(s, {AXIS_K, 0}, {AXIS_SEGMENTS, LENGTHS_MIXED, PREFERRED});
  ADD(s, {AXIS_K, 5}, suite_size(s, 3));
}

// What has made other top-k kernels drop winners: more keys in the threshold's bin than a buffer holds, ties
// at the k-th key, winners that equal the padding, and winners that all lie together.
static void add_hard_keys(suite *s) {
  enum { LENGTH = 50000 };
  static const int64_t counts[] = {3, 40, 1000};
  const int64_t shapes[] = {DIST_DENSE,
                            DIST_CONSTANT,
                            DIST_OUTLIER,
                            DIST_SORTED,
                            DIST_REVERSED_TIES,
                            DIST_CLUSTERED,
                            DIST_EXTREMES,
                            WITH_PARAMETER(DIST_FEW_UNIQUE, 2),
                            WITH_PARAMETER(DIST_MASKED_LOGITS, 99.99)};
  for (int i = 0; i < COUNT_OF(shapes); ++i)
    for (int k = 0; k < COUNT_OF(counts); ++k) {
      const setting keys = {AXIS_DIST, shapes[i], PREFERRED}, count = {AXIS_K, counts[k], PREFERRED};
      const setting key = {AXIS_KEY, k == 1 ? SORTLAB_I64 : SORTLAB_F32, PREFERRED};
      const setting order = {AXIS_ORDER, k != 1, PREFERRED};
      ADD_LIGHT(s, keys, count, suite_size(s, k == 0 ? LENGTH : LONG_ROW), key, order, INDEXED);
      ADD_LIGHT(s, keys, count, suite_size(s, counts[k] + 30), key, order, INDEXED);
    }
  for (int64_t k = 1; s->on_gpu && k <= 1024; k *= 32)
    for (int i = 0; i < COUNT_OF(shapes); i += 3)
      ADD(s, {AXIS_DIST, shapes[i], PREFERRED}, {AXIS_K, k, PREFERRED}, suite_size(s, (1 << 22) + 9),
          INDEXED);
}

static void add_cases(suite *s) {
  add_counts(s);
  if (s->is_thorough)
    add_hard_keys(s);
  add_segment_cases(s);
}

const operation top_k_operation = {.axes = AXIS_BIT(AXIS_ORDER) | AXIS_BIT(AXIS_SEGMENTS) | AXIS_BIT(AXIS_K) |
                                           AXIS_BIT(AXIS_WINNERS),
                                   .has_rows = true,
                                   .sides = 1,
                                   .complete_problem = segments_complete_problem,
                                   .conflict = conflict,
                                   .generate = generate,
                                   .solve = solve,
                                   .vary = vary,
                                   .first_unexplained = first_unexplained,
                                   .read_bytes = read_bytes,
                                   .comparison_bound = comparison_bound,
                                   .fewest_comparisons = fewest_comparisons,
                                   .add_cases = add_cases,
                                   .usual_value = SORTLAB_VALUE_INDEX,
                                   .output_files = keys_and_values_files};
