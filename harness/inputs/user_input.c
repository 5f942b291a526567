#include "inputs/user_input.h"

#include "inputs/keys.h"

#include <inttypes.h>
#include <string.h>

// The narrowest type that holds both.
static sortlab_key common_type(sortlab_key a, sortlab_key b) {
  for (sortlab_key type = SORTLAB_I8; type <= SORTLAB_F64; ++type)
    if (sortlab_key_widens(a, type) && sortlab_key_widens(b, type))
      return type;
  fail("cannot merge %s keys with %s keys: no key type holds both", axis_name(AXIS_KEY, a),
       axis_name(AXIS_KEY, b));
}

static void require_sorted(const input *in, bool right, const char *path) {
  const sortlab_key type = sortlab_input_side(&in->problem, right).key;
  const ref_order order = input_order(in, type);
  const array keys = in->arrays[right ? IN_RIGHT_KEYS : IN_KEYS];
  for (int64_t i = 1; i < keys.count; ++i)
    if (ref_compare(&order, array_at(keys, i - 1), array_at(keys, i)) > 0) {
      text pair = {0};
      key_format(&pair, type, array_at(keys, i));
      text_add(&pair, " follows ");
      key_format(&pair, type, array_at(keys, i - 1));
      fail("a merge needs sorted inputs, but '%s' is not %s at position %" PRId64 ": %s", path,
           order.descending ? "descending" : "ascending", i, pair.chars);
    }
}

static array read_flags(const char *path, int64_t count) {
  npy_array file = data_file_read(path, (data_options){0});
  if (!strchr("biu", file.kind))
    fail("the flags in '%s' must be bools or integers", path);
  if (file.items.count != count)
    fail("'%s' holds %" PRId64 " flags, but the input has %" PRId64 " keys", path, file.items.count, count);
  const array flags = array_new(count, 1);
  for (int64_t i = 0; i < count; ++i) {
    char any_bits = 0;
    for (int byte = 0; byte < file.items.width; ++byte)
      any_bits = (char)(any_bits | array_at(file.items, i)[byte]);
    *array_at(flags, i) = any_bits;
  }
  array_free(&file.items);
  return flags;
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
    if (files.shuffle)
      shuffle_front(loaded[side].items, loaded[side].items.count, (uint64_t)case_value(c, AXIS_SEED));
    if (loaded[side].has_rows && c->at[AXIS_OP] != SORTLAB_SORT)
      fail("'%s' has two dimensions, but only a sort takes rows", files.keys[side]);
    u->in.arrays[side ? IN_RIGHT_KEYS : IN_KEYS] = loaded[side].items;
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
  u->has_rows = loaded[0].has_rows;
  u->key_kind =
      (char)(c->at[AXIS_KEY] == types[0] ? loaded[0].kind : npy_kind_of((sortlab_key)c->at[AXIS_KEY]));
}

