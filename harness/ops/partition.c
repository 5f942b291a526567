// Splitting an array into its selected and its rejected items, each in input order.
#include "base/random.h"
#include "check/answer.h"
#include "inputs/user_input.h"
#include "plan/suite.h"

#include <inttypes.h>
#include <string.h>

enum { THRESHOLD_SAMPLE = 1 << 16 };

static const char *conflict(const test_case *c, const sortlab_problem *p) {
  (void)c;
  if (p->key == SORTLAB_USER)
    return "a partition takes no user's key";
  const bool is_own = p->discard == SORTLAB_DISCARD_NOTHING || p->discard >= SORTLAB_DISCARD_SELECTED;
  return is_own ? NULL : "a partition can discard selected or rejected, and not keys or values";
}

// Sets the threshold so that about `share` of the keys lie below it.
static void choose_threshold(input *in, int64_t share) {
  const array keys = in->arrays[SORTLAB_KEYS_IN];
  in->problem.unbounded = share == WHOLE_SHARE;
  if (in->problem.unbounded || keys.count == 0)
    return;
  const ref_order order = key_order(in->problem.key);
  // At either end it is the end of the type, since a sample may miss that of the input.
  if (share == 0 || share == WHOLE_SHARE - 1) {
    const key_pattern sign = (key_pattern)1 << (8 * keys.width - 1);
    const bool is_float = sortlab_key_is_float(in->problem.key);
    const key_pattern lowest = order.type == REF_UNSIGNED ? 0
                               : is_float                 ? sign | key_infinity(in->problem.key)
                                                          : sign;
    const key_pattern end = share == 0 ? lowest : is_float ? lowest ^ sign : ~lowest;
    memcpy(in->problem.threshold, &end, (size_t)keys.width);
    return;
  }
  array sampled = array_new(keys.count < THRESHOLD_SAMPLE ? keys.count : THRESHOLD_SAMPLE, keys.width);
  random_stream random = {0};
  for (int64_t i = 0; i < sampled.count; ++i)
    memcpy(array_at(sampled, i),
           array_at(keys, sampled.count == keys.count ? i : random_below(&random, keys.count)),
           (size_t)keys.width);
  sort_rows(&order, sampled, (array){0}, sampled.count);
  memcpy(in->problem.threshold, array_at(sampled, sampled.count * share / WHOLE_SHARE), (size_t)keys.width);
  array_free(&sampled);
}

// Set flags take every non-zero value, since a variant may not assume 1.
static array generate_flags(int64_t count, int64_t share, uint64_t seed) {
  const array flags = array_new(count, 1);
#pragma omp parallel for if (count >= PARALLEL_FROM)
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t word = random_at(seed, (uint64_t)i);
    const bool selected = (int64_t)((word >> 32) * WHOLE_SHARE >> 32) < share;
    ((uint8_t *)flags.data)[i] = (uint8_t)(selected * (1 + (uint32_t)word % 255));
  }
  return flags;
}

// A recipe's flags are set where its keys are low, so they have the same patterns.
static void flag_low_keys(input *in, int64_t share) {
  input low = *in;
  choose_threshold(&low, share);
  const ref_order order = key_order(in->problem.key);
  const array keys = in->arrays[SORTLAB_KEYS_IN];
  for (int64_t i = 0; !low.problem.unbounded && i < keys.count; ++i)
    if (ref_compare(&order, array_at(keys, i), low.problem.threshold) >= 0)
      *array_at(in->arrays[SORTLAB_FLAGS], i) = 0;
}

static void generate(const input_source *from, input *in) {
  const int64_t share = from->c->at[AXIS_SELECT];
  input_generate_side(from, in, false);
  const bool by_flags = in->problem.select_by == SORTLAB_BY_FLAGS,
             by_keys = is_recipe(from->c->at[AXIS_DIST]);
  if (by_flags)
    in->arrays[SORTLAB_FLAGS] =
        generate_flags(in->problem.n, by_keys ? WHOLE_SHARE : share, source_seed(from, SORTLAB_FLAGS));
  if (by_flags && by_keys)
    flag_low_keys(in, share);
  if (!by_flags && from->draw == 0)
    choose_threshold(in, share);
}

