#include "inputs/input.h"

#include "base/random.h"
#include "inputs/distributions.h"
#include "inputs/recipe_keys.h"

ref_order input_order(const input *in, sortlab_key type) {
  ref_order order = key_order(type);
  order.descending = in->problem.descending;
  order.has_bit_range = in->problem.has_bit_range;
  order.begin_bit = in->problem.begin_bit;
  order.end_bit = in->problem.end_bit;
  order.table = in->arrays[SORTLAB_TABLE].data;
  return order;
}

uint64_t source_seed(const input_source *from, sortlab_role role) {
  enum { STREAMS_A_DRAW = 100 };
  const uint64_t seed = (uint64_t)from->c->at[AXIS_SEED];
  if (role == SORTLAB_KEYS_IN && from->c->at[AXIS_DIST] == DIST_SEED_BITS)
    return seed;
  return random_at(seed, role + from->draw * STREAMS_A_DRAW);
}

array source_values(const input_source *from, sortlab_role role, int64_t count, int width) {
  const array values = generate_values(count, width, source_seed(from, role));
  if (from->c->at[AXIS_DIST] == DIST_MIXED || is_recipe(from->c->at[AXIS_DIST]))
    add_extreme_values(values, source_seed(from, role));
  return values;
}

array keys_of_distribution(int64_t dist, key_request request, bool right) {
  if (is_recipe(dist))
    return recipe_keys((recipe[]){recipe_of(dist)}, request, right);
  request.dist = (distribution)name_in(dist);
  request.parameter = axis_parameter(&AXES[AXIS_DIST], dist);
  return generate_keys(request);
}

// The sides of a merge share a recipe's anchors, so that they tie with each other.
static array generated_keys(const input_source *from, const sortlab_problem *p, bool right) {
  const int64_t dist = case_value(from->c, AXIS_DIST);
  const sortlab_side side = sortlab_input_side(p, right);
  key_request request = {.type = generated_type(side.key),
                         .rows = p->rows,
                         .n = case_operation(from->c)->has_rows ? p->n : side.count,
                         .seed = source_seed(from, keys_role(right)),
                         .palette_seed =
                             source_seed(&(input_source){from->c}, keys_role(right && !is_recipe(dist)))};
  const array keys = keys_of_distribution(dist, request, right);
  return side.key == SORTLAB_USER ? user_keys_from(keys) : keys;
}

void input_generate_side(const input_source *from, input *in, bool right) {
  const test_case *c = from->c;
  const sortlab_side side = sortlab_input_side(&in->problem, right);
  const sortlab_role values = values_role(right);
  const uint64_t shuffle_seed =
      from->draw > 0 ? source_seed(from, SORTLAB_KEYS_IN) : (uint64_t)c->at[AXIS_SEED];
  in->arrays[keys_role(right)] = c->data ? dataset_keys(c->data, &in->problem, right, shuffle_seed)
                                         : generated_keys(from, &in->problem, right);
  if (side.value_bytes > 0)
    in->arrays[values] = source_values(from, values, side.count, side.value_bytes);
}

input input_generate(const test_case *c) {
  input in = {case_problem(c)};
  case_operation(c)->generate(&(input_source){c}, &in);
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
