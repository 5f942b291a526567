#include "inputs/input.h"

#include "base/random.h"
#include "inputs/distributions.h"

ref_order input_order(const input *in, sortlab_key type) {
  ref_order order = key_order(type);
  order.descending = in->problem.descending;
  order.has_bit_range = in->problem.has_bit_range;
  order.begin_bit = in->problem.begin_bit;
  order.end_bit = in->problem.end_bit;
  order.table = in->arrays[SORTLAB_TABLE].data;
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

uint64_t recipe_seed(const input_recipe *recipe, sortlab_role role) {
  enum { STREAMS_A_DRAW = 100 };
  const uint64_t seed = (uint64_t)recipe->c->at[AXIS_SEED];
  if (role == SORTLAB_KEYS_IN && recipe->c->at[AXIS_DIST] == DIST_SEED_BITS)
    return seed;
  return random_at(seed, role + recipe->draw * STREAMS_A_DRAW);
}

array recipe_values(const input_recipe *recipe, sortlab_role role, int64_t count, int width) {
  const array values = generate_values(count, width, recipe_seed(recipe, role));
  if (recipe->c->at[AXIS_DIST] == DIST_MIXED)
    add_extreme_values(values, recipe_seed(recipe, role));
  return values;
}

void input_generate_side(const input_recipe *recipe, input *in, bool right) {
  const test_case *c = recipe->c;
  const sortlab_side side = sortlab_input_side(&in->problem, right);
  const sortlab_role keys = keys_role(right), values = values_role(right);
  const key_request request = {.dist = (distribution)name_in(case_value(c, AXIS_DIST)),
                               .parameter = axis_parameter(&AXES[AXIS_DIST], case_value(c, AXIS_DIST)),
                               .type = side.key,
                               .rows = in->problem.rows,
                               .n = case_operation(c)->has_rows ? in->problem.n : side.count,
                               .seed = recipe_seed(recipe, keys),
                               .palette_seed = recipe_seed(&(input_recipe){c}, keys)};
  const uint64_t shuffle_seed =
      recipe->draw > 0 ? recipe_seed(recipe, SORTLAB_KEYS_IN) : (uint64_t)c->at[AXIS_SEED];
  in->arrays[keys] =
      c->data ? dataset_keys(c->data, &in->problem, right, shuffle_seed) : generate_keys(request);
  if (side.value_bytes > 0)
    in->arrays[values] = recipe_values(recipe, values, side.count, side.value_bytes);
}

input input_generate(const test_case *c) {
  input in = {case_problem(c)};
  case_operation(c)->generate(&(input_recipe){c}, &in);
  return in;
}

input input_copy(const input *in) {
  input copy = {in->problem};
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    if (in->arrays[role].width > 0)
      copy.arrays[role] = array_copy(in->arrays[role]);
  return copy;
}

bool input_has_nan(const input *in) {
  if (!sortlab_key_is_float(in->problem.key))
    return false;
  const ref_order output_order = key_order(in->problem.key);
  bool found = ref_is_nan(&output_order, in->problem.threshold);
  for (int right = 0; right < 2; ++right) {
    const array keys = in->arrays[keys_role(right)];
    const ref_order order = key_order(sortlab_input_side(&in->problem, right).key);
    found |= ref_has_nan(&order, keys.data, keys.count);
  }
  return found;
}

void input_free(input *in) {
  for (int role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    array_free(&in->arrays[role]);
}
