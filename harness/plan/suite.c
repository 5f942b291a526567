#include "plan/suite.h"

enum {
  USUAL_TILE = 2048,
  LONGEST_EMULATED = 1 << 18,
  LONGEST_ON_GPU = 1 << 24,
  FREE_ATTEMPTS = 6,
  GUIDED_ATTEMPTS = 40,
  PROBED_EVERY = 6, // the probes do not depend on the keys, so a sample of the cases is enough
  MOST_EXAMPLES = 4,
  MOST_SLOTS = 100000, // of a top-k of segments, beyond a few for each item
  SEED_RANGE = 1000000
};

static void add_level(level_list *list, int64_t value) { list->values[list->count++] = value; }

static level_list levels_of(const suite *s, axis a) {
  const axis_info *info = &AXES[a];
  const value_list *pinned = &s->pinned->axes[a];
  level_list list = {0};
  if (a == AXIS_OP) {
    add_level(&list, s->who->variant->op);
  } else if (a == AXIS_N) { // within a thread, a warp, a small block, a usual tile, and across tiles
    list = (level_list){{8, 70, 600, 2 * USUAL_TILE, 2 * (s->tile > USUAL_TILE ? s->tile : USUAL_TILE) + 600},
                        5};
  } else if (pinned->count > 0 && a != AXIS_SEED) {
    const int count = pinned->count < MOST_LEVELS ? pinned->count : MOST_LEVELS;
    for (int i = 0; i < count; ++i)
      add_level(&list, pinned->values[(int64_t)i * pinned->count / count]);
  } else if (info->levels) {
    for (int i = 0; i < info->level_count; ++i)
      add_level(&list, info->levels[i]);
  } else {
    for (int64_t value = info->lowest;
         info->names && info->names[value] && (!info->level_count || value < info->level_count); ++value)
      add_level(&list, value);
  }
  return list;
}

static bool is_pinned(const suite *s, axis a) { return a != AXIS_SEED && s->pinned->axes[a].count > 0; }

static bool is_allowed(const suite *s, axis a, int64_t value) {
  const value_list *pinned = &s->pinned->axes[a];
  for (int i = 0; i < pinned->count; ++i)
    if (pinned->values[i] == value)
      return true;
  return !is_pinned(s, a);
}

int64_t suite_level_value(const suite *s, axis a, int level, const test_case *c) {
  const int64_t value = s->levels[a].values[level];
  return AXES[a].fit && !is_pinned(s, a) ? AXES[a].fit(value, c) : value;
}

bool suite_accepts(const suite *s, const test_case *c) {
  const bool has_nans = sortlab_key_is_float((sortlab_key)c->at[AXIS_KEY]) &&
                        distribution_has_nans((distribution)name_in(case_value(c, AXIS_DIST)));
  const sortlab_problem p = case_problem(c);
  const bool is_mostly_filler =
      suite_has_axis(s, AXIS_K) && !is_pinned(s, AXIS_K) && p.segments * p.k > MOST_SLOTS + 4 * p.n;
  // A variant for long rows would otherwise get them in the numbers that are meant for short ones.
  const bool is_huge = !is_pinned(s, AXIS_ROWS) && p.rows > 1 &&
                       p.rows * p.n > 4 * (int64_t)(s->on_gpu ? LONGEST_ON_GPU : LONGEST_EMULATED);
  return !is_mostly_filler && !is_huge &&
         !(has_nans && s->who->variant->float_order == SORTLAB_NANS_UNSUPPORTED) && !case_conflict(c) &&
         subject_can_align(s->who, c) && subject_supports(s->who, p);
}

