#include "run/shrink.h"

#include "inputs/other_input.h"
#include "run/failure.h"

#include <inttypes.h>

enum { MOST_ATTEMPTS = 200, SEEDS_TRIED = 3, BISECTIONS = 8, MOST_SHOWN_KEYS = 40 };
// So that a failure at a large size is reported in seconds. A GPU gets through far more.
enum { FULLY_CHECKED_UP_TO = 1 << 12, MOST_ITEMS_TRIED = 1 << 23, FASTER_ON_GPU = 256, SLOWER_ON_PTX = 8 };

typedef struct shrinker {
  const device *on;
  const subject *who;
  trial_status status;
  test_case best;
  text finding;
  int attempts;
  int64_t items;                // in all attempts
  int failed_draw, latest_draw; // the inputs of the best case and of the latest attempt that were run last
} shrinker;

// Hands over the finding, if there is one.
static trial_status attempt(shrinker *s, test_case *c, text *finding) {
  for (axis a = 0; a < AXIS_COUNT; ++a)
    c->at[a] = axis_applies(a, c) ? case_value(c, a) : NOT_APPLICABLE;
  if (case_conflict(c) || !subject_supports(s->who, case_problem(c)))
    return TRIAL_UNSUPPORTED;
  s->attempts++;
  s->items += case_items(c) / (s->on->api->is_gpu ? FASTER_ON_GPU : 1) *
              (s->on->api->is_gpu || !s->on->api->runs_cuda ? 1 : SLOWER_ON_PTX);
  const input in = input_generate(c);
  trial t = trial_new(s->who, in.problem, c);
  workspace w = workspace_new(s->on, in, c, true, t.scratch_bytes, probe_replicas(c, s->on));
  t.space = &w;
  trial_check_fully(&t, c);
  s->latest_draw = t.draw;
  trial_contain(&t);
  if (finding) {
    *finding = t.finding;
    t.finding = (text){0};
  }
  trial_free(&t);
  workspace_free(&w);
  return t.status;
}

// Keeps the change if the case still fails with it, under this seed or one of the next few.
static bool try_value(shrinker *s, axis a, int64_t value, int seeds) {
  for (int i = 0; i < seeds && s->attempts < MOST_ATTEMPTS && s->items < MOST_ITEMS_TRIED; ++i) {
    test_case c = s->best;
    text finding = {0};
    c.at[a] = value;
    c.at[AXIS_SEED] = i ? i : c.at[AXIS_SEED];
    const trial_status status = attempt(s, &c, &finding);
    // The user knows the first input, so a failure on it is not traded for one on a later input.
    if (status == s->status && s->latest_draw <= s->failed_draw) {
      text_free(&s->finding);
      s->finding = finding;
      s->best = c;
      s->failed_draw = s->latest_draw;
      return true;
    }
    text_free(&finding);
    if (status == TRIAL_TIMEOUT)
      s->attempts = MOST_ATTEMPTS;
  }
  return false;
}

// Small counts are cheap, so it doubles up to the first that fails, and then bisects.
static void shrink_count(shrinker *s, axis a) {
  int64_t passes = 0;
  for (int64_t count = 1; count < s->best.at[a] && !try_value(s, a, count, count <= 64 ? SEEDS_TRIED : 1);
       count *= 2)
    passes = count;
  for (int i = 0; i < BISECTIONS && passes + 1 < s->best.at[a]; ++i) {
    const int64_t middle = (passes + s->best.at[a]) / 2;
    passes = try_value(s, a, middle, 1) ? passes : middle;
  }
}

// The inputs of a case come in a fixed order, and each depends on those before it.
static input drawn_input_of(const test_case *c, int which) {
  input first = input_generate(c), latest = input_copy(&first);
  map seen = {0};
  for (int draw = 1; draw <= which; ++draw) {
    input_free(&latest);
    latest = input_other(&first, c, &seen);
  }
  map_free(&seen);
  input_free(&first);
  return latest;
}

