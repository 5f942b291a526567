// The parts of the suite that every operation has. docs/method.md gives the reason for each.
#include "plan/conformance.h"

#include "plan/crossings.h"
#include "plan/pairwise.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  LARGEST_POWER_EDGE = 8192,
  MANY_TILES = 70, // more than two windows of a look-back
  LIGHT_ABOVE = 2048
};

// Finds the largest n that the subject accepts with these settings, by halving and then bisection.
static int64_t longest_with(suite *s, setting fixed) {
  test_case c;
  if (!suite_find(s, &c, &fixed, 1))
    return 0;
  int64_t accepted = c.at[AXIS_N], refused = s->longest + 1;
  for (c.at[AXIS_N] = s->longest; c.at[AXIS_N] > accepted; c.at[AXIS_N] /= 2)
    if (suite_accepts(s, &c))
      accepted = c.at[AXIS_N];
    else
      refused = c.at[AXIS_N];
  while (accepted + 1 < refused) {
    c.at[AXIS_N] = (accepted + refused) / 2;
    if (suite_accepts(s, &c))
      accepted = c.at[AXIS_N];
    else
      refused = c.at[AXIS_N];
  }
  return accepted;
}

// A limit on n is an edge, declared or not, and it often depends on the key.
static void add_limits(suite *s) {
  int64_t longest = 0, previous = 0;
  for (int i = 0; i < s->levels[AXIS_KEY].count; ++i) {
    const setting key = {AXIS_KEY, s->levels[AXIS_KEY].values[i]};
    const int64_t n = longest_with(s, key);
    if (n > 0 && n < s->longest && n != previous)
      suite_add(s, n > LIGHT_ABOVE, SETTINGS(key, {AXIS_N, n}));
    previous = n ? n : previous;
    longest = n > longest ? n : longest;
  }
  s->longest = longest ? longest : s->longest;
}

// Returns whether the subject accepts the combination. Floats get a second case with NaNs, and the full suite
// has a long row too.
static bool add_combination(suite *s, const setting *types, int count) {
  test_case c;
  if (!suite_find(s, &c, types, count))
    return false;
  suite_keep(s, c, false);
  const int64_t usual = c.at[AXIS_DIST];
  c.at[AXIS_DIST] = DIST_EXTREMES;
  if (sortlab_key_is_float((sortlab_key)c.at[AXIS_KEY]) && s->pinned->axes[AXIS_DIST].count == 0 &&
      suite_accepts(s, &c))
    suite_keep(s, c, true);
  else
    c.at[AXIS_DIST] = usual;
  c.at[AXIS_N] = suite_at_most(s, PAST_TILES);
  if (s->is_thorough && s->pinned->axes[AXIS_N].count == 0 && suite_accepts(s, &c))
    suite_keep(s, c, true);
  return true;
}

static void add_every_type(suite *s, text *report) {
  const level_list *keys = &s->levels[AXIS_KEY], *values = &s->levels[AXIS_VALUE],
                   *orders = &s->levels[AXIS_ORDER];
  const bool has_order = suite_has_axis(s, AXIS_ORDER);
  int accepted = 0, all = 0;
  for (int k = 0; k < keys->count; ++k)
    for (int v = 0; v < values->count; ++v)
      for (int o = 0; o < (has_order ? orders->count : 1); ++o, ++all) {
        const setting types[] = {
            {AXIS_KEY, keys->values[k]}, {AXIS_VALUE, values->values[v]}, {AXIS_ORDER, orders->values[o]}};
        accepted += add_combination(s, types, has_order ? 3 : 2);
      }
  text_add(report, "  types: %d of the %d combinations of key, value%s; it accepts no other\n", accepted, all,
           has_order ? " and order" : "");
}

static void add_each_type_once(suite *s) {
  for (axis a = AXIS_KEY; a <= AXIS_VALUE; ++a)
    for (int i = 0; i < s->levels[a].count; ++i)
      add_combination(s, SETTINGS({a, s->levels[a].values[i]}));
}

static bool has_size(const suite *s, int64_t n, int64_t rows) {
  for (const test_case *c = s->list.cases; c < s->list.cases + s->list.count; ++c)
    if (c->at[AXIS_N] == n && c->at[AXIS_ROWS] == rows && c->at[AXIS_DIST] == DIST_MIXED)
      return true;
  return false;
}

