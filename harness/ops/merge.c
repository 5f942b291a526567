// Merging two sorted arrays. On a tie the left item goes first.
#include "check/answer.h"
#include "inputs/user_input.h"
#include "plan/suite.h"

#include <inttypes.h>
#include <math.h>

// Two files keep their own proportion.
static void complete_problem(const test_case *c, sortlab_problem *p) {
  if (c->at[AXIS_LEFT] != NOT_APPLICABLE)
    p->left_n = p->n * c->at[AXIS_LEFT] / WHOLE_SHARE;
  else if (dataset_items(c->data) > 0)
    p->left_n = (int64_t)((__int128)p->n * c->data->files[0].items.count / dataset_items(c->data));
}

static const char *conflict(const test_case *c, const sortlab_problem *p) {
  const sortlab_key left = sortlab_input_side(p, false).key, right = sortlab_input_side(p, true).key;
  if (!sortlab_key_widens(left, p->key) || !sortlab_key_widens(right, p->key))
    return "each input of a merge must fit --key: a narrower integer into a wider one, or f32 into f64";
  if (c->at[AXIS_OVERLAP] != OVERLAP_FULL && left != right)
    return "--overlap needs one key type on both sides";
  if (p->discard > SORTLAB_DISCARD_VALUES)
    return "a merge can discard keys or values, and not selected or rejected";
  if (p->discard != SORTLAB_DISCARD_NOTHING && p->value == SORTLAB_VALUE_NONE)
    return "a merge without values has only one output, so it cannot discard one";
  return NULL;
}

// Sorts the keys of both sides together, and deals the front to one and the rear to the other.
static void separate_sides(const ref_order *order, array front, array rear) {
  array all = array_new(front.count + rear.count, front.width);
  copy_bytes(all.data, front.data, array_bytes(front));
  copy_bytes(array_at(all, front.count), rear.data, array_bytes(rear));
  sort_rows(order, all, (array){0}, all.count);
  copy_bytes(front.data, all.data, array_bytes(front));
  copy_bytes(rear.data, array_at(all, front.count), array_bytes(rear));
  array_free(&all);
}

static ref_order side_order(const input *in, bool right) {
  return input_order(in, sortlab_input_side(&in->problem, right).key);
}

static void generate(const input_source *from, input *in) {
  const int64_t overlap = from->c->at[AXIS_OVERLAP];
  for (int right = 0; right < 2; ++right) {
    input_generate_side(from, in, right);
    const ref_order order = side_order(in, right);
    const array keys = in->arrays[keys_role(right)];
    if (overlap == OVERLAP_FULL)
      sort_rows(&order, keys, (array){0}, keys.count);
  }
  if (overlap != OVERLAP_FULL) {
    const ref_order order = side_order(in, false);
    const bool right_first = overlap == OVERLAP_RIGHT_FIRST;
    separate_sides(&order, in->arrays[keys_role(right_first)], in->arrays[keys_role(!right_first)]);
  }
}

// The keys of a side in the type of the output. If that takes a new array, `converted` is set to it as well.
static array widened_keys(const input *in, bool right, const ref_order *wide, array *converted) {
  const array keys = in->arrays[keys_role(right)];
  if (keys.width == wide->width)
    return keys;
  const ref_order narrow = side_order(in, right);
  *converted = array_new(keys.count, wide->width);
  ref_widen(&narrow, keys.data, wide, converted->data, keys.count);
  return *converted;
}

static void solve(const input *in, sortlab_layout layout, answer *a) {
  (void)layout;
  array converted[2] = {0}, values[2];
  ref_items sides[2];
  for (int right = 0; right < 2; ++right) {
    values[right] = output_values(in, right);
    sides[right] = items_of(widened_keys(in, right, &a->order, &converted[right]), values[right]);
  }
  ref_merge(&a->order, sides[0], sides[1], answer_new_items(in, a));
  for (int right = 0; right < 2; ++right) {
    array_free(&converted[right]);
    array_free(&values[right]);
  }
}

static double log2_factorial(int64_t n) { return lgamma((double)n + 1) / M_LN2; }

static double comparison_bound(const input *in) {
  const sortlab_problem *p = &in->problem;
  return log2_factorial(p->n) - log2_factorial(p->left_n) - log2_factorial(p->n - p->left_n);
}

