#include "plan/segment_cases.h"

enum { SHORT_INPUT = 700, LONG_INPUT = LONG_ROW + 1234, ITEMS_IN_MANY = 105000 };

// Each key type has short segments with every kind of value in both directions, and a long segment with some.
static void add_types(suite *s) {
  const setting mixed = {AXIS_SEGMENTS, LENGTHS_MIXED}, one_long = {AXIS_SEGMENTS, LENGTHS_ONE_LONG};
  for (int64_t type = SORTLAB_I8; type <= SORTLAB_F64; ++type)
    for (int64_t kind = SORTLAB_VALUE_NONE; kind <= SORTLAB_VALUE_RECORD; ++kind) {
      const setting key = {AXIS_KEY, type}, value = {AXIS_VALUE, kind};
      const setting keys = {AXIS_DIST, kind % 2 ? DIST_EXTREMES : DIST_MIXED, PREFERRED};
      test_case c;
      if (!suite_find(s, &c, SETTINGS(mixed, key, value)))
        continue;
      for (int64_t order = 0; order < 2 && !s->needs_segments; ++order)
        ADD_LIGHT(s, mixed, key, value, {AXIS_ORDER, order, PREFERRED}, keys, suite_size(s, SHORT_INPUT));
      if ((type + kind) % 3 == 0)
        ADD_LIGHT(s, one_long, key, value, keys, suite_size(s, LONG_INPUT));
    }
}

// Segments of one length next to an edge: enough to fill several blocks, and a shorter one at the end.
static void add_lengths_around(suite *s, int64_t edge) {
  enum { MOST_SEGMENTS = 150, ITEMS = 5000 };
  for (int64_t length = s->is_thorough ? edge - 1 : edge; length <= edge + 1; ++length) {
    const int64_t fitting = 1 + ITEMS / edge, count = fitting < MOST_SEGMENTS ? fitting : MOST_SEGMENTS;
    if (length > 0 && length <= s->longest)
      ADD_LIGHT(s, {AXIS_SEGMENTS, WITH_PARAMETER(LENGTHS_FIXED, length)},
                suite_size(s, count * length + length / 3), INDEXED,
                {AXIS_KEY, length % 2 ? SORTLAB_F32 : SORTLAB_I32, PREFERRED});
  }
}

static void add_edges(suite *s) {
  const int64_t *declared = s->who->variant->edges;
  for (int i = 0; declared && declared[i]; ++i)
    add_lengths_around(s, declared[i]);
  for (int64_t power = 2; s->is_thorough && power < LONG_ROW; power *= 2) {
    add_lengths_around(s, power);
    if (power >= 16 && power < PAST_TILES - 1)
      add_lengths_around(s, 3 * power / 2);
  }
}

static void add_each_kind_of_lengths(suite *s) {
  enum { ON_GPU = (1 << 21) + 77 };
  for (int64_t kind = LENGTHS_FIXED; kind < LENGTHS_COUNT; ++kind) {
    const setting segments = {AXIS_SEGMENTS, kind};
    ADD(s, segments, suite_size(s, SHORT_INPUT), {AXIS_OFFSET_TYPE, kind % 2, PREFERRED});
    if (s->is_thorough)
      ADD_LIGHT(s, segments, suite_size(s, s->on_gpu ? ON_GPU : LONG_INPUT),
                {AXIS_VALUE, SORTLAB_VALUE_U32, PREFERRED});
  }
}

// Several long segments, more segments than a grid's second dimension has, and keys that invite a shortcut.
static void add_crowds(suite *s) {
  static const distribution shapes[] = {DIST_SORTED,   DIST_REVERSED, DIST_CONSTANT,
                                        DIST_ONE_BYTE, DIST_AND5,     DIST_CLUSTERED};
  const setting long_ones = {AXIS_SEGMENTS, WITH_PARAMETER(LENGTHS_UNIFORM, 12000)};
  for (int i = 0; i < COUNT_OF(shapes); ++i) {
    const setting keys = {AXIS_DIST, shapes[i], PREFERRED};
    ADD_LIGHT(s, long_ones, suite_size(s, 2 * (int64_t)LONG_INPUT), keys, INDEXED);
    ADD_LIGHT(s, {AXIS_SEGMENTS, LENGTHS_MIXED}, suite_size(s, PAST_TILES), keys, INDEXED);
  }
  ADD_LIGHT(s, {AXIS_SEGMENTS, WITH_PARAMETER(LENGTHS_UNIFORM, 3)}, suite_size(s, ITEMS_IN_MANY),
            {AXIS_KEY, SORTLAB_U8, PREFERRED}, {AXIS_K, 1, PREFERRED});
}

void add_segment_cases(suite *s) {
  const setting mixed = {AXIS_SEGMENTS, LENGTHS_MIXED};
  test_case c;
  if (!suite_find(s, &c, &mixed, 1))
    return;
  for (int64_t n = 0; n <= 2; ++n)
    ADD(s, mixed, {AXIS_N, n});
  ADD(s, mixed, {AXIS_OFFSET_TYPE, 1}, suite_size(s, SHORT_INPUT), INDEXED);
  ADD(s, mixed, {AXIS_MISALIGN, 1}, {AXIS_SHIFTED, 1 + SORTLAB_OFFSETS});
  add_each_kind_of_lengths(s);
  add_edges(s);
  if (s->is_thorough) {
    add_types(s);
    add_crowds(s);
  }
}
