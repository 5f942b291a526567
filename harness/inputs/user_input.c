#include "inputs/user_input.h"

#include "data/keys.h"

// The narrowest type that holds both.
static sortlab_key common_type(sortlab_key a, sortlab_key b) {
  for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type)
    if (sortlab_key_widens(a, type) && sortlab_key_widens(b, type))
      return type;
  fail("cannot merge %s keys with %s keys: no key type holds both", axis_name(AXIS_KEY, a),
       axis_name(AXIS_KEY, b));
}

static void set_from_file(test_case *c, axis which, int64_t value, const char *path) {
  if (c->at[which] != NOT_APPLICABLE && c->at[which] != value) {
    text found = {0};
    axis_format(&found, &AXES[which], value);
    fail("--%s disagrees with '%s', which gives %s", AXES[which].option, path, found.chars);
  }
  c->at[which] = value;
}

static void load_keys(user_input *u, user_files files, test_case *c, int sides) {
  npy_array loaded[2] = {0};
  sortlab_key types[2] = {0};
  for (int side = 0; side < sides; ++side) {
    const int64_t narrower = c->at[side ? AXIS_RIGHT_KEY : AXIS_LEFT_KEY],
                  stated = narrower > 0 ? narrower : c->at[AXIS_KEY];
    files.options.key = stated > 0 ? (sortlab_key)stated : SORTLAB_SAME_KEY;
    loaded[side] = data_file_read(files.keys[side], files.options);
    types[side] = npy_key_type(&loaded[side], files.keys[side], files.options.key);
    if (loaded[side].of_rows.dimensions > 0 && !case_operation(c)->has_rows)
      fail("'%s' has %d dimensions, but only a sort or top-k takes rows", files.keys[side],
           loaded[side].of_rows.dimensions + 1);
    u->in.arrays[keys_role(side)] = loaded[side].items;
  }
  if (sides == 2) {
    set_from_file(c, AXIS_LEFT_KEY, types[0], files.keys[0]);
    set_from_file(c, AXIS_RIGHT_KEY, types[1], files.keys[1]);
    if (c->at[AXIS_KEY] == NOT_APPLICABLE)
      c->at[AXIS_KEY] = common_type(types[0], types[1]);
  } else {
    set_from_file(c, AXIS_KEY, types[0], files.keys[0]);
  }
  set_from_file(c, AXIS_ROWS, loaded[0].rows, files.keys[0]);
  set_from_file(c, AXIS_N, loaded[0].n + loaded[1].n, files.keys[0]);
  u->of_rows = loaded[0].of_rows;
  u->key_kind =
      (char)(c->at[AXIS_KEY] == types[0] ? loaded[0].kind : npy_kind_of((sortlab_key)c->at[AXIS_KEY]));
}

static void load_values(user_input *u, user_files files, test_case *c, int sides) {
  npy_array loaded[2] = {0};
  for (int side = 0; side < sides; ++side) {
    if (!files.values[side])
      fail("each --input needs its own --values");
    loaded[side] = data_file_read(files.values[side], (data_options){0});
    const int64_t keys = u->in.arrays[keys_role(side)].count;
    if (loaded[side].items.count != keys || loaded[side].rows != c->at[AXIS_ROWS])
      fail("'%s' does not have the shape of '%s'", files.values[side], files.keys[side]);
    if (loaded[side].items.width % 4 != 0)
      fail("the values in '%s' must be a multiple of 4 bytes wide", files.values[side]);
    u->in.arrays[values_role(side)] = loaded[side].items;
  }
  const npy_array *first = &loaded[0], *last = &loaded[sides - 1];
  const int width = first->items.width > last->items.width ? first->items.width : last->items.width;
  if (first->kind != last->kind || (first->items.width != last->items.width && first->kind != 'u'))
    fail("the values of a merge must have one dtype, or be uint32 and uint64");
  set_from_file(c, AXIS_VALUE,
                width == 4   ? SORTLAB_VALUE_U32
                : width == 8 ? SORTLAB_VALUE_U64
                             : SORTLAB_VALUE_RECORD,
                files.values[0]);
  if (c->at[AXIS_VALUE] == SORTLAB_VALUE_RECORD)
    set_from_file(c, AXIS_RECORD_BYTES, width, files.values[0]);
  for (int side = 0; side < sides; ++side)
    if (loaded[side].items.width < width)
      set_from_file(c, side ? AXIS_RIGHT_VALUE : AXIS_LEFT_VALUE, SORTLAB_VALUE_U32, files.values[side]);
  u->value_kind = first->kind;
}

