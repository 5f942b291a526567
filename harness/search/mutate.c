#include "search/mutate.h"

#include "core/contract.h"

static random_stream *stream_of(const mutator *m) { return &m->in->levels.random; }
static int64_t below(const mutator *m, int64_t limit) {
  return random_below(stream_of(m), limit > 0 ? limit : 1);
}
static bool one_in(const mutator *m, int64_t chances) { return below(m, chances) == 0; }

static int64_t power_up_to(const mutator *m, int64_t most) {
  return (int64_t)1 << below(m, 64 - __builtin_clzll((uint64_t)most | 1));
}

// A constant of the kernel's own in [1, most], or else a power of two. Kernels test `i < limit` as
// `i <= limit - 1`, so an odd constant is often one short of the number that matters.
static int64_t likely_edge(const mutator *m, int64_t most) {
  for (int attempt = 0; m->learnt->constant_count > 0 && attempt < 3 && !one_in(m, 3); ++attempt) {
    const int64_t constant = m->learnt->constants[below(m, m->learnt->constant_count)];
    if (constant > 0 && constant < most)
      return constant + (constant % 2 == 1 && !one_in(m, 4));
  }
  return power_up_to(m, most);
}

// From 1 to about `most`, with each order of magnitude as likely, and half of the time at or next to an edge.
static int64_t any_count(const mutator *m, int64_t most) {
  const int64_t power = power_up_to(m, most);
  const int64_t count =
      one_in(m, 2) ? power + below(m, power) : likely_edge(m, most) + (one_in(m, 3) ? below(m, 3) - 1 : 0);
  return count > 0 ? count : 1;
}

// Keys are compared with the junk that the case asks for, and with the ends of their type.
static int64_t any_byte(const mutator *m, const recipe *r) {
  const recipe_term *same =
      recipe_find(r, STATE_JUNK) ? recipe_find(r, STATE_JUNK) : recipe_find(r, FILL_BYTES);
  const int64_t usual[] = {0, 0xFF, 0x7F, 0x80, 1, 0xCD, below(m, 256)};
  return same && !one_in(m, 4) ? same->numbers[0] : usual[below(m, COUNT_OF(usual))];
}

// What the numbers of a step are drawn for.
typedef struct step_scale {
  const recipe *r;
  int64_t n;
  int key_bits;
} step_scale;

static int64_t any_number(const mutator *m, number_kind kind, step_scale at) {
  switch (kind) {
  case A_LENGTH:
    return one_in(m, 5)   ? 0
           : one_in(m, 4) ? -any_count(m, at.n)
           : one_in(m, 6) ? 1
           : one_in(m, 2) ? likely_edge(m, at.n)
                          : any_count(m, at.n);
  case AN_OFFSET:
    return one_in(m, 3) ? 0 : one_in(m, 4) ? -any_count(m, 16) : any_count(m, at.n) - one_in(m, 2);
  case A_COUNT: return any_count(m, one_in(m, 2) ? 4 : 4096);
  case A_WIDTH:
    return one_in(m, 4)   ? 0
           : one_in(m, 2) ? below(m, at.key_bits + 1)
           : one_in(m, 2) ? 8 * below(m, at.key_bits / 8 + 1)
                          : any_count(m, 8);
  case AN_ANCHOR: return one_in(m, 2) ? below(m, 2) : below(m, 7);
  case A_BYTE: return any_byte(m, at.r);
  case A_PATTERN:
    return m->learnt->constant_count > 0
               ? m->learnt->constants[below(m, m->learnt->constant_count)] + below(m, 2)
               : power_up_to(m, INT64_MAX) - below(m, 2);
  default: return 0;
  }
}

static recipe_term any_term(const mutator *m, term_name name, step_scale at) {
  recipe_term t = {name};
  for (int i = 0; i < MOST_NUMBERS; ++i)
    t.numbers[i] = any_number(m, TERMS[name].numbers[i], at);
  return t;
}

static recipe_term any_place(const mutator *m, step_scale at) {
  static const term_name places[] = {PLACE_EVERY, PLACE_EVERY, PLACE_SHARE, PLACE_SHARE,
                                     PLACE_AT,    PLACE_AT,    PLACE_TAIL,  PLACE_ROWS};
  recipe_term place = any_term(m, places[below(m, COUNT_OF(places))], at);
  if (place.name == PLACE_EVERY &&
      !one_in(m, 4)) // a width that is not below the period would choose everything
    place.numbers[1] = one_in(m, 4) ? any_count(m, length_in(place.numbers[0], at.n) / 2) : 1;
  if (place.name == PLACE_ROWS)
    place.numbers[0] = 2 + below(m, 3);
  return place;
}

static recipe_step any_fill(const mutator *m, step_scale at, bool is_everywhere) {
  const term_name name = one_in(m, 3) ? FILL_SPAN : (term_name)below(m, FILL_LENGTH);
  return (recipe_step){any_term(m, name, at), is_everywhere ? (recipe_term){PLACE_ALL} : any_place(m, at)};
}

