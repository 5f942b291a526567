#include "inputs/segments.h"

#include "inputs/real_numbers.h"
#include "inputs/recipe_keys.h"

#include <string.h>

static const double LOGNORMAL_SIGMA = 1.5;
enum { SHORT_LENGTH = 64 }; // the longest of the segments that `mostly_empty` fills

typedef struct length_law {
  length_kind kind;
  double parameter;
  int64_t items, count;
  int64_t steps; // a recipe, which takes the place of the kind; or 0
} length_law;

static double exponential(double x) { return power_of_two(M_LOG2E * x); }

static int64_t count_of(length_law law) {
  const double items = (double)law.items, parameter = law.parameter, euler = 0.5772;
  switch (law.kind) {
  case LENGTHS_FIXED: return (int64_t)ceil(items / parameter);
  case LENGTHS_UNIFORM: return (int64_t)ceil(2 * items / parameter);
  case LENGTHS_LOGNORMAL:
    return (int64_t)ceil(items / exponential(parameter + LOGNORMAL_SIGMA * LOGNORMAL_SIGMA / 2));
  case LENGTHS_INVERSE: return (int64_t)ceil(items / (M_LN2 * binary_log(parameter + 0.5) + euler));
  case LENGTHS_RMAT: return (int64_t)1 << (63 - __builtin_clzll((uint64_t)(M_SQRT2 * items / parameter) | 1));
  case LENGTHS_ONE_LONG: return 1 + (int64_t)ceil(items / parameter);
  case LENGTHS_MOSTLY_EMPTY: return (int64_t)ceil(2 * items / (1 + SHORT_LENGTH) / (1 - parameter / 100));
  default: return 2 + (int64_t)sqrt(items);
  }
}

static length_law law_of(const test_case *c) {
  const int64_t value = case_value(c, AXIS_SEGMENTS);
  if (is_recipe(value)) {
    const recipe steps = recipe_of(value);
    const recipe_term *count = recipe_find(&steps, SEGMENT_COUNT);
    return (length_law){LENGTHS_COUNT, 0, c->at[AXIS_N],
                        count ? length_in(count->numbers[0], c->at[AXIS_N]) : 1, value};
  }
  length_law law = {(length_kind)name_in(value), axis_parameter(&AXES[AXIS_SEGMENTS], value), c->at[AXIS_N]};
  if (law.kind == LENGTHS_FILE)
    law.count = c->offsets ? c->offsets->offsets.count - 1 : 0;
  else if (law.kind != LENGTHS_NONE)
    law.count = law.items > 0 ? count_of(law) : 1;
  return law;
}

void segments_complete_problem(const test_case *c, sortlab_problem *p) { p->segments = law_of(c).count; }

const char *segments_conflict(const test_case *c, const sortlab_problem *p) {
  if (!sortlab_is_segmented(p))
    return NULL;
  if (p->rows != 1)
    return "segments take the place of rows: give the number of items with --total or --n, in one dimension";
  if (!p->wide_offsets && p->n > INT32_MAX)
    return "2^31 items or more need --offset-type i64";
  if (c->at[AXIS_SEGMENTS] != LENGTHS_FILE)
    return NULL;
  if (!c->offsets || (c->offsets->offsets.width == 8) != p->wide_offsets)
    return "--segments file needs --offsets, which also sets --offset-type";
  return last_offset(c->offsets->offsets) > p->n ? "the offsets pass the end of the keys" : NULL;
}

// Exact for small means, by counting arrivals, and otherwise by the normal approximation.
static int64_t random_poisson(random_stream *random, double mean) {
  enum { EXACT_BELOW = 30 };
  if (mean >= EXACT_BELOW)
    return (int64_t)fmax(0, mean + sqrt(mean) * random_gaussian(random) + 0.5);
  const double limit = exponential(-mean);
  int64_t arrivals = 0;
  double product = random_fraction(random);
  for (; product > limit; ++arrivals)
    product *= random_fraction(random);
  return arrivals;
}

// With Graph500's shares, each bit of an edge's source is 0 with a chance of 0.57 + 0.19.
static int64_t rmat_degree(length_law law, int64_t vertex, random_stream *random) {
  double mean = (double)law.items;
  for (int64_t bit = 1; bit < law.count; bit *= 2)
    mean *= vertex & bit ? 0.24 : 0.76;
  return random_poisson(random, mean);
}

// Empty, short, or next to a likely tile: 2 or 3 times a power of two. Long ones are rare enough that they do
// not take all the items.
static int64_t mixed_length(length_law law, random_stream *random) {
  enum { SHORT = 12 };
  const int64_t kind = random_below(random, 4);
  const int doublings = (int)random_below(random, 64 - __builtin_clzll((uint64_t)law.items / 4 | 1));
  const int64_t near_tile = ((2 + random_below(random, 2)) << doublings) + random_below(random, 3) - 1;
  if (kind == 0)
    return 0;
  return kind > 1 && random_below(random, near_tile) < 4 * law.count ? near_tile
                                                                     : random_below(random, SHORT);
}