static int64_t selected_in(const array *outputs) {
  return *(const int64_t *)outputs[SORTLAB_SELECTED_COUNT].data;
}

static sortlab_role rejected_role(sortlab_role front) {
  return front == SORTLAB_KEYS_OUT ? SORTLAB_REJECTED_KEYS : SORTLAB_REJECTED_VALUES;
}

// Changes the layout of outputs whose keys and values hold the selected items and then the rejected. The two
// rejected outputs become views of their rears.
static void lay_out(array *outputs, sortlab_layout from, sortlab_layout to) {
  const int64_t selected = selected_in(outputs);
  for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT; ++role) {
    if (outputs[role].width == 0)
      continue;
    const array rejected = array_view(outputs[role], selected, outputs[role].count);
    if ((from == SORTLAB_REVERSED_REAR) != (to == SORTLAB_REVERSED_REAR))
      array_reverse(rejected);
    if (to == SORTLAB_TWO_OUTPUTS) {
      outputs[rejected_role(role)] = rejected;
      outputs[role].count = selected;
    }
  }
}

static void lay_out_answer(answer *a, sortlab_layout from, sortlab_layout to) {
  lay_out(a->arrays, from, to);
  a->is_view[SORTLAB_REJECTED_KEYS] = a->is_view[SORTLAB_REJECTED_VALUES] = true;
}

static void solve(const input *in, sortlab_layout layout, answer *a) {
  const sortlab_problem *p = &in->problem;
  array values = output_values(in, false), computed_flags = {0};
  const ref_items items = items_of(in->arrays[SORTLAB_KEYS_IN], values);
  const uint8_t *flags = in->arrays[SORTLAB_FLAGS].data;
  if (p->select_by == SORTLAB_BY_PREDICATE) {
    computed_flags = array_new(items.count, 1);
    flags = computed_flags.data;
    if (p->unbounded)
      memset(computed_flags.data, 1, (size_t)items.count);
    else
      ref_flag_below(&a->order, items, p->threshold, computed_flags.data);
  }
  int64_t selected = ref_partition(a->order.width, items, flags, answer_new_items(in, a));
  a->arrays[SORTLAB_SELECTED_COUNT] = array_copy((array){&selected, 1, sizeof selected});
  lay_out_answer(a, SORTLAB_IN_PLACE, layout);
  array_free(&values);
  array_free(&computed_flags);
}

static void rearrange(const answer *known, sortlab_layout from, sortlab_layout to, answer *a) {
  a->arrays[SORTLAB_SELECTED_COUNT] = array_copy(known->arrays[SORTLAB_SELECTED_COUNT]);
  for (sortlab_role role = SORTLAB_KEYS_OUT; role <= SORTLAB_VALUES_OUT; ++role) {
    array whole = known->arrays[role];
    whole.count += known->arrays[rejected_role(role)].count;
    a->arrays[role] = array_copy(whole);
  }
  lay_out_answer(a, from, to);
}

static bool is_selected(const input *in, const answer *a, int64_t item, const void *key) {
  const sortlab_problem *p = &in->problem;
  return p->select_by == SORTLAB_BY_FLAGS ? *array_at(in->arrays[SORTLAB_FLAGS], item) != 0
                                          : p->unbounded || ref_compare(&a->order, key, p->threshold) < 0;
}