// How often the output changes sides, from just after left item `begin - 1` up to left item `end - 1`.
static int64_t side_changes(const ref_order *order, const array sides[2], int64_t begin, int64_t end) {
  int64_t next[2] = {begin, 0}, changes = 0;
  for (int64_t past = begin > 0 ? sides[1].count : 0; next[1] < past;) {
    const int64_t middle = (next[1] + past) / 2;
    if (ref_compare(order, array_at(sides[1], middle), array_at(sides[0], begin - 1)) < 0)
      next[1] = middle + 1;
    else
      past = middle;
  }
  for (int previous = begin > 0 ? 0 : -1; next[0] < end && next[1] < sides[1].count;) {
    const int right = ref_compare(order, array_at(sides[1], next[1]), array_at(sides[0], next[0])) < 0;
    changes += right != previous;
    previous = right;
    ++next[right];
  }
  return changes;
}

// Wherever the output changes sides, those two neighbours must have been compared. A three-way comparison can
// settle two such changes at once, so half of them are counted. A large merge is sampled, which can only
// lower that.
static int64_t fewest_comparisons(const input *in, const answer *a) {
  enum { PARTS = 64, MOST_IN_PART = 1 << 16 };
  array converted[2] = {0};
  const array sides[] = {widened_keys(in, false, &a->order, &converted[0]),
                         widened_keys(in, true, &a->order, &converted[1])};
  int64_t runs = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : runs) if (in->problem.n >= PARALLEL_FROM)
  for (int64_t part = 0; part < PARTS; ++part) {
    const int64_t begin = sides[0].count * part / PARTS, end = sides[0].count * (part + 1) / PARTS;
    runs += side_changes(&a->order, sides, begin, end - begin < MOST_IN_PART ? end : begin + MOST_IN_PART);
  }
  array_free(&converted[0]);
  array_free(&converted[1]);
  return (runs + 1) / 2;
}

static void add_conversions(suite *s) {
  static const int64_t widenings[][3] = {{SORTLAB_I32, SORTLAB_U32, SORTLAB_I64},
                                         {SORTLAB_U8, SORTLAB_I16, SORTLAB_I64},
                                         {SORTLAB_I8, SORTLAB_U16, SORTLAB_I64},
                                         {SORTLAB_F32, SORTLAB_F64, SORTLAB_F64},
                                         {SORTLAB_I64, SORTLAB_U64, SORTLAB_I128}};
  for (int i = 0; i < COUNT_OF(widenings); ++i)
    ADD(s, {AXIS_LEFT_KEY, widenings[i][0]}, {AXIS_RIGHT_KEY, widenings[i][1]}, {AXIS_KEY, widenings[i][2]},
        {AXIS_DIST, DIST_EXTREMES});
  ADD(s, {AXIS_VALUE, SORTLAB_VALUE_U64}, {AXIS_LEFT_VALUE, SORTLAB_VALUE_U32});
  ADD(s, {AXIS_VALUE, SORTLAB_VALUE_U64}, {AXIS_RIGHT_VALUE, SORTLAB_VALUE_U32});
}

// Every conversion on each side, alone and beside an empty side, and each pair of narrow integer types.
static void add_every_conversion(suite *s) {
  const setting extremes = {AXIS_DIST, DIST_EXTREMES, PREFERRED};
  for (sortlab_key from = SORTLAB_I8; from <= SORTLAB_F64; ++from)
    for (sortlab_key to = SORTLAB_I8; to <= SORTLAB_F64; ++to) {
      for (int right = 0; from != to && sortlab_key_widens(from, to) && right < 2; ++right) {
        const setting wide = {AXIS_KEY, to}, narrow = {right ? AXIS_RIGHT_KEY : AXIS_LEFT_KEY, from};
        ADD_LIGHT(s, wide, narrow, extremes);
        ADD_LIGHT(s, wide, narrow, extremes, {AXIS_LEFT, right ? 0 : WHOLE_SHARE});
      }
      if (from < SORTLAB_I64 && to < SORTLAB_I64)
        ADD_LIGHT(s, {AXIS_KEY, SORTLAB_I64}, {AXIS_LEFT_KEY, from}, {AXIS_RIGHT_KEY, to}, extremes);
    }
}

// Ties across the sides of a long merge, for each output and direction, down to one side being empty.
static void add_lopsided_ties(suite *s) {
  static const int64_t shares[] = {0, PERCENT, WHOLE_SHARE / 2, WHOLE_SHARE - PERCENT, WHOLE_SHARE};
  for (int i = 0; i < COUNT_OF(shares); ++i)
    for (int64_t discard = 0; discard <= SORTLAB_DISCARD_VALUES; ++discard)
      for (int64_t order = 0; order < 2; ++order)
        ADD_LIGHT(s, {AXIS_LEFT, shares[i]}, {AXIS_DISCARD, discard}, {AXIS_ORDER, order},
                  {AXIS_DIST, DIST_FEW_UNIQUE}, suite_size(s, PAST_TILES), INDEXED);
}