static int64_t draw_length(length_law law, int64_t i, random_stream *random) {
  const int64_t whole = (int64_t)law.parameter;
  switch (law.kind) {
  case LENGTHS_FIXED: return whole;
  case LENGTHS_UNIFORM: return random_below(random, whole + 1);
  case LENGTHS_LOGNORMAL:
    return (int64_t)(exponential(law.parameter + LOGNORMAL_SIGMA * random_gaussian(random)) + 0.5);
  case LENGTHS_INVERSE: return (int64_t)fmin(law.parameter, 1 / (1 - random_fraction(random)));
  case LENGTHS_RMAT: return rmat_degree(law, i, random);
  case LENGTHS_ONE_LONG: return i == law.count / 2 ? law.items / 2 : random_below(random, whole + 1);
  case LENGTHS_MOSTLY_EMPTY:
    return random_chance(random, law.parameter) ? 0 : 1 + random_below(random, SHORT_LENGTH);
  default: return mixed_length(law, random);
  }
}

// Lengths that add up to at least `items`. While they fall short, a random segment draws again and keeps the
// longer length, so that no length leaves the distribution's range.
static array draw_lengths(length_law law, int64_t items, uint64_t seed) {
  enum { REDRAWS_EACH = 16 };
  const array drawn = array_new(law.count, sizeof(int64_t));
  int64_t *length = drawn.data, missing = items;
#pragma omp parallel for reduction(- : missing) if (law.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < law.count; ++i) {
    length[i] = draw_length(law, i, &(random_stream){random_at(seed, (uint64_t)i)});
    missing -= length[i];
  }
  random_stream random = {~seed};
  for (int64_t redraws = 0; missing > 0 && redraws < REDRAWS_EACH * law.count; ++redraws) {
    const int64_t i = random_below(&random, law.count), gain = draw_length(law, i, &random) - length[i];
    length[i] += gain > 0 ? gain : 0;
    missing -= gain > 0 ? gain : 0;
  }
  length[law.count - 1] += missing > 0 ? missing : 0;
  return drawn;
}

// The segments are cut off where the items end. `mixed` leaves some items outside them, at both ends, and a
// recipe leaves those that its lengths do not reach.
static array generate_offsets(length_law law, int width, uint64_t seed) {
  enum { MOST_OUTSIDE = 6 };
  const int64_t most_outside = law.kind == LENGTHS_MIXED && law.items > MOST_OUTSIDE ? MOST_OUTSIDE / 2 : 0;
  random_stream random = {seed + 1};
  int64_t at = random_below(&random, most_outside + 1);
  const int64_t end = law.items - random_below(&random, most_outside + 1);
  array drawn = law.steps ? recipe_lengths((recipe[]){recipe_of(law.steps)}, law.count, law.items, seed)
                          : draw_lengths(law, end - at, seed);
  const array offsets = array_new(law.count + 1, width);
  for (int64_t i = 0; i <= law.count; ++i) {
    memcpy(array_at(offsets, i), &at, (size_t)width);
    const uint64_t length = i < law.count ? ((const uint64_t *)drawn.data)[i] : 0;
    at = length < (uint64_t)(end - at) ? at + (int64_t)length : end;
  }
  array_free(&drawn);
  return offsets;
}

void segments_generate(const input_source *from, input *in) {
  const length_law law = law_of(from->c);
  if (law.kind == LENGTHS_FILE)
    in->arrays[SORTLAB_OFFSETS] = array_copy(from->c->offsets->offsets);
  else if (law.kind != LENGTHS_NONE)
    in->arrays[SORTLAB_OFFSETS] =
        generate_offsets(law, in->problem.wide_offsets ? 8 : 4, source_seed(from, SORTLAB_OFFSETS));
}

static ref_items items_in(array keys, array values, item_range range) {
  return (ref_items){array_at(keys, range.begin), values.width ? array_at(values, range.begin) : NULL,
                     values.width, range.end - range.begin};
}

// Short segments share out the cores, and each long one then takes them all.
void sort_ranges(const input *in, const ref_order *order, array keys, array values) {
  enum { PLAIN_UP_TO = 64 };
  if (!sortlab_is_segmented(&in->problem)) {
    sort_rows(order, keys, values, in->problem.n);
    return;
  }
  array spare_keys = array_new(keys.count, keys.width), spare_values = array_new(values.count, values.width);
  for (int long_ones = 0; long_ones < 2; ++long_ones)
#pragma omp parallel for schedule(guided) if (!long_ones && keys.count >= PARALLEL_FROM)
    for (int64_t i = 0; i < in->problem.segments; ++i) {
      const item_range range = input_range(in, i);
      const int64_t length = range.end - range.begin;
      if (length > 1 && (length >= PARALLEL_FROM) == long_ones)
        (length <= PLAIN_UP_TO || order->compare ? ref_sort_plain : ref_sort_radix)(
            order, items_in(keys, values, range), items_in(spare_keys, spare_values, range), length);
    }
  array_free(&spare_keys);
  array_free(&spare_values);
}

double sum_over_ranges(const input *in, double (*term)(double length, double k)) {
  const sortlab_problem *p = &in->problem;
  if (sortlab_is_empty(p))
    return 0;
  if (!sortlab_is_segmented(p))
    return (double)p->rows * term((double)p->n, (double)p->k);
  double sum = 0;
  for (int64_t i = 0; i < p->segments; ++i) {
    const item_range range = input_range(in, i);
    sum += range.end > range.begin ? term((double)(range.end - range.begin), (double)p->k) : 0;
  }
  return sum;
}