static recipe_step any_move(const mutator *m, step_scale at) {
  const term_name name = one_in(m, 3) ? MOVE_SORT : (term_name)(MOVE_SORT + below(m, STATE_JUNK - MOVE_SORT));
  recipe_step s = {any_term(m, name, at), {PLACE_ALL}};
  s.action.numbers[0] = one_in(m, 3) ? -below(m, 3) : s.action.numbers[0];
  at.n /= length_in(s.action.numbers[0], at.n);
  s.place = at.n > 1 && one_in(m, 3) ? any_place(m, at) : s.place;
  return s;
}

static recipe_step any_state(const mutator *m, step_scale at) {
  recipe_step s = {any_term(m, (term_name)(STATE_JUNK + below(m, SEGMENT_COUNT - STATE_JUNK)), at),
                   {PLACE_ALL}};
  if (s.action.name != STATE_JUNK && s.action.name != STATE_STALE)
    s.action.numbers[0] = 1 + below(m, 3);
  return s;
}

static void add_step(const mutator *m, recipe *r, recipe_step s) {
  if (r->count == MOST_STEPS)
    recipe_drop_step(r, (int)below(m, r->count));
  r->steps[r->count++] = s;
}

// Draws one number of a step again, or moves it a little.
static void change_number(const mutator *m, recipe *r, step_scale at) {
  recipe_step *s = &r->steps[below(m, r->count)];
  recipe_term *t = s->place.name != PLACE_ALL && one_in(m, 2) ? &s->place : &s->action;
  int count = 0;
  while (count < MOST_NUMBERS && TERMS[t->name].numbers[count])
    ++count;
  const int64_t which = below(m, count), old = t->numbers[which];
  const number_kind kind = TERMS[t->name].numbers[which];
  const int64_t near[] = {old + 1, old - 1, old / 2, old < at.n ? 2 * old : old};
  const bool is_moved = old > 1 && (kind == A_LENGTH || kind == AN_OFFSET || kind == A_COUNT) && one_in(m, 2);
  t->numbers[which] = is_moved ? near[below(m, COUNT_OF(near))] : any_number(m, kind, at);
}

static void mutate_keys(const mutator *m, test_case *c) {
  recipe r = recipe_of(c->at[AXIS_DIST]);
  const step_scale at = {&r, c->at[AXIS_N],
                         8 * sortlab_key_bytes(generated_type((sortlab_key)c->at[AXIS_KEY]))};
  if (r.count == 0 || one_in(m, 4)) {
    r.count = 0;
    if (!one_in(m, 4))
      add_step(m, &r, any_fill(m, at, true));
    for (int64_t more = below(m, 3); more > 0; --more)
      add_step(m, &r, one_in(m, 3) ? any_move(m, at) : any_fill(m, at, false));
  }
  const int64_t change = below(m, 8);
  if (change < 2 && r.count > 0)
    change_number(m, &r, at);
  else if (change == 2 && r.count > 1)
    recipe_drop_step(&r, (int)below(m, r.count));
  else if (change == 3)
    add_step(m, &r, any_fill(m, at, false));
  else if (change == 4 || change == 5)
    add_step(m, &r, any_move(m, at));
  for (int64_t more = change == 6 && !m->keeps_state ? 1 + below(m, 3) : 0; more > 0; --more)
    add_step(m, &r, any_state(m, at));
  c->at[AXIS_DIST] = recipe_value(&r);
}

// Segments of one usual length, as many as fill the items, and then some others among them.
static void mutate_lengths(const mutator *m, test_case *c) {
  recipe r = recipe_of(c->at[AXIS_SEGMENTS]);
  const step_scale of_items = {&r, c->at[AXIS_N], 64};
  if (r.count == 0 || r.count == MOST_STEPS || one_in(m, 2)) {
    const int64_t usual = any_count(m, c->at[AXIS_N] / 2), slack = one_in(m, 2) ? 0 : any_count(m, usual);
    r = (recipe){
        {{{SEGMENT_COUNT, {-usual}}, {PLACE_ALL}}, {{FILL_LENGTH, {usual - slack / 2, slack}}, {PLACE_ALL}}},
        2};
  }
  const step_scale of_segments = {&r, length_in(r.steps[0].action.numbers[0], c->at[AXIS_N]), 64};
  if (!one_in(m, 3))
    add_step(m, &r,
             one_in(m, 4) ? any_move(m, of_segments)
                          : (recipe_step){any_term(m, FILL_LENGTH, of_items), any_place(m, of_segments)});
  c->at[AXIS_SEGMENTS] = recipe_value(&r);
}