// With one row, and with more rows than a block takes, which are also an odd number.
static void add_size(suite *s, int64_t n, bool with_rows) {
  enum { FEWEST_ROWS = 5, MOST_ROWS = 131, ITEMS = 8500 };
  if (n > s->longest)
    return;
  if (!has_size(s, n, 1))
    suite_add(s, n > LIGHT_ABOVE, SETTINGS({AXIS_N, n}));
  const int64_t fitting = n > 0 ? (ITEMS / n + 1) | 1 : MOST_ROWS;
  const int64_t rows = fitting < FEWEST_ROWS ? FEWEST_ROWS : fitting > MOST_ROWS ? MOST_ROWS : fitting;
  if (with_rows && s->takes_rows && !has_size(s, n, rows) &&
      n * rows <= 16 * (int64_t)LONG_ROW * (s->on_gpu ? 256 : 1))
    ADD_LIGHT(s, {AXIS_N, n}, {AXIS_ROWS, rows});
}

static void add_edge(suite *s, int64_t edge) {
  for (int64_t n = edge - 1; edge > 0 && n <= edge + 1; ++n)
    add_size(s, n, s->is_thorough || (n == edge && n <= LIGHT_ABOVE));
}

static void add_edges(suite *s) {
  const sortlab_variant *variant = s->who->variant;
  for (int64_t n = 0; n <= (s->is_thorough ? 12 : 2); ++n)
    add_size(s, n, s->is_thorough);
  for (int64_t power = 16; s->is_thorough && power <= LARGEST_POWER_EDGE; power *= 2)
    add_edge(s, power);
  for (int i = 0; variant->edges && variant->edges[i]; ++i)
    add_edge(s, variant->edges[i]);
  for (int i = 0; variant->configs && variant->configs[i].name; ++i)
    if (s->who->config == 0 || s->who->config == i + 1)
      add_edge(s, variant->configs[i].tile);
  add_edge(s, 2 * s->tile);
  if (s->longest < LONG_ROW)
    add_edge(s, s->longest);
  add_size(s, 5 * s->tile + 3, false);
}

// Tiles are often an odd number of items for each of 128 to 512 threads. Other limits can lie anywhere, so
// the sizes also rise in small steps, with keys wide enough to fill shared memory.
static void add_undeclared_edges(suite *s) {
  enum { MOST_THREADS = 512, MOST_ITEMS = 25, FINE_STEP = 28, COARSE_STEP = 6, LAST = 1 << 16 };
  for (int64_t items = 3; items <= MOST_ITEMS; items += 2)
    for (int64_t n = items * MOST_THREADS; n <= items * MOST_THREADS + 1; ++n)
      ADD_LIGHT(s, {AXIS_N, n}, INDEXED);
  for (int64_t n = FINE_STEP; n < LAST; n += n / (n < LARGEST_POWER_EDGE ? FINE_STEP : COARSE_STEP))
    ADD_LIGHT(s, {AXIS_N, n}, {AXIS_KEY, n < LARGEST_POWER_EDGE ? SORTLAB_U32 : SORTLAB_I64, PREFERRED});
}

// Up to more blocks than a GPU runs at once.
static void add_large_sizes(suite *s) {
  const setting uniform = {AXIS_DIST, DIST_UNIFORM, PREFERRED};
  const sortlab_key keys[] = {SORTLAB_F32, SORTLAB_U32, SORTLAB_U16};
  const int64_t sizes[] = {(1 << 15) + 1, (1 << 16) + 1, MANY_TILES * s->tile + 1};
  for (int i = 0; i < COUNT_OF(sizes) && sizes[i] <= s->longest; ++i)
    ADD_LIGHT(s, {AXIS_N, sizes[i]}, uniform, INDEXED, (setting){AXIS_KEY, keys[i], PREFERRED});
  for (int64_t power = 1 << 17; s->on_gpu && 3 * power / 2 < s->longest; power *= 2) {
    ADD(s, {AXIS_N, power + 1}, INDEXED);
    ADD(s, {AXIS_N, 3 * power / 2 - 1}, uniform, {AXIS_VALUE, SORTLAB_VALUE_NONE, PREFERRED});
  }
}