// A value that hides no fault of the axis that a case is aimed at.
static int64_t usual_value(suite *s, axis a, const test_case *c) {
  enum { SHORTEST = 33, LONGEST = 300 };
  const int level = (int)random_below(&s->random, s->levels[a].count);
  const bool heads = random_word(&s->random) % 2;
  if (a == AXIS_OP || is_pinned(s, a))
    return suite_level_value(s, a, level, c);
  switch (a) {
  case AXIS_N: return suite_at_most(s, SHORTEST + random_below(&s->random, LONGEST - SHORTEST));
  case AXIS_DIST: return DIST_MIXED;
  case AXIS_SEGMENTS: return s->needs_segments ? LENGTHS_MIXED : LENGTHS_NONE;
  case AXIS_SEED: return random_below(&s->random, SEED_RANGE);
  case AXIS_VALUE:
    return heads ? SORTLAB_VALUE_INDEX : suite_level_value(s, a, level, c); // indices show stability
  case AXIS_MISALIGN: return heads ? 0 : suite_level_value(s, a, level, c);
  default: return AXES[a].varies_freely ? suite_level_value(s, a, level, c) : AXES[a].fallback;
  }
}

// How to fill in the axes that a case does not set.
typedef struct filling {
  const test_case *model; // null, or a case to take the problem's fields from
  int model_share;        // the chance of doing so, in per cent
  bool plain;             // the default for every field, instead of a draw
  setting other;          // one more setting, unless its axis is AXIS_OP
} filling;

static bool is_in_problem(axis a) { return AXES[a].field_bytes > 0 || AXES[a].place; }

// Sets `impossible` if no filling can help.
static bool try_filling(suite *s, test_case *c, const setting *settings, int count, filling how,
                        bool *impossible) {
  *c = (test_case){0};
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    const bool applies = axis_applies(a, c),
               is_free = applies && a != AXIS_OP && a != AXIS_N && is_in_problem(a);
    c->at[a] = applies ? usual_value(s, a, c) : NOT_APPLICABLE;
    if (is_free && how.plain && !is_pinned(s, a))
      c->at[a] = AXES[a].fallback;
    if (is_free && how.model && a != AXIS_ROWS && how.model->at[a] != NOT_APPLICABLE &&
        random_below(&s->random, 100) < how.model_share)
      c->at[a] = how.model->at[a];
    if (applies && a != AXIS_OP && how.other.which == a)
      c->at[a] = how.other.value;
    for (const setting *fixed = settings; fixed < settings + count; ++fixed)
      if (fixed->which == a) {
        *impossible = !is_allowed(s, a, fixed->value);
        if (!applies || *impossible)
          return false;
        c->at[a] = fixed->value;
      }
  }
  return suite_accepts(s, c);
}

// Draws at first. A subject that accepts little is seldom hit by chance, so later attempts lean on cases that
// it took, and the last ones go through the plain case with each size and each value of one other axis.
static bool search(suite *s, test_case *c, const setting *settings, int count) {
  bool impossible = false;
  for (int attempt = 0; attempt < FREE_ATTEMPTS + GUIDED_ATTEMPTS && !impossible; ++attempt) {
    filling how = {0};
    if (attempt >= FREE_ATTEMPTS && (s->list.count > 0 || s->has_model)) {
      how.model =
          s->list.count > 0 ? &s->list.cases[random_below(&s->random, s->list.count)] : &s->first_model;
      how.model_share = attempt % 2 ? 100 : 70;
      if (attempt % 4 == 3)
        how.other = (setting){AXIS_N, how.model->at[AXIS_N]};
    }
    if (try_filling(s, c, settings, count, how, &impossible))
      return true;
  }
  for (axis a = AXIS_KEY; a < AXIS_COUNT && !impossible; ++a)
    for (int level = 0; is_in_problem(a) && level < s->levels[a].count; ++level)
      if (try_filling(s, c, settings, count,
                      (filling){.plain = true, .other = {a, s->levels[a].values[level]}}, &impossible))
        return true;
  for (int64_t n = s->longest; n >= 1 && !impossible; n = n & (n - 1) ? n & (n - 1) : n / 2)
    if (try_filling(s, c, settings, count, (filling){.plain = true, .other = {AXIS_N, n}}, &impossible))
      return true;
  return false;
}

bool suite_has_axis(const suite *s, axis a) {
  return !AXES[a].is_optional || OPERATIONS[s->who->variant->op]->axes & AXIS_BIT(a);
}