// An item that stays on its side keeps its place.
static item_range follow_edit(const input *in, key_edit edit, sortlab_layout layout, answer *a) {
  const bool selected = is_selected(in, a, edit.item, edit.keys.data);
  if (selected != is_selected(in, a, edit.item, edit_new_key(edit)))
    return (item_range){0};
  int64_t later = 0;
  for (int64_t i = 1; i < edit.keys.count; ++i)
    later += is_selected(in, a, edit.item + i, array_at(edit.keys, i)) == selected;
  const int64_t place = selected                          ? selected_in(a->arrays) - 1 - later
                        : layout == SORTLAB_REVERSED_REAR ? selected_in(a->arrays) + later
                                                          : in->problem.n - 1 - later;
  memcpy(array_at(a->arrays[SORTLAB_KEYS_OUT], place), edit_new_key(edit), (size_t)edit.keys.width);
  return (item_range){place, place + 1};
}

// Each item is written once, unless its side is discarded.
static size_t written_bytes(const sortlab_problem *p, const answer *a) {
  const int64_t selected = selected_in(a->arrays), rejected = sortlab_items(p) - selected;
  const int64_t written = (p->discard == SORTLAB_DISCARD_SELECTED ? 0 : selected) +
                          (p->discard == SORTLAB_DISCARD_REJECTED ? 0 : rejected);
  return (size_t)written * (size_t)(sortlab_key_width(p) + sortlab_value_bytes(p));
}

// Each key must meet the threshold, unless that may lie outside the range of the type.
static int64_t fewest_comparisons(const input *in, const answer *a) {
  const sortlab_problem *p = &in->problem;
  return p->select_by == SORTLAB_BY_PREDICATE && !p->unbounded && selected_in(a->arrays) > 0 ? p->n : 0;
}

// For each key type, thresholds at its ends and at each of its extreme keys: the zeros of floats lie between
// 30 and 40 per cent, and their NaNs above 70.
static void add_thresholds(suite *s) {
  static const int64_t per_cents[] = {0, 10, 31, 32, 33, 34, 35, 36, 37, 38, 39, 55, 68, 90};
  const setting by = {AXIS_BY, SORTLAB_BY_PREDICATE};
  for (int64_t type = SORTLAB_I8; type <= SORTLAB_F64; ++type) {
    const setting key = {AXIS_KEY, type};
    for (int i = 0; i < COUNT_OF(per_cents); i += sortlab_key_is_float((sortlab_key)type) ? 1 : 4)
      ADD_LIGHT(s, by, key, {AXIS_SELECT, per_cents[i] * PERCENT}, {AXIS_DIST, DIST_EXTREMES, PREFERRED},
                suite_size(s, 900));
    ADD_LIGHT(s, by, key, {AXIS_SELECT, WHOLE_SHARE});
    ADD_LIGHT(s, by, key, {AXIS_SELECT, WHOLE_SHARE - 1}, {AXIS_DIST, DIST_NORMAL, PREFERRED},
              suite_size(s, s->tile + 9));
    ADD_LIGHT(s, by, key, {AXIS_SELECT, WHOLE_SHARE / 4}, {AXIS_DIST, DIST_LOW_HALF, PREFERRED});
    ADD_LIGHT(s, {AXIS_BY, SORTLAB_BY_FLAGS}, key, suite_size(s, s->tile + 9));
  }
}

// Each kind of value with each output dropped, and with nothing on one side; and whole tiles on one side.
static void add_one_sided_tiles(suite *s) {
  const setting size = suite_size(s, PAST_TILES - 1);
  for (int64_t kind = SORTLAB_VALUE_NONE; kind <= SORTLAB_VALUE_RECORD; ++kind) {
    const setting value = {AXIS_VALUE, kind};
    ADD_LIGHT(s, value, {AXIS_DISCARD, SORTLAB_DISCARD_SELECTED}, size);
    ADD_LIGHT(s, value, {AXIS_DISCARD, SORTLAB_DISCARD_REJECTED}, size);
    for (int64_t share = 0; share <= WHOLE_SHARE; share += WHOLE_SHARE)
      ADD_LIGHT(s, value, {AXIS_SELECT, share}, {AXIS_STEP, 3, PREFERRED});
  }
  for (int64_t dist = DIST_SORTED; dist <= DIST_REVERSED; ++dist)
    ADD_LIGHT(s, {AXIS_BY, SORTLAB_BY_PREDICATE}, {AXIS_DIST, dist}, size);
}

