// The ladders of sizes. An index, a count or a queue that is too small stays so at any larger size, so a few
// rungs that grow fourfold find such faults. Each ladder raises one size on one kind of keys, and the ladder
// whose next rung is cheapest goes next.
#include "base/clock.h"
#include "search/explorer.h"

typedef enum dimension {
  ROW_LENGTH,
  SHORT_ROWS,
  MEDIUM_ROWS,
  LONG_ROWS,
  SHORT_SEGMENTS,
  MEDIUM_SEGMENTS,
  ONE_SEGMENT,
  KEPT_ITEMS,
  DIMENSIONS
} dimension;

// The first has a key that fills three quarters of the row, and its least and greatest keys at the very end.
static const char *const KEYS[] = {"recipe+span:0:4@share:3:1+span:6:0@tail:40+span:6:1@tail:20", "recipe",
                                   "recipe+sort:0+reverse:0", "recipe+span:9:4"};

enum { FIRST_POWER = 12, CPU_GOAL = 22, CPU_TOP = 24, GPU_TOP = 28 };

typedef struct ladder {
  dimension raised;
  int64_t keys;
  int kind;              // of the keys
  int power;             // of the next rung; 0 when it has ended
  int64_t weight;        // of the last rung
  uint64_t work, growth; // of the last rung, and how much more the next is expected to take
} ladder;

static int64_t value_of(const char *spelled) {
  recipe r;
  recipe_parse(spelled, &r);
  return recipe_value(&r);
}

// Every other rung of a row is one item past a power of two, where a rounded logarithm or quotient falls
// short. That item belongs at the front, so that even a top-k cannot do without it.
static int64_t ending_on_first_key(int64_t keys, const test_case *c) {
  recipe r = recipe_of(keys);
  r.steps[r.count++] = (recipe_step){{FILL_SPAN, {0, case_value(c, AXIS_ORDER)}}, {PLACE_TAIL, {1}}};
  return recipe_value(&r);
}

// Kernels treat each class of lengths apart, so the last of many short segments are of other classes.
static int64_t lengths_for(dimension raised, int64_t medium_count) {
  if (raised == SHORT_SEGMENTS)
    return value_of("recipe+count:-4+length:0:6+length:0:-256@tail:32+length:0:100@tail:16");
  if (raised == ONE_SEGMENT)
    return value_of("recipe+count:9+length:0:9+length:-1:0@tail:1");
  const recipe medium = {
      {{{SEGMENT_COUNT, {medium_count}}, {PLACE_ALL}}, {{FILL_LENGTH, {0, -medium_count / 2}}, {PLACE_ALL}}},
      2};
  return raised == MEDIUM_SEGMENTS ? recipe_value(&medium) : LENGTHS_NONE;
}

static void shape(test_case *c, dimension raised, int64_t items) {
  enum { SHORT_ROW = 5, ITEMS_OF_A_SHORT_ROW = 4 };
  const int power = 63 - __builtin_clzll((uint64_t)items);
  const int64_t few = (int64_t)1 << power / 3 >> 1, medium_count = (int64_t)1 << power / 2;
  c->at[AXIS_ROWS] = raised == SHORT_ROWS    ? items / ITEMS_OF_A_SHORT_ROW
                     : raised == MEDIUM_ROWS ? medium_count / 2 + 1
                     : raised == LONG_ROWS   ? few + 1
                                             : 1;
  c->at[AXIS_N] = raised == SHORT_ROWS ? SHORT_ROW : items / c->at[AXIS_ROWS];
  c->at[AXIS_SEGMENTS] = lengths_for(raised, medium_count);
  if (c->at[AXIS_K] != NOT_APPLICABLE)
    c->at[AXIS_K] = raised == KEPT_ITEMS ? items / 3 : raised == SHORT_SEGMENTS ? 2 : c->at[AXIS_K];
}

