// Sorting each row, stably.
#include "check/answer.h"
#include "inputs/distributions.h"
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

static void add_table(input *in, uint64_t seed) {
  enum { TABLE_ENTRIES = 1 << 20 };
  const array keys = in->arrays[SORTLAB_KEYS_IN];
  const uint32_t entries = in->problem.n < TABLE_ENTRIES ? (uint32_t)in->problem.n + 1 : TABLE_ENTRIES;
  in->arrays[SORTLAB_TABLE] = generate_values(entries, 4, seed);
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < keys.count; ++i)
    ((uint32_t *)keys.data)[i] %= entries;
}

static void generate(const input_recipe *recipe, input *in) {
  input_generate_side(recipe, in, false);
  if (in->problem.comparator == SORTLAB_COMPARE_TABLE)
    add_table(in, recipe_seed(recipe, SORTLAB_TABLE));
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
  ADD(s, {AXIS_COMPARATOR, SORTLAB_COMPARE_TABLE}, {AXIS_KEY, SORTLAB_U32});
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
