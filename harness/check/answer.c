#include "check/answer.h"

#include "check/comparator.h"

#include <string.h>

static void set_value(array values, int64_t i, uint64_t value) {
  if (values.width == 4)
    ((uint32_t *)values.data)[i] = (uint32_t)value;
  else
    ((uint64_t *)values.data)[i] = value;
}

static uint64_t counted(const sortlab_problem *p, int64_t index) {
  return p->value == SORTLAB_VALUE_COUNTER ? p->counter_start + (uint64_t)index * p->counter_step
                                           : (uint64_t)index;
}

// Items outside the segments have no index, and get all ones.
static void count_within_segments(const input *in, array values) {
  memset(values.data, SORTLAB_FILLER_VALUE_BYTE, array_bytes(values));
#pragma omp parallel for if (values.count >= PARALLEL_FROM)
  for (int64_t segment = 0; segment < in->problem.segments; ++segment) {
    const item_range range = input_range(in, segment);
    for (int64_t i = range.begin; i < range.end; ++i)
      set_value(values, i, counted(&in->problem, i - range.begin));
  }
}

array output_values(const input *in, bool right) {
  const sortlab_problem *p = &in->problem;
  const array stored = in->arrays[values_role(right)];
  const int width = sortlab_value_bytes(p);
  if (width == 0)
    return (array){0};
  if (stored.width == width)
    return array_copy(stored);
  const array values = array_new(sortlab_input_side(p, right).count, width);
  if (sortlab_is_segmented(p)) {
    count_within_segments(in, values);
    return values;
  }
  const int64_t first = right ? p->left_n : 0;
#pragma omp parallel for if (values.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < values.count; ++i)
    set_value(values, i,
              stored.width ? ((const uint32_t *)stored.data)[i]
                           : counted(p, p->rows > 1 ? i % p->n : first + i));
  return values;
}

ref_items answer_new_items(const input *in, answer *a) {
  const int64_t count = sortlab_items(&in->problem);
  a->arrays[SORTLAB_KEYS_OUT] = array_new(count, a->order.width);
  a->arrays[SORTLAB_VALUES_OUT] = array_new(count, sortlab_value_bytes(&in->problem));
  return items_of(a->arrays[SORTLAB_KEYS_OUT], a->arrays[SORTLAB_VALUES_OUT]);
}

answer answer_compute(const input *in, answer_form form) {
  answer a = {.order = input_order(in, in->problem.key), .slots = in->problem.n};
  a.order.nans_by_bits = form.float_order == SORTLAB_NANS_BY_BITS;
  a.order.nans_always_last = form.float_order == SORTLAB_NANS_ALWAYS_LAST;
  OPERATIONS[in->problem.op]->solve(in, form.layout, &a);
  if (in->problem.key == SORTLAB_USER)
    require_strict_weak_order(a.sorted_keys.width ? a.sorted_keys : a.arrays[SORTLAB_KEYS_OUT]);
  return a;
}

static sortlab_role viewed_role(sortlab_role role) {
  return sortlab_about(role)->content == SORTLAB_HOLDS_KEYS ? SORTLAB_KEYS_OUT : SORTLAB_VALUES_OUT;
}

int64_t answer_start_of(const answer *a, sortlab_role role) {
  return a->is_view[role] ? a->arrays[viewed_role(role)].count : 0;
}

answer answer_copy(const answer *a, const input *in) {
  answer copy = *a;
  copy.order.table = in->arrays[SORTLAB_TABLE].data;
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role) {
    array whole = a->arrays[role];
    whole.count =
        role <= SORTLAB_VALUES_OUT && !a->sorted_keys.width ? sortlab_items(&in->problem) : whole.count;
    copy.arrays[role].data = whole.width == 0 ? NULL
                             : a->is_view[role]
                                 ? array_at(copy.arrays[viewed_role(role)], answer_start_of(a, role))
                                 : array_copy(whole).data;
  }
  copy.sorted_keys = a->sorted_keys.width ? array_copy(a->sorted_keys) : a->sorted_keys;
  copy.sorted_values = a->sorted_values.width ? array_copy(a->sorted_values) : a->sorted_values;
  return copy;
}

void answer_free(answer *a) {
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
    if (!a->is_view[role])
      array_free(&a->arrays[role]);
  array_free(&a->sorted_keys);
  array_free(&a->sorted_values);
}

output_place answer_place(const input *in, const answer *a, int64_t item) {
  if (a->slots > 0)
    return (output_place){item / a->slots, item % a->slots};
  int64_t segment = 0;
  while (input_range(in, segment).end <= item)
    ++segment;
  return (output_place){segment, item - input_range(in, segment).begin};
}

