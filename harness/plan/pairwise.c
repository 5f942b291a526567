// A greedy covering array, in the manner of AETG (Cohen, Dalal, Fredman and Patton). Each new case starts
// from a pair that is missing. Then each other axis in turn takes the level that covers the most pairs
// besides.
#include "plan/pairwise.h"

#include <stdlib.h>

enum { NO_LEVEL = -1, SHORTEST_ROW = 2, USUAL_SIZE_LEVEL = 1, ATTEMPTS = 24 };

// A level for each axis, and the case that they make.
typedef struct choice {
  int level[AXIS_COUNT]; // NO_LEVEL if the case does not have the axis, or has a value that is no level
  test_case c;
} choice;

typedef struct coverage {
  suite *s;
  bool placed[AXIS_COUNT][MOST_LEVELS];
  bool met[AXIS_COUNT][MOST_LEVELS][AXIS_COUNT][MOST_LEVELS]; // the lower axis first
  choice *known;
  int known_count;
} coverage;

static bool is_paired(const suite *s, axis a) { return s->levels[a].count > 1; }

static int level_in(const suite *s, axis a, const test_case *c) {
  if (c->at[a] == NOT_APPLICABLE || case_items(c) < SHORTEST_ROW)
    return NO_LEVEL;
  for (int level = 0; level < s->levels[a].count; ++level)
    if (a == AXIS_N ? c->at[a] <= s->levels[a].values[level] || level + 1 == s->levels[a].count
                    : c->at[a] == suite_level_value(s, a, level, c))
      return level;
  return NO_LEVEL;
}

static choice choice_of(const suite *s, test_case c) {
  choice made = {.c = c};
  for (axis a = 0; a < AXIS_COUNT; ++a)
    made.level[a] = is_paired(s, a) ? level_in(s, a, &c) : NO_LEVEL;
  return made;
}

static int new_pairs(const coverage *cover, const choice *made) {
  int count = 0;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    for (axis b = a + 1; made->level[a] != NO_LEVEL && b < AXIS_COUNT; ++b)
      count += made->level[b] != NO_LEVEL && !cover->met[a][made->level[a]][b][made->level[b]];
  return count;
}

static void record(coverage *cover, const choice *made) {
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    if (made->level[a] == NO_LEVEL)
      continue;
    cover->placed[a][made->level[a]] = true;
    for (axis b = a + 1; b < AXIS_COUNT; ++b)
      if (made->level[b] != NO_LEVEL)
        cover->met[a][made->level[a]][b][made->level[b]] = true;
  }
  if (made->level[AXIS_N] != NO_LEVEL)
    APPEND(cover->known, cover->known_count, *made);
}

// One time in four it is the least power of two in the class, for subjects that accept no other size.
static int64_t size_in_class(suite *s, int level) {
  const int64_t low = level > 0 ? s->levels[AXIS_N].values[level - 1] + 1 : SHORTEST_ROW;
  const int64_t high = suite_at_most(s, s->levels[AXIS_N].values[level]);
  const int64_t power = (int64_t)2 << (63 - __builtin_clzll((uint64_t)low - 1));
  if (high < low)
    return low;
  return power <= high && random_below(&s->random, 4) == 0 ? power
                                                           : low + random_below(&s->random, high - low + 1);
}

// The same choice with another level on one axis. Later axes follow, as they come to apply or stop applying.
static choice with_level(suite *s, const choice *from, axis changed, int level) {
  test_case c = from->c;
  for (axis a = changed; a < AXIS_COUNT; ++a)
    if (!axis_applies(a, &c))
      c.at[a] = NOT_APPLICABLE;
    else if (a == changed)
      c.at[a] = a == AXIS_N ? size_in_class(s, level) : suite_level_value(s, a, level, &c);
    else if (c.at[a] == NOT_APPLICABLE)
      c.at[a] = suite_level_value(s, a, 0, &c);
    else if (AXES[a].fit && from->level[a] != NO_LEVEL)
      c.at[a] = suite_level_value(s, a, from->level[a], &c);
  return choice_of(s, c);
}

// Two levels that must meet. To place one level, both are the same.
typedef struct target {
  axis a, b;
  int i, j;
} target;

static bool hits(const choice *made, target t) { return made->level[t.a] == t.i && made->level[t.b] == t.j; }

// Starts from a known case that has one of the two levels, if there is one.
static const choice *some_start(coverage *cover, target t, bool by_first) {
  const int first = (int)random_below(&cover->s->random, cover->known_count);
  for (int k = 0; k < cover->known_count; ++k) {
    const choice *made = &cover->known[(first + k) % cover->known_count];
    if (by_first ? made->level[t.a] == t.i : made->level[t.b] == t.j)
      return made;
  }
  return &cover->known[first];
}