static void load_values(user_input *u, user_files files, test_case *c, int sides) {
  npy_array loaded[2];
  for (int side = 0; side < sides; ++side) {
    if (!files.values[side])
      fail("each --input needs its own --values");
    loaded[side] = data_file_read(files.values[side], (data_options){0});
    const int64_t keys = u->in.arrays[side ? IN_RIGHT_KEYS : IN_KEYS].count;
    if (loaded[side].items.count != keys || loaded[side].rows != c->at[AXIS_ROWS])
      fail("'%s' does not have the shape of '%s'", files.values[side], files.keys[side]);
    if (loaded[side].items.width % 4 != 0)
      fail("the values in '%s' must be a multiple of 4 bytes wide", files.values[side]);
    u->in.arrays[side ? IN_RIGHT_VALUES : IN_VALUES] = loaded[side].items;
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

static void choose_selection(input *in, user_files files, int64_t share) {
  key_pattern threshold;
  if (files.flags)
    in->arrays[IN_FLAGS] = read_flags(files.flags, in->problem.n);
  else if (!files.threshold)
    input_choose_threshold(in, share);
  else if (key_parse(in->problem.key, files.threshold, &threshold, false))
    memcpy(in->problem.threshold, &threshold, (size_t)sortlab_key_bytes(in->problem.key));
  else
    fail("bad value '%s' for --threshold: expected a number of type %s", files.threshold,
         axis_name(AXIS_KEY, in->problem.key));
}

static void check_usage(user_files files, const test_case *c) {
  const int64_t op = c->at[AXIS_OP];
  if (!files.keys[0] || (files.keys[1] != NULL) != (op == SORTLAB_MERGE))
    fail("a %s takes %s", axis_name(AXIS_OP, op),
         op == SORTLAB_MERGE ? "--input twice: left, then right" : "one --input");
  if (files.shuffle && (op == SORTLAB_MERGE || files.values[0] || files.flags))
    fail("--shuffle would unsort the inputs of a merge, or part the keys from their --values or --flags");
  if (files.values[1] && !files.keys[1])
    fail("there are more --values than --input");
  if (op != SORTLAB_PARTITION && (files.flags || files.threshold))
    fail("--flags and --threshold apply only to --op partition");
  if ((files.flags != NULL) + (files.threshold != NULL) + (c->at[AXIS_SELECT] != NOT_APPLICABLE) > 1)
    fail("give only one of --flags, --threshold and --select");
  if (c->at[AXIS_BY] != NOT_APPLICABLE && (c->at[AXIS_BY] == SORTLAB_BY_FLAGS) != (files.flags != NULL))
    fail("--by flags and --flags go together");
  if (!files.values[0] && c->at[AXIS_VALUE] != NOT_APPLICABLE &&
      sortlab_value_is_stored((sortlab_value)c->at[AXIS_VALUE]))
    fail("--value %s needs a --values file; index and index64 need none",
         axis_name(AXIS_VALUE, c->at[AXIS_VALUE]));
  if (c->at[AXIS_DIST] != NOT_APPLICABLE || c->at[AXIS_LEFT] != NOT_APPLICABLE ||
      c->at[AXIS_COMPARATOR] == SORTLAB_COMPARE_TABLE)
    fail("--dist, --left and --comparator table describe generated inputs, not files");
}

user_input user_input_load(user_files files, test_case chosen) {
  check_usage(files, &chosen);
  const int64_t op = chosen.at[AXIS_OP];
  const int sides = op == SORTLAB_MERGE ? 2 : 1;
  user_input u = {.value_kind = 'u'};
  load_keys(&u, files, &chosen, sides);
  if (files.values[0])
    load_values(&u, files, &chosen, sides);
  else if (chosen.at[AXIS_VALUE] == NOT_APPLICABLE && op != SORTLAB_PARTITION)
    chosen.at[AXIS_VALUE] = chosen.at[AXIS_N] > UINT32_MAX ? SORTLAB_VALUE_INDEX64 : SORTLAB_VALUE_INDEX;
  if (files.flags)
    chosen.at[AXIS_BY] = SORTLAB_BY_FLAGS;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (axis_applies(a, &chosen))
      chosen.at[a] = case_value(&chosen, a);
    else if (chosen.at[a] != NOT_APPLICABLE)
      fail("--%s (%s) does not apply to this --op and --value", AXES[a].option, AXES[a].help);
  if (case_conflict(&chosen))
    fail("%s", case_conflict(&chosen));

  u.as_case = chosen;
  u.in.problem = case_problem(&chosen);
  if (op == SORTLAB_MERGE) {
    u.in.problem.left_n = u.in.arrays[IN_KEYS].count;
    require_sorted(&u.in, false, files.keys[0]);
    require_sorted(&u.in, true, files.keys[1]);
  } else if (op == SORTLAB_PARTITION) {
    choose_selection(&u.in, files, chosen.at[AXIS_SELECT]);
  }
  return u;
}