// The first item of [begin, end) that differs from the stable answer, or `end`.
static int64_t first_difference(const answer *a, item_arrays actual, int64_t begin, int64_t end) {
  for (int64_t step = 1024; step > 0; step /= 32)
    for (int64_t next; begin < end; begin = next) {
      next = begin + step < end ? begin + step : end;
      if (!items_are_same(items_between(actual, begin, next), items_between(answer_items(a), begin, next)))
        break;
    }
  return begin;
}

// If each run of ties in the stable answer holds the same items as the output does at those positions, the
// output is ordered and complete. This checks the runs that start in one part of a range, and differ.
static int64_t first_wrong_run(const answer *a, item_arrays actual, item_range range, item_range part) {
  const array keys = array_view(a->arrays[SORTLAB_KEYS_OUT], 0, range.end);
  int64_t checked = part.begin == range.begin ? part.begin : end_of_ties(&a->order, keys, part.begin - 1);
  const int64_t limit = checked < part.end ? end_of_ties(&a->order, keys, part.end - 1) : checked;
  for (int64_t begin; (begin = first_difference(a, actual, checked, limit)) < limit;) {
    while (begin > checked && ref_compare(&a->order, array_at(keys, begin - 1), array_at(keys, begin)) == 0)
      --begin;
    checked = end_of_ties(&a->order, keys, begin);
    if (!items_are_among(items_between(actual, begin, checked),
                         items_between(answer_items(a), begin, checked)))
      return begin;
  }
  return INT64_MAX;
}

int64_t first_wrong_run_of_ties(const input *in, const answer *a, uint32_t promises, item_arrays actual) {
  enum { PARTS_OF_FEW_RANGES = 64 };
  (void)promises;
  const int64_t ranges = sortlab_ranges(&in->problem);
  const int64_t parts = ranges < PARTS_OF_FEW_RANGES ? PARTS_OF_FEW_RANGES : 1;
  int64_t first = INT64_MAX;
#pragma omp parallel for schedule(guided) reduction(min : first) if (actual.keys.count >= PARALLEL_FROM)
  for (int64_t i = 0; i < ranges * parts; ++i) {
    const item_range range = input_range(in, i / parts);
    const int64_t length = range.end - range.begin, nth = i % parts;
    const item_range part = {range.begin + length * nth / parts, range.begin + length * (nth + 1) / parts};
    const int64_t wrong = first_wrong_run(a, actual, range, part);
    first = wrong < first ? wrong : first;
  }
  return first == INT64_MAX ? -1 : first;
}

// The place after the edited item's, were it to have this key: the end of the key's ties, less the later
// ones.
static int64_t place_after(const answer *a, key_edit edit, const void *key) {
  int64_t place = edit.in_answer.begin;
  for (int64_t end = edit.in_answer.end; place < end;) {
    const int64_t middle = (place + end) / 2;
    if (ref_compare(&a->order, array_at(a->arrays[SORTLAB_KEYS_OUT], middle), key) > 0)
      end = middle;
    else
      place = middle + 1;
  }
#pragma omp parallel for reduction(- : place) if (edit.keys.count >= PARALLEL_FROM)
  for (int64_t i = 1; i < edit.keys.count; ++i)
    place -= ref_compare(&a->order, array_at(edit.keys, i), key) == 0;
  return place;
}

item_range move_item_to_key(answer *a, key_edit edit, const void *key) {

  const int64_t from = place_after(a, edit, edit.keys.data) - 1, after = place_after(a, edit, key);
  const int64_t to = after > from ? after - 1 : after;
  const item_range changed = {from < to ? from : to, (from < to ? to : from) + 1};
  for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT && a->arrays[role].width > 0;
       ++role) {
    const array items = a->arrays[role];
    char held[items.width];
    memcpy(held, role == SORTLAB_KEYS_OUT ? key : array_at(items, from), sizeof held);
    memmove(array_at(items, changed.begin + (to < from)), array_at(items, changed.begin + (from < to)),
            (size_t)(changed.end - changed.begin - 1) * sizeof held);
    memcpy(array_at(items, to), held, sizeof held);
  }
  return changed;
}

item_range move_edited_item(const input *in, key_edit edit, sortlab_layout layout, answer *a) {
  (void)in, (void)layout;
  return move_item_to_key(a, edit, edit_new_key(edit));
}

int keys_and_values_files(const array *outputs, sortlab_layout layout, output_file *files) {
  (void)layout;
  files[0] = (output_file){"keys.npy", outputs[SORTLAB_KEYS_OUT], .holds_keys = true};
  files[1] = (output_file){"values.npy", outputs[SORTLAB_VALUES_OUT]};
  return 2;
}