// The limits of a byte, of a block, and of a grid's second dimension. A row may cost a whole block of a large
// tile, so the largest counts take the cheapest keys.
static void add_row_counts(suite *s) {
  enum { GRID_LIMIT = 65536 };
  if (!s->takes_rows)
    return;
  ADD(s, {AXIS_ROWS, 0});
  ADD_LIGHT(s, {AXIS_N, suite_at_most(s, 3)}, {AXIS_ROWS, s->tile > 64 ? 9 + 32768 / s->tile : 700});
  if (s->is_thorough) // each block of a persistent grid gets several
    ADD_LIGHT(s, {AXIS_ROWS, 270}, suite_size(s, 520), {AXIS_KEY, SORTLAB_U16, PREFERRED});
  for (int64_t near = -1; s->is_thorough && near <= 1; ++near) {
    const setting bytes = {AXIS_KEY, SORTLAB_U8, PREFERRED};
    ADD_LIGHT(s, {AXIS_ROWS, 256 + near}, {AXIS_N, suite_at_most(s, 20), PREFERRED});
    ADD_LIGHT(s, {AXIS_ROWS, 1024 + near}, {AXIS_N, suite_at_most(s, 5), PREFERRED}, INDEXED,
              {AXIS_KEY, SORTLAB_I16, PREFERRED});
    if (s->on_gpu || near >= 0)
      ADD_LIGHT(s, {AXIS_ROWS, GRID_LIMIT + near}, {AXIS_N, 2, PREFERRED}, bytes,
                {AXIS_VALUE, near > 0 ? SORTLAB_VALUE_INDEX : SORTLAB_VALUE_NONE, PREFERRED});
  }
}

// Every size up to 64 bytes and the usual ones beyond, or just the largest few.
static void add_records(suite *s) {
  static const int64_t larger[] = {1024, 256, 68, 96, 100, 128, 132, 512, 1020};
  const setting records = {AXIS_VALUE, SORTLAB_VALUE_RECORD};
  test_case c;
  if (!suite_find(s, &c, &records, 1))
    return;
  for (int64_t bytes = s->is_thorough ? 4 : 64; bytes <= 64; bytes += 4)
    ADD(s, records, {AXIS_RECORD_BYTES, bytes});
  for (int i = 0; i < (s->is_thorough ? COUNT_OF(larger) : 2); ++i)
    ADD(s, records, {AXIS_RECORD_BYTES, larger[i]});
}

static void report_sizes(const suite *s, text *report) {
  int64_t longest = 0, most_rows = 0;
  for (const test_case *c = s->list.cases; c < s->list.cases + s->list.count; ++c) {
    longest = c->at[AXIS_N] > longest ? c->at[AXIS_N] : longest;
    most_rows = c->at[AXIS_ROWS] > most_rows ? c->at[AXIS_ROWS] : most_rows;
  }
  text_add(report, "  sizes: n up to %" PRId64 ", and rows up to %" PRId64 "\n", longest, most_rows);
  if (s->unplaced > 0)
    text_add(report, "  could not place %d aimed cases, such as%s\n", s->unplaced, s->examples.chars);
}

static void build(suite *s, bool quick, text *report) {
  const operation *op = OPERATIONS[s->who->variant->op];
  test_case c;
  s->needs_segments =
      suite_has_axis(s, AXIS_SEGMENTS) && !suite_find(s, &c, SETTINGS({AXIS_SEGMENTS, LENGTHS_NONE}));
  add_limits(s);
  if (s->is_thorough)
    add_every_type(s, report);
  else if (!quick || s->who->config == 0)
    add_each_type_once(s);
  s->takes_rows =
      op->has_rows && (suite_find(s, &c, SETTINGS({AXIS_ROWS, 2})) || s->pinned->axes[AXIS_ROWS].count > 0);
  add_edges(s);
  if (!quick || s->who->config == 0) {
    add_records(s);
    op->add_cases(s);
  }
  if (s->is_thorough) {
    add_crossings(s);
    add_undeclared_edges(s);
    add_large_sizes(s);
  }
  add_row_counts(s);
  if (s->who->config == 0 || !quick)
    cover_pairs(s, s->is_thorough, report);
  report_sizes(s, report);
}

case_list conformance_cases(const subject *who, const sweep *pinned, bool quick, bool on_gpu, text *report) {
  const value_list *seeds = &pinned->axes[AXIS_SEED];
  case_list all = {0};
  for (int i = 0; i == 0 || i < seeds->count; ++i) {
    const int64_t seed = seeds->count > 0 ? seeds->values[i] : AXES[AXIS_SEED].fallback;
    suite s = suite_new(who, pinned, on_gpu, (uint64_t)seed);
    s.is_thorough = !quick && who->config == 0;
    text lines = {0};
    build(&s, quick, &lines);
    if (s.list.count > 0)
      text_add(report, "The suite of %s (%s), with --seed %" PRId64 ", has %d cases.\n%s", who->label,
               OPERATION_NAMES[who->variant->op], seed, s.list.count, lines.chars);
    for (int k = 0; k < s.list.count; ++k)
      APPEND(all.cases, all.count, s.list.cases[k]);
    free(s.list.cases);
    text_free(&s.examples);
    text_free(&lines);
  }
  return all;
}
