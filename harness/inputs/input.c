#include "inputs/input.h"

#include "base/random.h"
#include "inputs/dataset.h"
#include "inputs/distributions.h"
#include "inputs/keys.h"

#include <string.h>

enum { TABLE_ENTRIES = 1 << 20, THRESHOLD_SAMPLE = 1 << 16 };

ref_order input_order(const input *in, sortlab_key type) {
  ref_order order = key_order(type);
  order.descending = in->problem.descending;
  order.has_bit_range = in->problem.has_bit_range;
  order.begin_bit = in->problem.begin_bit;
  order.end_bit = in->problem.end_bit;
  order.table = in->arrays[IN_TABLE].data;
  return order;
}

void sort_rows(const ref_order *order, array keys, array values, int64_t n) {
  enum { PLAIN_UP_TO = 1 << 13 };
  array spare_keys = array_new(keys.count, keys.width), spare_values = array_new(values.count, values.width);
  const ref_items items = {keys.data, values.data, values.width, keys.count};
  const ref_items spare = {spare_keys.data, spare_values.data, values.width, keys.count};
  (keys.count <= PLAIN_UP_TO ? ref_sort_plain : ref_sort_radix)(order, items, spare, n);
  array_free(&spare_keys);
  array_free(&spare_values);
}

void input_choose_threshold(input *in, int64_t share) {
  const array keys = in->arrays[IN_KEYS];
  const int64_t everything = (int64_t)100 * PERCENT;
  in->problem.unbounded = share == everything;
  if (in->problem.unbounded || keys.count == 0)
    return;
  const ref_order order = key_order(in->problem.key);
  if (share == 0) { // the lowest key of the type, since a sample may miss the lowest of the input
    const key_pattern sign = (key_pattern)1 << (8 * keys.width - 1);
    const key_pattern lowest = order.type == REF_UNSIGNED ? 0
                               : order.type == REF_SIGNED ? sign
                                                          : sign | key_infinity(in->problem.key);
    memcpy(in->problem.threshold, &lowest, (size_t)keys.width);
    return;
  }
  array sample = array_new(keys.count < THRESHOLD_SAMPLE ? keys.count : THRESHOLD_SAMPLE, keys.width);
  random_stream random = {0};
  for (int64_t i = 0; i < sample.count; ++i)
    memcpy(array_at(sample, i),
           array_at(keys, sample.count == keys.count ? i : random_below(&random, keys.count)),
           (size_t)keys.width);
  sort_rows(&order, sample, (array){0}, sample.count);
  memcpy(in->problem.threshold, array_at(sample, sample.count * share / everything), (size_t)keys.width);
  array_free(&sample);
}

// Set flags take every non-zero value, since a variant may not assume 1.
static array generate_flags(int64_t count, int64_t share, uint64_t seed) {
  const array flags = array_new(count, 1);
#pragma omp parallel for if (count >= PARALLEL_FROM)
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t word = random_at(seed, (uint64_t)i);
    const bool selected = (int64_t)((word >> 32) * 100 * PERCENT >> 32) < share;
    ((uint8_t *)flags.data)[i] = (uint8_t)(selected * (1 + (uint32_t)word % 255));
  }
  return flags;
}

static void add_table(input *in, uint64_t seed) {
  const array keys = in->arrays[IN_KEYS];
  const uint32_t entries = in->problem.n < TABLE_ENTRIES ? (uint32_t)in->problem.n + 1 : TABLE_ENTRIES;
  in->arrays[IN_TABLE] = generate_values(entries, 4, seed);
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < keys.count; ++i)
    ((uint32_t *)keys.data)[i] %= entries;
}

input input_generate(const test_case *c) {
  input in = {case_problem(c)};
  const sortlab_problem *p = &in.problem;
  const distribution dist = (distribution)c->at[AXIS_DIST];
  uint64_t seeds[INPUT_COUNT];
  for (int role = 0; role < INPUT_COUNT; ++role)
    seeds[role] = random_at((uint64_t)c->at[AXIS_SEED], (uint64_t)role);

  if (dist == DIST_SEED_BITS)
    seeds[IN_KEYS] = (uint64_t)c->at[AXIS_SEED];

  const bool merge = p->op == SORTLAB_MERGE;
  for (int right = 0; right <= merge; ++right) {
    const sortlab_side side = sortlab_input_side(p, right);
    const input_role keys = right ? IN_RIGHT_KEYS : IN_KEYS, values = right ? IN_RIGHT_VALUES : IN_VALUES;
    in.arrays[keys] = c->data
                          ? dataset_keys(c->data, p, right, (uint64_t)c->at[AXIS_SEED])
                          : generate_keys(dist, side.key, p->rows, merge ? side.count : p->n, seeds[keys]);
    if (side.value_bytes > 0)
      in.arrays[values] = generate_values(side.count, side.value_bytes, seeds[values]);
    if (merge) {
      const ref_order order = input_order(&in, side.key);
      sort_rows(&order, in.arrays[keys], (array){0}, side.count);
    }
  }
  if (p->comparator == SORTLAB_COMPARE_TABLE)
    add_table(&in, seeds[IN_TABLE]);
  if (p->op == SORTLAB_PARTITION && p->select_by == SORTLAB_BY_FLAGS)
    in.arrays[IN_FLAGS] = generate_flags(p->n, c->at[AXIS_SELECT], seeds[IN_FLAGS]);
  else if (p->op == SORTLAB_PARTITION)
    input_choose_threshold(&in, c->at[AXIS_SELECT]);
  return in;
}

bool input_has_nan(const input *in) {
  if (!sortlab_key_is_float(in->problem.key))
    return false;
  const ref_order output_order = key_order(in->problem.key);
  bool found = ref_is_nan(&output_order, in->problem.threshold);
  for (int right = 0; right < 2; ++right) {
    const array keys = in->arrays[right ? IN_RIGHT_KEYS : IN_KEYS];
    const ref_order order = key_order(sortlab_input_side(&in->problem, right).key);
#pragma omp parallel for reduction(|| : found) if (keys.count >= PARALLEL_FROM)
    for (int64_t i = 0; i < keys.count; ++i)
      found = found || ref_is_nan(&order, array_at(keys, i));
  }
  return found;
}

void input_free(input *in) {
  for (int role = 0; role < INPUT_COUNT; ++role)
    array_free(&in->arrays[role]);
}
