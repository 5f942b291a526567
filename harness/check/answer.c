#include "check/answer.h"

#include <stdlib.h>
#include <string.h>

static ref_items items_of(array keys, array values) {
  return (ref_items){keys.data, values.data, values.width, keys.count};
}

// The values of one input as the output must hold them: generated, widened or copied.
static array output_values(const input *in, bool right) {
  const sortlab_problem *p = &in->problem;
  const array stored = in->arrays[right ? IN_RIGHT_VALUES : IN_VALUES];
  const int width = sortlab_value_bytes(p);
  if (width == 0)
    return (array){0};
  if (stored.width == width)
    return array_copy(stored);
  const array values = array_new(sortlab_input_side(p, right).count, width);
  const int64_t first = right ? p->left_n : 0;
#pragma omp parallel for if (values.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < values.count; ++i) {
    uint64_t value =
        stored.width ? ((const uint32_t *)stored.data)[i] : (uint64_t)(p->rows > 1 ? i % p->n : first + i);
    if (p->value == SORTLAB_VALUE_COUNTER)
      value = p->counter_start + value * p->counter_step;
    if (width == 4)
      ((uint32_t *)values.data)[i] = (uint32_t)value;
    else
      ((uint64_t *)values.data)[i] = value;
  }
  return values;
}

static void solve_sort(const input *in, answer *a) {
  a->arrays[OUT_KEYS] = array_copy(in->arrays[IN_KEYS]);
  a->arrays[OUT_VALUES] = output_values(in, false);
  sort_rows(&a->order, a->arrays[OUT_KEYS], a->arrays[OUT_VALUES], in->problem.n);
}

static ref_items new_output(const input *in, answer *a) {
  const int64_t count = sortlab_items(&in->problem);
  a->arrays[OUT_KEYS] = array_new(count, a->order.width);
  a->arrays[OUT_VALUES] = array_new(count, sortlab_value_bytes(&in->problem));
  return items_of(a->arrays[OUT_KEYS], a->arrays[OUT_VALUES]);
}

static void solve_merge(const input *in, answer *a) {
  array keys[2], widened[2] = {0}, values[2];
  for (int right = 0; right < 2; ++right) {
    keys[right] = in->arrays[right ? IN_RIGHT_KEYS : IN_KEYS];
    values[right] = output_values(in, right);
    if (keys[right].width < a->order.width) {
      const ref_order narrow = input_order(in, sortlab_input_side(&in->problem, right).key);
      widened[right] = array_new(keys[right].count, a->order.width);
      ref_widen(&narrow, keys[right].data, &a->order, widened[right].data, keys[right].count);
      keys[right] = widened[right];
    }
  }
  ref_merge(&a->order, items_of(keys[0], values[0]), items_of(keys[1], values[1]), new_output(in, a));
  for (int right = 0; right < 2; ++right) {
    array_free(&widened[right]);
    array_free(&values[right]);
  }
}

// Arranges a partition whose arrays hold the selected items and then the rejected, as `from` has them.
static void lay_out(answer *a, sortlab_layout from, sortlab_layout to) {
  const int64_t selected = *(const int64_t *)a->arrays[OUT_SELECTED_COUNT].data;
  for (output_role role = OUT_KEYS; role <= OUT_VALUES; ++role) {
    if (a->arrays[role].width == 0)
      continue;
    const array rejected = array_view(a->arrays[role], selected, a->arrays[role].count);
    if ((from == SORTLAB_REVERSED_REAR) != (to == SORTLAB_REVERSED_REAR))
      array_reverse(rejected);
    if (to == SORTLAB_TWO_OUTPUTS) {
      a->arrays[OUT_REJECTED_KEYS + role] = rejected;
      a->arrays[role].count = selected;
    }
  }
}

answer answer_rearranged(const answer *known, sortlab_layout from, sortlab_layout to) {
  answer a = {.order = known->order};
  a.arrays[OUT_SELECTED_COUNT] = array_copy(known->arrays[OUT_SELECTED_COUNT]);
  for (output_role role = OUT_KEYS; role <= OUT_VALUES; ++role) {
    array whole = known->arrays[role];
    whole.count += known->arrays[OUT_REJECTED_KEYS + role].count;
    a.arrays[role] = array_copy(whole);
  }
  lay_out(&a, from, to);
  return a;
}

static void solve_partition(const input *in, sortlab_layout layout, answer *a) {
  const sortlab_problem *p = &in->problem;
  array values = output_values(in, false), computed_flags = {0};
  const ref_items items = items_of(in->arrays[IN_KEYS], values);
  const uint8_t *flags = in->arrays[IN_FLAGS].data;
  if (p->select_by == SORTLAB_BY_PREDICATE) {
    computed_flags = array_new(items.count, 1);
    flags = computed_flags.data;
    if (p->unbounded)
      memset(computed_flags.data, 1, (size_t)items.count);
    else
      ref_flag_below(&a->order, items, p->threshold, computed_flags.data);
  }
  const int64_t selected = ref_partition(a->order.width, items, flags, new_output(in, a));
  a->arrays[OUT_SELECTED_COUNT] = array_new(1, sizeof selected);
  memcpy(a->arrays[OUT_SELECTED_COUNT].data, &selected, sizeof selected);

  lay_out(a, SORTLAB_IN_PLACE, layout);
  array_free(&values);
  array_free(&computed_flags);
}

answer answer_compute(const input *in, answer_form form) {
  answer a = {.order = input_order(in, in->problem.key)};
  a.order.nans_by_bits = form.nans_by_bits;
  if (in->problem.op == SORTLAB_SORT)
    solve_sort(in, &a);
  else if (in->problem.op == SORTLAB_MERGE)
    solve_merge(in, &a);
  else
    solve_partition(in, form.layout, &a);
  return a;
}

// The rejected arrays are views of the rear of the other two.
void answer_free(answer *a) {
  array_free(&a->arrays[OUT_KEYS]);
  array_free(&a->arrays[OUT_VALUES]);
  array_free(&a->arrays[OUT_SELECTED_COUNT]);
}