static void mutate_axis(const mutator *m, test_case *c, axis a) {
  const suite *levels = &m->in->levels;
  const int64_t n = c->at[AXIS_N], bits = 8 * (int64_t)sortlab_key_bytes((sortlab_key)c->at[AXIS_KEY]);
  if (a == AXIS_K) {
    c->at[a] = one_in(m, 8) ? n - below(m, n < 3 ? n : 3) : any_count(m, n < 8192 || one_in(m, 4) ? n : 8192);
  } else if (a == AXIS_COLUMNS) {
    c->at[a] = any_count(m, SORTLAB_MOST_COLUMNS / 2) + one_in(m, 2);
  } else if (a == AXIS_TEXT) {
    enum { LONGEST_IN_EVERY_ROW = 256, LONGEST = 1 << 16 };
    const int64_t kind = below(m, TEXT_COUNT);
    c->at[a] = WITH_PARAMETER(kind, any_count(m, kind == TEXT_ONE_LONG ? LONGEST : LONGEST_IN_EVERY_ROW));
  } else if (AXES[a].syntax == SYNTAX_PERCENT) {
    const int64_t share = share_of(any_count(m, n) % (n + 1), n);
    c->at[a] = one_in(m, 3) ? below(m, WHOLE_SHARE + 1) : one_in(m, 2) ? share : WHOLE_SHARE - share;
  } else if (AXES[a].syntax == SYNTAX_BITS && !one_in(m, 3)) {
    const int64_t begin = one_in(m, 2) ? 0 : below(m, bits);
    c->at[a] = BIT_RANGE(begin, begin + 1 + below(m, bits - begin));
  } else if (a == AXIS_VALUE && one_in(m, 2)) {
    c->at[a] = SORTLAB_VALUE_INDEX; // indices show the most
  } else if (levels->levels[a].count > 0) {
    c->at[a] = suite_level_value(levels, a, (int)below(m, levels->levels[a].count), c);
  }
}

// From the weight up to twice that, as one row or as many, and often next to a multiple of a likely tile.
static void resize(const mutator *m, test_case *c, int64_t weight) {
  enum { LIGHTEST_ROW = 16 };
  const bool takes_rows = case_operation(c)->has_rows && c->at[AXIS_SEGMENTS] <= LENGTHS_NONE;
  if (space_is_pinned(m->in, AXIS_N)) {
    c->at[AXIS_ROWS] = takes_rows && one_in(m, 3) ? weight / (c->at[AXIS_N] + LIGHTEST_ROW) + 1 : 1;
    return;
  }
  c->at[AXIS_ROWS] = takes_rows && one_in(m, 3) ? any_count(m, weight / LIGHTEST_ROW) : 1;
  const int64_t each = weight / c->at[AXIS_ROWS] + 1, n = each + below(m, each), edge = likely_edge(m, n);
  c->at[AXIS_N] = one_in(m, 3) ? n : n / edge * edge + below(m, 3) - 1;
  c->at[AXIS_N] += c->at[AXIS_N] < 1 ? 2 : 0;

  // Short rows are all that some variants take, so more of those make up the weight.
  test_case fitted = *c;
  if (!takes_rows || !space_fit(m->in, &fitted) || fitted.at[AXIS_N] >= each / 2)
    return;
  fitted.at[AXIS_N] = one_in(m, 3) ? fitted.at[AXIS_N] : any_count(m, fitted.at[AXIS_N]);
  fitted.at[AXIS_ROWS] = weight / (fitted.at[AXIS_N] + LIGHTEST_ROW) + 1;
  if (space_fit(m->in, &fitted))
    *c = fitted;
}

void mutate(const mutator *m, test_case *c, int64_t weight) {
  enum { SEED_RANGE = 1000000 };
  static const axis shaping[] = {AXIS_K,      AXIS_K,       AXIS_LEFT, AXIS_SELECT, AXIS_ORDER, AXIS_COLUMNS,
                                 AXIS_SCHEMA, AXIS_STRINGS, AXIS_TEXT, AXIS_NULLS,  AXIS_TIES};
  c->at[AXIS_SEED] = one_in(m, 2) ? below(m, SEED_RANGE) : c->at[AXIS_SEED];
  if (!m->keeps_types && one_in(m, 3))
    mutate_axis(m, c,
                one_in(m, 2) ? AXIS_KEY + (axis)below(m, 2)
                             : AXIS_ORDER + (axis)below(m, AXIS_COLUMNS - AXIS_ORDER));
  const bool is_resized = case_weight(c) < weight || case_weight(c) >= 4 * weight || one_in(m, 4);
  if (is_resized)
    resize(m, c, weight);
  for (int i = 0; i < COUNT_OF(shaping); ++i)
    if (c->at[shaping[i]] != NOT_APPLICABLE && one_in(m, 5))
      mutate_axis(m, c, shaping[i]);
  if (c->at[AXIS_SEGMENTS] > LENGTHS_NONE && one_in(m, 2))
    mutate_lengths(m, c);
  if (one_in(m, 16))
    c->at[AXIS_DIST] = below(m, DIST_COUNT);
  else if (!is_resized || !one_in(m, 3))
    mutate_keys(m, c);
}