// Indices show the most, and the default of any other axis is what most users have. A kept case fills in
// whatever of that the subject refuses. Of the forms that are tried, the one that gets furthest wins.
static bool make_rung(explorer *e, const ladder *l, test_case *best) {
  enum { FORMS = 12, LIKELY_K = 30 };
  random_stream *random = &e->in.levels.random;
  const bool is_edge = l->raised == ROW_LENGTH && (l->power / 2 + l->kind) % 2 == 1;
  const int64_t power = (int64_t)1 << l->power,
                items = power + (is_edge ? 1 : power / 64 + random_below(random, power / 16));
  int64_t furthest = 0;
  for (int form = 0; form < FORMS && furthest < power; ++form) {
    test_case c = e->parents[random_below(random, e->parent_count)].c;
    for (axis a = AXIS_KEY; a < AXIS_COUNT && form < FORMS / 3; ++a)
      if (a != AXIS_SEED && a != AXIS_ORDER && (a != AXIS_KEY || form == 0))
        c.at[a] = a == AXIS_VALUE && form < 3 ? SORTLAB_VALUE_INDEX
                  : a == AXIS_K               ? LIKELY_K >> form
                                              : AXES[a].fallback;
    c.at[AXIS_DIST] = is_edge ? ending_on_first_key(l->keys, &c) : l->keys;
    c.effort = EFFORT_ONE_RUN;
    shape(&c, l->raised, items);
    const test_case wanted = c;
    if (!space_fit(&e->in, &c) || (l->raised == KEPT_ITEMS && c.at[AXIS_K] != wanted.at[AXIS_K]) ||
        (wanted.at[AXIS_SEGMENTS] != LENGTHS_NONE && c.at[AXIS_SEGMENTS] != wanted.at[AXIS_SEGMENTS]))
      continue;
    if (case_items(&c) > furthest && case_weight(&c) <= 8 * items) {
      furthest = case_items(&c);
      *best = c;
    }
  }
  return furthest > 0 && case_weight(best) > l->weight + l->weight / 4;
}

// Where work is only guessed, the clock keeps a quadratic variant from climbing for hours.
static void climb(explorer *e, ladder *l, uint64_t limit) {
  enum { STEP = 2, GROWTH = 1 << STEP, LONGEST_GUESSED_SECONDS = 5 };
  test_case c;
  if (!make_rung(e, l, &c)) {
    l->power = l->work > 0 || l->power >= CPU_GOAL ? 0 : l->power + STEP; // it may take only longer rows
    return;
  }
  const double started = seconds_now();
  const int cut_off = e->found->cut_off;
  const uint64_t work = explorer_try(e, &c, limit);
  const bool is_too_slow =
      !e->is_traced && seconds_now() - started > LONGEST_GUESSED_SECONDS + 10.0 * (double)work / SECOND;
  e->found->was_stopped_by_clock |= is_too_slow;
  l->growth = l->work > 0 && work / l->work > GROWTH ? work / l->work : GROWTH;
  l->growth = l->growth < GROWTH * GROWTH ? l->growth : GROWTH * GROWTH;
  l->work = work;
  l->weight = case_weight(&c);
  const int top = e->in.on->api->is_gpu ? GPU_TOP : CPU_TOP;
  l->power = is_too_slow || e->found->cut_off > cut_off || l->power == top ? 0 : l->power + STEP;
}

static uint64_t next_work(const ladder *l) { return l->work * l->growth; }

static bool can_climb(const explorer *e, const ladder *l, uint64_t end) {
  return e->parent_count > 0 && !explorer_must_stop(e) && e->work + next_work(l) < end;
}

void climb_ladders(explorer *e, uint64_t work) {
  enum { SHARE_OF_A_SURPRISE = 8 };
  ladder ladders[DIMENSIONS * COUNT_OF(KEYS)];
  const bool has_rows = OPERATIONS[e->in.who->variant->op]->has_rows;
  const int goal = e->in.on->api->is_gpu ? GPU_TOP : CPU_GOAL;
  int count = 0;
  for (dimension raised = 0; raised < (has_rows ? DIMENSIONS : SHORT_ROWS); ++raised) {
    const int kinds = raised == ROW_LENGTH                           ? COUNT_OF(KEYS)
                      : raised == LONG_ROWS || raised == ONE_SEGMENT ? 2
                                                                     : 1;
    for (int i = 0; i < kinds; ++i)
      ladders[count++] = (ladder){raised, value_of(KEYS[kinds == 1 ? 1 : i]), i, FIRST_POWER};
  }
  // One ladder goes first, so that the goal is reached if the subject can reach it at all.
  const uint64_t end = e->work + work;
  for (ladder *l = ladders; l < ladders + count && (l == ladders || l[-1].work == 0); ++l)
    while (l->power > 0 && l->power <= goal && can_climb(e, l, end))
      climb(e, l, work);
  for (;;) {
    ladder *next = NULL;
    for (ladder *l = ladders; l < ladders + count; ++l)
      next = l->power > 0 && can_climb(e, l, end) && (!next || next_work(l) < next_work(next)) ? l : next;
    if (!next)
      return;
    climb(e, next, work / SHARE_OF_A_SURPRISE + 2 * next_work(next));
  }
}