static void add_cases(suite *s) {
  if (s->is_thorough) {
    add_thresholds(s);
    add_one_sided_tiles(s);
  }
  const int64_t sizes[] = {suite_at_most(s, 400), suite_at_most(s, 2 * s->tile + 5)};
  for (int i = 0; i < (s->is_thorough ? COUNT_OF(sizes) : 1); ++i) {
    const int64_t n = sizes[i], counts[] = {0, n, 1, n - 1, 32, n - 32, 256, n - 256};
    for (int k = 0; k < (s->is_thorough ? COUNT_OF(counts) : 4); ++k) {
      const setting size = {AXIS_N, n}, share = {AXIS_SELECT, share_of(counts[k], n)};
      const distribution dist = k < 2 ? DIST_EXTREMES : DIST_UNIFORM; // distinct keys give the exact count
      if (counts[k] < 0 || counts[k] > n)
        continue;
      ADD(s, size, share, {AXIS_BY, SORTLAB_BY_PREDICATE}, {AXIS_DIST, dist},
          {AXIS_KEY, k < 2 ? SORTLAB_F32 : SORTLAB_U32, PREFERRED});
      ADD(s, size, share, {AXIS_BY, SORTLAB_BY_PREDICATE});
      ADD(s, size, share, {AXIS_BY, SORTLAB_BY_FLAGS});
    }
  }
  ADD(s, {AXIS_DISCARD, SORTLAB_DISCARD_SELECTED});
  ADD(s, {AXIS_DISCARD, SORTLAB_DISCARD_REJECTED});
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

static void complete_input(const user_files *files, const test_case *c, input *in) {
  key_pattern threshold;
  if (files->flags)
    in->arrays[SORTLAB_FLAGS] = read_flags(files->flags, in->problem.n);
  else if (!files->threshold)
    choose_threshold(in, c->at[AXIS_SELECT]);
  else if (key_parse(in->problem.key, files->threshold, &threshold, false))
    memcpy(in->problem.threshold, &threshold, (size_t)sortlab_key_bytes(in->problem.key));
  else
    fail("bad value '%s' for --threshold: expected a number of type %s", files->threshold,
         KEY_NAMES[in->problem.key]);
}

// Whatever the layout, the rejected items get files of their own, in input order.
static int output_files(const array *outputs, sortlab_layout layout, output_file *files) {
  array apart[SORTLAB_ROLE_COUNT];
  memcpy(apart, outputs, sizeof apart);
  if (layout != SORTLAB_TWO_OUTPUTS)
    lay_out(apart, layout, SORTLAB_TWO_OUTPUTS);
  files[0] = (output_file){"selected.npy", apart[SORTLAB_KEYS_OUT], .holds_keys = true};
  files[1] = (output_file){"rejected.npy", apart[SORTLAB_REJECTED_KEYS], .holds_keys = true};
  files[2] = (output_file){"selected_values.npy", apart[SORTLAB_VALUES_OUT]};
  files[3] = (output_file){"rejected_values.npy", apart[SORTLAB_REJECTED_VALUES]};
  return 4;
}

const operation partition_operation = {.axes =
                                           AXIS_BIT(AXIS_SELECT) | AXIS_BIT(AXIS_BY) | AXIS_BIT(AXIS_DISCARD),
                                       .sides = 1,
                                       .has_layouts = true,
                                       .conflict = conflict,
                                       .generate = generate,
                                       .solve = solve,
                                       .rearrange = rearrange,
                                       .follow_edit = follow_edit,
                                       .written_bytes = written_bytes,
                                       .fewest_comparisons = fewest_comparisons,
                                       .add_cases = add_cases,
                                       .usual_value = SORTLAB_VALUE_NONE,
                                       .complete_input = complete_input,
                                       .output_files = output_files};
