// Sorting each row or segment, stably.
#include "check/answer.h"
#include "plan/segment_cases.h"

#include <math.h>

static const char *conflict(const test_case *c, const sortlab_problem *p) {
  if (p->has_bit_range && p->key > SORTLAB_I128)
    return "--bits needs integer keys";
  if (p->end_bit > 8 * sortlab_key_bytes(p->key))
    return "--bits reaches past the width of the key";
  if (p->comparator == SORTLAB_COMPARE_TABLE && (p->key != SORTLAB_U32 || p->has_bit_range))
    return "--comparator table needs u32 keys and all their bits";
  if (p->comparator == SORTLAB_COMPARE_TABLE && c->data)
    return "--comparator table needs generated keys";
  return segments_conflict(c, p);
}

static void complete_problem(const test_case *c, sortlab_problem *p) {
  enum { MOST_TABLE_ENTRIES = 1 << 20 };
  segments_complete_problem(c, p);
  if (p->comparator == SORTLAB_COMPARE_TABLE)
    p->table_entries = p->n < MOST_TABLE_ENTRIES ? p->n + 1 : MOST_TABLE_ENTRIES;
}

static void add_table(const input_source *from, input *in) {
  const array keys = in->arrays[SORTLAB_KEYS_IN];
  const uint32_t entries = (uint32_t)in->problem.table_entries;
  in->arrays[SORTLAB_TABLE] = source_values(from, SORTLAB_TABLE, entries, sizeof(uint32_t));
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < keys.count; ++i)
    ((uint32_t *)keys.data)[i] %= entries;
}

static void generate(const input_source *from, input *in) {
  input_generate_side(from, in, false);
  if (in->problem.comparator == SORTLAB_COMPARE_TABLE)
    add_table(from, in);
  segments_generate(from, in);
}

static void solve(const input *in, sortlab_layout layout, answer *a) {
  (void)layout;
  a->arrays[SORTLAB_KEYS_OUT] = array_copy(in->arrays[SORTLAB_KEYS_IN]);
  a->arrays[SORTLAB_VALUES_OUT] = output_values(in, false);
  sort_ranges(in, &a->order, a->arrays[SORTLAB_KEYS_OUT], a->arrays[SORTLAB_VALUES_OUT]);
  if (sortlab_is_segmented(&in->problem)) {
    a->slots = 0;
    a->unwritten_front = offset_at(in->arrays[SORTLAB_OFFSETS], 0);
    a->unwritten_back = in->problem.n - last_offset(in->arrays[SORTLAB_OFFSETS]);
  }
}

static double log2_of_orders(double n, double k) {
  (void)k;
  return lgamma(n + 1) / M_LN2;
}

static double comparison_bound(const input *in) { return sum_over_ranges(in, log2_of_orders); }

// With fewer than n - 1 comparisons, a row falls into two groups that were never compared.
static double links_in_range(double n, double k) {
  (void)k;
  return n - 1;
}

static int64_t fewest_comparisons(const input *in, const answer *a) {
  (void)a;
  const sortlab_problem *p = &in->problem;
  return p->has_bit_range && p->begin_bit == p->end_bit ? 0 : (int64_t)sum_over_ranges(in, links_in_range);
}

static void add_bit_ranges(suite *s) {
  static const int64_t ranges[] = {BIT_RANGE(0, 0),  BIT_RANGE(8, 32), BIT_RANGE(0, 8),
                                   BIT_RANGE(3, 19), BIT_RANGE(5, 25), BIT_RANGE(32, 32)};
  for (int i = 0; i < (s->is_thorough ? COUNT_OF(ranges) : 2); ++i) {
    ADD(s, {AXIS_BITS, ranges[i]}, {AXIS_KEY, SORTLAB_U32, PREFERRED}, {AXIS_N, 29, PREFERRED});
    ADD(s, {AXIS_BITS, ranges[i]}, {AXIS_N, suite_at_most(s, 2 * s->tile + 5)},
        {AXIS_KEY, SORTLAB_I32, PREFERRED});
  }
}

// For each width: no bits, one bit, part of a digit, a digit across the key's middle, and its middle half.
// Radix sorts change their passes with the range, and their kernels with the length and the values.
static void add_ranges_of_each_width(suite *s) {
  for (sortlab_key key = SORTLAB_I8; !sortlab_key_is_float(key); ++key) {
    const int64_t bits = 8 * (int64_t)sortlab_key_bytes(key), middle = bits / 2;
    const int64_t ranges[] = {BIT_RANGE(3, 3),
                              BIT_RANGE(bits - 1, bits),
                              BIT_RANGE(0, 4),
                              BIT_RANGE(middle - 3, middle + 3),
                              BIT_RANGE(bits / 4, 3 * bits / 4),
                              BIT_RANGE(1, bits - 2)};
    for (int i = 0; i < COUNT_OF(ranges); ++i) {
      const setting type = {AXIS_KEY, key}, range = {AXIS_BITS, ranges[i]};
      ADD(s, type, range);
      ADD_LIGHT(s, type, range, suite_size(s, PAST_TILES),
                {AXIS_VALUE, (key + i) % 2 ? SORTLAB_VALUE_INDEX : SORTLAB_VALUE_NONE, PREFERRED});
    }
  }
}

// A comparison network that sorts every input of zeros and ones sorts everything.
static void add_zeros_and_ones(suite *s) {
  const int64_t longest = s->is_thorough ? 8 : 4;
  for (int64_t n = 2; n <= longest; ++n) {
    const int64_t inputs = (int64_t)1 << n;
    if (s->takes_rows)
      ADD(s, {AXIS_N, n}, {AXIS_ROWS, inputs}, {AXIS_DIST, DIST_ZERO_ONE},
          {AXIS_KEY, SORTLAB_U32, PREFERRED});
    for (int64_t bits = 0; !s->takes_rows && bits < inputs; ++bits)
      if (!ADD_LIGHT(s, {AXIS_N, n}, {AXIS_DIST, DIST_SEED_BITS}, {AXIS_SEED, bits},
                     {AXIS_KEY, SORTLAB_U32, PREFERRED}))
        break;
  }
}

static void add_cases(suite *s) {
  add_bit_ranges(s);
  if (s->is_thorough)
    add_ranges_of_each_width(s);
  const setting table = {AXIS_COMPARATOR, SORTLAB_COMPARE_TABLE}, key = {AXIS_KEY, SORTLAB_U32};
  for (int64_t order = 0; order <= s->is_thorough; ++order)
    ADD(s, table, key, {AXIS_ORDER, order, PREFERRED}, suite_size(s, 300), {AXIS_ROWS, 3, PREFERRED});
  add_zeros_and_ones(s);
  add_segment_cases(s);
}

const operation sort_operation = {.axes = AXIS_BIT(AXIS_ORDER) | AXIS_BIT(AXIS_BITS) |
                                          AXIS_BIT(AXIS_COMPARATOR) | AXIS_BIT(AXIS_SEGMENTS),
                                  .has_rows = true,
                                  .sides = 1,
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
                                  .output_files = keys_and_values_files};