// Sides of these lengths, with the keys interleaved and with either side wholly first.
static void add_sides(suite *s, int64_t n, int64_t left_n) {
  for (int64_t overlap = OVERLAP_FULL; left_n >= 0 && left_n <= n && overlap <= OVERLAP_RIGHT_FIRST;
       ++overlap)
    if (overlap == OVERLAP_FULL || (s->is_thorough && left_n > 0 && left_n < n))
      ADD_LIGHT(s, {AXIS_N, n}, {AXIS_LEFT, share_of(left_n, n)}, {AXIS_OVERLAP, overlap},
                {AXIS_DIST, DIST_UNIFORM, PREFERRED}, INDEXED, {AXIS_KEY, SORTLAB_U32, PREFERRED});
}

static void add_cases(suite *s) {
  add_conversions(s);
  if (s->is_thorough) {
    add_every_conversion(s);
    add_lopsided_ties(s);
  }
  const int64_t sizes[] = {suite_at_most(s, 400), 2, 7, suite_at_most(s, 2 * s->tile + 5)};
  for (int i = 0; i < (s->is_thorough ? COUNT_OF(sizes) : 1); ++i) {
    const int64_t n = sizes[i], lengths[] = {0, 1, 2, 32, 256, s->tile};
    for (int k = 0; k < (s->is_thorough ? COUNT_OF(lengths) : 2); ++k) {
      add_sides(s, n, lengths[k]);
      add_sides(s, n, n - lengths[k]);
    }
  }
  for (int64_t overlap = OVERLAP_LEFT_FIRST; overlap <= OVERLAP_RIGHT_FIRST; ++overlap)
    for (int64_t order = 0; order < 2; ++order) { // strictly before, and with ties across the border
      ADD(s, {AXIS_OVERLAP, overlap}, {AXIS_ORDER, order}, {AXIS_DIST, DIST_UNIFORM},
          {AXIS_KEY, SORTLAB_I64, PREFERRED});
      ADD(s, {AXIS_OVERLAP, overlap}, {AXIS_ORDER, order}, {AXIS_DIST, DIST_FEW_UNIQUE}, {AXIS_N, sizes[0]},
          INDEXED);
    }
  ADD(s, {AXIS_DISCARD, SORTLAB_DISCARD_KEYS});
  ADD(s, {AXIS_DISCARD, SORTLAB_DISCARD_VALUES});
}

static void require_sorted(const input *in, bool right, const char *path) {
  const sortlab_key type = sortlab_input_side(&in->problem, right).key;
  const ref_order order = side_order(in, right);
  const array keys = in->arrays[keys_role(right)];
  for (int64_t i = 1; i < keys.count; ++i)
    if (ref_compare(&order, array_at(keys, i - 1), array_at(keys, i)) > 0) {
      text pair = {0};
      key_format(&pair, type, array_at(keys, i));
      text_add(&pair, " follows ");
      key_format(&pair, type, array_at(keys, i - 1));
      fail("a merge needs sorted inputs, but '%s' is not %s at position %" PRId64 ": %s", path,
           order.descending ? "descending" : "ascending", i, pair.chars);
    }
}

static void complete_input(const user_files *files, const test_case *c, input *in) {
  (void)c;
  in->problem.left_n = in->arrays[SORTLAB_KEYS_IN].count;
  require_sorted(in, false, files->keys[0]);
  require_sorted(in, true, files->keys[1]);
}

const operation merge_operation = {.axes = AXIS_BIT(AXIS_ORDER) | AXIS_BIT(AXIS_LEFT) |
                                           AXIS_BIT(AXIS_DISCARD) | AXIS_BIT(AXIS_LEFT_KEY) |
                                           AXIS_BIT(AXIS_RIGHT_KEY) | AXIS_BIT(AXIS_LEFT_VALUE) |
                                           AXIS_BIT(AXIS_RIGHT_VALUE) | AXIS_BIT(AXIS_OVERLAP),
                                   .sides = 2,
                                   .takes_sorted = true,
                                   .complete_problem = complete_problem,
                                   .conflict = conflict,
                                   .generate = generate,
                                   .solve = solve,
                                   .follow_edit = move_edited_item,
                                   .first_unexplained = first_wrong_run_of_ties,
                                   .comparison_bound = comparison_bound,
                                   .fewest_comparisons = fewest_comparisons,
                                   .add_cases = add_cases,
                                   .usual_value = SORTLAB_VALUE_INDEX,
                                   .complete_input = complete_input,
                                   .output_files = keys_and_values_files};