static void check_usage(user_files files, const test_case *c) {
  const operation *op = case_operation(c);
  if (!files.keys[0] || (files.keys[1] != NULL) != (op->sides == 2))
    fail("a %s takes %s", axis_name(AXIS_OP, c->at[AXIS_OP]),
         op->sides == 2 ? "--input twice: left, then right" : "one --input");
  if (files.values[1] && !files.keys[1])
    fail("there are more --values than --input");
  if (!axis_applies(AXIS_SELECT, c) && (files.flags || files.threshold))
    fail("--flags and --threshold apply only to --op partition");
  if ((files.flags != NULL) + (files.threshold != NULL) + (c->at[AXIS_SELECT] != NOT_APPLICABLE) > 1)
    fail("give only one of --flags, --threshold and --select");
  if (c->at[AXIS_BY] != NOT_APPLICABLE && (c->at[AXIS_BY] == SORTLAB_BY_FLAGS) != (files.flags != NULL))
    fail("--by flags and --flags go together");
  if (!files.values[0] && c->at[AXIS_VALUE] != NOT_APPLICABLE &&
      sortlab_value_is_stored((sortlab_value)c->at[AXIS_VALUE]))
    fail("--value %s needs a --values file; index and index64 need none",
         axis_name(AXIS_VALUE, c->at[AXIS_VALUE]));
  if (c->at[AXIS_SEGMENTS] > LENGTHS_FILE)
    fail("--segments describes generated lengths; give yours as a file, with --offsets");
  if (c->offsets && !axis_applies(AXIS_SEGMENTS, c))
    fail("--offsets applies only to --op sort and top_k");
  if (c->at[AXIS_DIST] != NOT_APPLICABLE || c->at[AXIS_LEFT] != NOT_APPLICABLE ||
      c->at[AXIS_OVERLAP] != NOT_APPLICABLE || c->at[AXIS_COMPARATOR] == SORTLAB_COMPARE_TABLE)
    fail("--dist, --left, --overlap and --comparator table describe generated inputs, not files");
}

user_input user_input_load(user_files files, test_case chosen) {
  check_usage(files, &chosen);
  const operation *op = case_operation(&chosen);
  user_input u = {.value_kind = 'u'};
  load_keys(&u, files, &chosen, op->sides);
  if (files.values[0])
    load_values(&u, files, &chosen, op->sides);
  else if (chosen.at[AXIS_VALUE] == NOT_APPLICABLE && op->usual_value == SORTLAB_VALUE_INDEX)
    chosen.at[AXIS_VALUE] = chosen.at[AXIS_N] > UINT32_MAX ? SORTLAB_VALUE_INDEX64 : SORTLAB_VALUE_INDEX;
  if (files.flags)
    chosen.at[AXIS_BY] = SORTLAB_BY_FLAGS;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (axis_applies(a, &chosen) && AXES[a].is_needed_by_apply && chosen.at[a] == NOT_APPLICABLE)
      fail("--op %s needs --%s", axis_name(AXIS_OP, chosen.at[AXIS_OP]), AXES[a].option);
    else if (axis_applies(a, &chosen))
      chosen.at[a] = case_value(&chosen, a);
    else if (chosen.at[a] != NOT_APPLICABLE)
      fail("--%s (%s) does not apply to this --op and --value", AXES[a].option, AXES[a].help);
  if (chosen.offsets && u.of_rows.dimensions > 0)
    fail("'%s' has %d dimensions, but --offsets divides a flat array", files.keys[0],
         u.of_rows.dimensions + 1);
  if (chosen.offsets) {
    offsets_require_within(chosen.offsets, chosen.at[AXIS_N]);
    u.in.arrays[SORTLAB_OFFSETS] = array_copy(chosen.offsets->offsets);
  }
  if (case_conflict(&chosen))
    fail("%s", case_conflict(&chosen));

  u.as_case = chosen;
  u.in.problem = case_problem(&chosen);
  if (op->complete_input)
    op->complete_input(&files, &chosen, &u.in);
  return u;
}
