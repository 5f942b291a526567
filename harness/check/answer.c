#include "check/answer.h"

array output_values(const input *in, bool right) {
  const sortlab_problem *p = &in->problem;
  const array stored = in->arrays[values_role(right)];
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

ref_items answer_new_items(const input *in, answer *a) {
  const int64_t count = sortlab_items(&in->problem);
  a->arrays[SORTLAB_KEYS_OUT] = array_new(count, a->order.width);
  a->arrays[SORTLAB_VALUES_OUT] = array_new(count, sortlab_value_bytes(&in->problem));
  return items_of(a->arrays[SORTLAB_KEYS_OUT], a->arrays[SORTLAB_VALUES_OUT]);
}

answer answer_compute(const input *in, answer_form form) {
  answer a = {.order = input_order(in, in->problem.key)};
  a.order.nans_by_bits = form.float_order == SORTLAB_NANS_BY_BITS;
  a.order.nans_always_last = form.float_order == SORTLAB_NANS_ALWAYS_LAST;
  OPERATIONS[in->problem.op]->solve(in, form.layout, &a);
  return a;
}

void answer_free(answer *a) {
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
    if (!a->is_view[role])
      array_free(&a->arrays[role]);
}

int keys_and_values_files(const array *outputs, sortlab_layout layout, output_file *files) {
  (void)layout;
  files[0] = (output_file){"keys.npy", outputs[SORTLAB_KEYS_OUT], .holds_keys = true};
  files[1] = (output_file){"values.npy", outputs[SORTLAB_VALUES_OUT]};
  return 2;
}