// Sets `makes_sense` if only the subject stood in the way.
static bool find_choice(coverage *cover, target t, choice *found, bool *makes_sense) {
  suite *s = cover->s;
  const int attempts = t.a == t.b ? 8 * ATTEMPTS : ATTEMPTS;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    choice made = *some_start(cover, t, attempt % 2);
    if (attempt % 4 < 2) { // small, unless the target says otherwise
      made = with_level(s, &made, AXIS_N, USUAL_SIZE_LEVEL);
      made = with_level(s, &made, AXIS_ROWS, 0);
    }
    made = with_level(s, &made, t.a, t.i);
    made = with_level(s, &made, t.b, t.j);
    if (!hits(&made, t) || case_conflict(&made.c))
      continue;
    *makes_sense = true;
    if (suite_accepts(s, &made.c)) {
      *found = made;
      return true;
    }
  }
  return false;
}

// More new pairs are better; and with as many, fewer items, down to a size that still shows most faults.
static bool is_better(const coverage *cover, const choice *made, const choice *best) {
  const int gain = new_pairs(cover, made) - new_pairs(cover, best);
  return gain > 0 || (gain == 0 && made->level[AXIS_N] >= USUAL_SIZE_LEVEL &&
                      case_items(&made->c) < case_items(&best->c) / 2);
}

static void add_case_for(coverage *cover, target t, choice best) {
  enum { SEED_RANGE = 1000000 };
  suite *s = cover->s;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    for (int level = 0; is_paired(s, a) && best.c.at[a] != NOT_APPLICABLE && level < s->levels[a].count;
         ++level) {
      const choice made = with_level(s, &best, a, level);
      if (hits(&made, t) && is_better(cover, &made, &best) && suite_accepts(s, &made.c))
        best = made;
    }
  best.c.at[AXIS_SEED] = random_below(&s->random, SEED_RANGE);
  record(cover, &best);
  suite_keep(s, best.c, best.level[AXIS_N] == s->levels[AXIS_N].count - 1);
}

// Adds a case for the target if it can. Returns whether the target makes sense, but the subject does not
// accept it.
static bool is_refused(coverage *cover, target t) {
  choice found;
  bool makes_sense = false;
  if (!find_choice(cover, t, &found, &makes_sense))
    return makes_sense;
  add_case_for(cover, t, found);
  return false;
}

static void place_levels(coverage *cover, text *refused) {
  const suite *s = cover->s;
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    bool named = false;
    for (int i = 0; is_paired(s, a) && i < s->levels[a].count; ++i) {
      if (cover->placed[a][i] || !is_refused(cover, (target){a, a, i, i}) || a == AXIS_N)
        continue;
      if (!named)
        text_add(refused, "%s --%s ", refused->length ? ";" : "", AXES[a].option);
      text_add(refused, "%s", named ? "," : "");
      axis_format(refused, &AXES[a], s->levels[a].values[i]);
      named = true;
    }
  }
}

// Adds a case for each pair of placed levels that has not met. Returns how many pairs the subject refuses.
static int place_pairs(coverage *cover) {
  int refused = 0;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    for (axis b = a + 1; b < AXIS_COUNT; ++b)
      for (int i = 0; i < cover->s->levels[a].count; ++i)
        for (int j = 0; cover->placed[a][i] && j < cover->s->levels[b].count; ++j)
          if (cover->placed[b][j] && !cover->met[a][i][b][j])
            refused += is_refused(cover, (target){a, b, i, j});
  return refused;
}

static int count_met(const coverage *cover) {
  const bool *all = (const bool *)cover->met;
  int count = 0;
  for (size_t i = 0; i < sizeof cover->met; ++i)
    count += all[i];
  return count;
}

void cover_pairs(suite *s, bool fill, text *report) {
  coverage *cover = allocate_zeroed(1, sizeof *cover);
  cover->s = s;
  for (int i = 0; i < s->list.count; ++i) {
    const choice made = choice_of(s, s->list.cases[i]);
    record(cover, &made);
  }
  text refused = {0};
  int refused_pairs = 0;
  if (cover->known_count > 0) {
    place_levels(cover, &refused);
    refused_pairs = fill ? place_pairs(cover) : 0;
  }
  text_add(report, "  pairs: %d pairs of values on two axes", count_met(cover));
  if (fill)
    text_add(report, "; %d more could not be placed", refused_pairs);
  text_add(report, "%s\n", fill ? "" : "; only the full suite tries them all");
  if (refused.length > 0)
    text_add(report, "  not accepted:%s\n", refused.chars);
  text_free(&refused);
  free(cover->known);
  free(cover);
}
