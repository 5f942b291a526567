// Sorting each row, stably.
#include "check/answer.h"
#include "plan/suite.h"

#include <math.h>

static const char *conflict(const test_case *c, const sortlab_problem *p) {
  if (p->has_bit_range && sortlab_key_is_float(p->key))
    return "--bits needs integer keys";
  if (p->end_bit > 8 * sortlab_key_bytes(p->key))
    return "--bits reaches past the width of the key";
  if (p->comparator == SORTLAB_COMPARE_TABLE && (p->key != SORTLAB_U32 || p->has_bit_range))
    return "--comparator table needs u32 keys and all their bits";
  return p->comparator == SORTLAB_COMPARE_TABLE && c->data ? "--comparator table needs generated keys" : NULL;
}

static void add_table(const input_recipe *recipe, input *in) {
  enum { TABLE_ENTRIES = 1 << 20 };
  const array keys = in->arrays[SORTLAB_KEYS_IN];
  const uint32_t entries = in->problem.n < TABLE_ENTRIES ? (uint32_t)in->problem.n + 1 : TABLE_ENTRIES;
  in->arrays[SORTLAB_TABLE] = recipe_values(recipe, SORTLAB_TABLE, entries, sizeof(uint32_t));
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < keys.count; ++i)
    ((uint32_t *)keys.data)[i] %= entries;
}

static void generate(const input_recipe *recipe, input *in) {
  input_generate_side(recipe, in, false);
  if (in->problem.comparator == SORTLAB_COMPARE_TABLE)
    add_table(recipe, in);
}

static void solve(const input *in, sortlab_layout layout, answer *a) {
  (void)layout;
  a->arrays[SORTLAB_KEYS_OUT] = array_copy(in->arrays[SORTLAB_KEYS_IN]);
  a->arrays[SORTLAB_VALUES_OUT] = output_values(in, false);
  sort_rows(&a->order, a->arrays[SORTLAB_KEYS_OUT], a->arrays[SORTLAB_VALUES_OUT], in->problem.n);
}

static double comparison_bound(const sortlab_problem *p) {
  return (double)p->rows * (lgamma((double)p->n + 1) / M_LN2);
}

// With fewer than n - 1 comparisons, a row falls into two groups that were never compared.
static int64_t fewest_comparisons(const input *in, const answer *a) {
  (void)a;
  const sortlab_problem *p = &in->problem;
  const bool nothing_to_compare = sortlab_is_empty(p) || (p->has_bit_range && p->begin_bit == p->end_bit);
  return nothing_to_compare ? 0 : p->rows * (p->n - 1);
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
}

const operation sort_operation = {.axes =
                                      AXIS_BIT(AXIS_ORDER) | AXIS_BIT(AXIS_BITS) | AXIS_BIT(AXIS_COMPARATOR),
                                  .has_rows = true,
                                  .sides = 1,
                                  .conflict = conflict,
                                  .generate = generate,
                                  .solve = solve,
                                  .ties_may_permute = true,
                                  .comparison_bound = comparison_bound,
                                  .fewest_comparisons = fewest_comparisons,
                                  .add_cases = add_cases,
                                  .usual_value = SORTLAB_VALUE_INDEX,
                                  .output_files = keys_and_values_files};