bool suite_find(suite *s, test_case *found, const setting *settings, int count) {
  setting kept[AXIS_COUNT] = {0};
  int kept_count = 0;
  for (const setting *given = settings; given < settings + count; ++given)
    if (!given->is_preferred)
      kept[kept_count++] = *given;
  if (!search(s, found, kept, kept_count))
    return false;
  for (const setting *given = settings; given < settings + count; ++given) {
    if (!suite_has_axis(s, given->which))
      continue;
    test_case better;
    kept[kept_count] = *given;
    if (given->is_preferred && search(s, &better, kept, kept_count + 1)) {
      *found = better;
      ++kept_count;
    }
  }
  return true;
}

void suite_keep(suite *s, test_case c, bool is_light) {
  enum { CHEAP_ITEMS = 1 << 12 };
  const bool is_probed = s->list.count % PROBED_EVERY == 0 && (s->on_gpu || case_items(&c) <= CHEAP_ITEMS);
  c.effort = is_light && !s->on_gpu             ? EFFORT_ONE_RUN
             : is_probed || case_items(&c) == 0 ? EFFORT_FULL
                                                : EFFORT_NO_PROBES;
  APPEND(s->list.cases, s->list.count, c);
}

// Sizes beyond the subject's longest row, and values that the user has ruled out, are not worth a mention.
static void note_unplaced(suite *s, const setting *settings, int count) {
  for (const setting *given = settings; given < settings + count; ++given)
    if (!given->is_preferred &&
        (!is_allowed(s, given->which, given->value) || (given->which == AXIS_N && given->value > s->longest)))
      return;
  if (s->unplaced++ >= MOST_EXAMPLES)
    return;
  text_add(&s->examples, "%s", s->examples.length ? ";" : "");
  for (const setting *given = settings; given < settings + count; ++given)
    if (!given->is_preferred) {
      text_add(&s->examples, " --%s ", AXES[given->which].option);
      axis_format(&s->examples, &AXES[given->which], given->value);
    }
}

bool suite_add(suite *s, bool is_light, const setting *settings, int count) {
  test_case c;
  const bool found = suite_find(s, &c, settings, count);
  if (found)
    suite_keep(s, c, is_light);
  else
    note_unplaced(s, settings, count);
  return found;
}

// Goes through every type and order, in plain cases of some sizes.
static bool find_first_model(suite *s) {
  static const int64_t SIZES[] = {64, 1, 4096, 1 << 16};
  const level_list *keys = &s->levels[AXIS_KEY], *values = &s->levels[AXIS_VALUE],
                   *orders = &s->levels[AXIS_ORDER];
  for (int i = 0; i < COUNT_OF(SIZES) * keys->count * values->count * orders->count; ++i) {
    const int value = i / keys->count, order = value / values->count, size = order / orders->count;
    const setting types[] = {{AXIS_N, SIZES[size]},
                             {AXIS_KEY, keys->values[i % keys->count]},
                             {AXIS_VALUE, values->values[value % values->count]},
                             {AXIS_ORDER, orders->values[order % orders->count]}};
    if (try_filling(s, &s->first_model, types, COUNT_OF(types) - !suite_has_axis(s, AXIS_ORDER),
                    (filling){.plain = true}, &(bool){0}))
      return true;
  }
  return false;
}

suite suite_new(const subject *who, const sweep *pinned, bool on_gpu, uint64_t seed) {
  const sortlab_config *configs = who->variant->configs;
  const int64_t tile = configs && configs[0].name ? configs[who->config ? who->config - 1 : 0].tile : 0;
  suite s = {.who = who,
             .pinned = pinned,
             .on_gpu = on_gpu,
             .tile = tile > 0 ? tile : USUAL_TILE,
             .longest = on_gpu ? LONGEST_ON_GPU : LONGEST_EMULATED,
             .random = {random_at(seed, (uint64_t)who->config)}};
  for (axis a = 0; a < AXIS_COUNT; ++a)
    s.levels[a] = levels_of(&s, a);
  s.has_model = find_first_model(&s);
  return s;
}