static void add_input(text *to, const test_case *c, int which) {
  const int sides = case_operation(c)->sides;
  input in = drawn_input_of(c, which);
  if (case_operation(c)->show_input)
    case_operation(c)->show_input(to, &in);
  for (int right = 0; right < sides && !case_operation(c)->show_input; ++right) {
    const array keys = in.arrays[keys_role(right)];
    text_add(to, "  %s keys:", sides == 1 ? "input" : right ? "right" : "left");
    for (int64_t i = 0; i < keys.count; ++i) {
      text_add(to, "%s", i == 0 ? " " : i % in.problem.n == 0 ? " | " : ", ");
      key_format(to, sortlab_input_side(&in.problem, right).key, array_at(keys, i));
    }
    text_add(to, "\n");
  }
  const array offsets = in.arrays[SORTLAB_OFFSETS];
  for (int64_t i = 0; offsets.count <= MOST_SHOWN_KEYS && i < offsets.count; ++i)
    text_add(to, "%s%" PRId64 "%s", i == 0 ? "  offsets: " : "", offset_at(offsets, i),
             i + 1 < offsets.count ? ", " : "\n");
  input_free(&in);
}

// A comparator is inside its kernel, so it is checked by its effects: right on keys that all differ, in
// either order, and wrong on keys that are all equal.
static bool fails_only_on_ties(shrinker *s, int64_t value) {
  static const distribution inputs[] = {DIST_SORTED, DIST_REVERSED, DIST_UNIFORM, DIST_CONSTANT};
  test_case c = s->best;
  c.data = NULL;
  c.at[AXIS_VALUE] = value;
  c.effort = EFFORT_ONE_RUN; // the second input of a sorted row has a tie
  for (int i = 0; i < COUNT_OF(inputs); ++i) {
    // Both sides of a merge would count up from zero, and so tie.
    if (case_operation(&c)->sides > 1 && inputs[i] != DIST_UNIFORM && inputs[i] != DIST_CONSTANT)
      continue;
    c.at[AXIS_DIST] = inputs[i];
    if (attempt(s, &c, NULL) != (inputs[i] == DIST_CONSTANT ? s->status : TRIAL_OK))
      return false;
  }
  return true;
}

static void shrink_recipe(shrinker *s, axis a) {
  for (int i = recipe_of(s->best.at[a]).count - 1; i >= 0; --i) {
    recipe shorter = recipe_of(s->best.at[a]);
    recipe_drop_step(&shorter, i);
    try_value(s, a, recipe_value(&shorter), 1);
  }
}

test_case shrink_and_describe(text *to, const device *on, const trial *failed, const test_case *c,
                              text *message) {
  shrinker s = {
      .on = on, .who = failed->who, .status = failed->status, .best = *c, .failed_draw = failed->draw};
  // As in the command that replays it. A case that failed in its only run fails there in its first.
  s.best.effort =
      c->effort == EFFORT_ONE_RUN && case_items(c) > FULLY_CHECKED_UP_TO ? EFFORT_ONE_RUN : EFFORT_FULL;
  shrink_count(&s, AXIS_ROWS);
  shrink_count(&s, AXIS_N);
  for (axis a = AXIS_COUNT - 1; a > AXIS_OP; --a)
    if (a != AXIS_N && a != AXIS_ROWS && case_value(&s.best, a) != AXES[a].fallback &&
        !(a == AXIS_KEY && c->data))
      try_value(&s, a, AXES[a].fallback, 1);
  shrink_recipe(&s, AXIS_DIST);
  shrink_recipe(&s, AXIS_SEGMENTS);
  shrink_count(&s, AXIS_ROWS);
  shrink_count(&s, AXIS_N);

  if (s.finding.chars)
    text_add(to, "  shrunk to rows = %" PRId64 ", n = %" PRId64 ": %s\n", s.best.at[AXIS_ROWS],
             s.best.at[AXIS_N], s.finding.chars);
  if (s.failed_draw != TIMED_DRAW && case_items(&s.best) > 0 && case_items(&s.best) <= MOST_SHOWN_KEYS)
    add_input(to, &s.best, s.failed_draw);
  if (s.finding.chars) {
    text_add(to, "  replay: ");
    failure_add_command(to, on, s.who, &s.best, "verify");
    text_add(to, "\n");
  }
  // Without values, the order of equal keys cannot be seen.
  const int64_t value = s.best.at[AXIS_VALUE];
  if (s.who->promises & SORTLAB_COMPARES && case_operation(c)->first_unexplained &&
      s.items < MOST_ITEMS_TRIED &&
      (fails_only_on_ties(&s, value) ||
       (value == SORTLAB_VALUE_NONE && fails_only_on_ties(&s, SORTLAB_VALUE_INDEX))))
    text_add(to, "  comparator check failed: it is right on distinct keys and wrong on equal ones, as if "
                 "cmp(x, x) were true\n");
  if (s.finding.chars) {
    text_free(message);
    *message = s.finding;
  }
  return s.best;
}
