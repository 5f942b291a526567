#include "plan/crossings.h"

#include "core/contract.h"

// Past a long row by a partial tile.
enum { LONGER_ROW = LONG_ROW + 1234 };

// Each key type in each direction, with its extreme keys, at the lengths of a part of a warp, a warp, two
// warps, a block and many tiles.
static void add_orders_at_each_length(suite *s) {
  static const int64_t lengths[] = {13, 29, 37, 101, 2501, LONGER_ROW};
  const level_list *keys = &s->levels[AXIS_KEY];
  for (const int64_t *key = keys->values; key < keys->values + keys->count; ++key)
    for (int64_t order = 0; order <= suite_has_axis(s, AXIS_ORDER); ++order)
      for (int i = 0; i < COUNT_OF(lengths) && lengths[i] <= s->longest; ++i) {
        const bool is_short = lengths[i] < 128;
        test_case c;
        if (suite_find(s, &c,
                       SETTINGS({AXIS_KEY, *key}, {AXIS_N, lengths[i]}, {AXIS_ORDER, order, PREFERRED},
                                {AXIS_DIST, DIST_EXTREMES, PREFERRED}, INDEXED,
                                {AXIS_ROWS, lengths[i] < PAST_TILES ? 3 : 1, PREFERRED})))
          suite_keep(s, c, !is_short);
      }
}

// Each kind of value in several long rows, in one very long row, and where the keys invite a shortcut.
static void add_values_in_long_rows(suite *s) {
  static const distribution shortcuts[] = {DIST_SORTED, DIST_REVERSED, DIST_CONSTANT};
  const setting several_tiles = suite_size(s, PAST_TILES / 2 + 100), ascending = {AXIS_ORDER, 0, PREFERRED};
  for (int64_t kind = SORTLAB_VALUE_NONE; kind <= SORTLAB_VALUE_RECORD; ++kind) {
    const setting value = {AXIS_VALUE, kind};
    test_case c;
    if (!suite_find(s, &c, &value, 1))
      continue;
    ADD_LIGHT(s, value, suite_size(s, 2 * (int64_t)LONGER_ROW), {AXIS_KEY, SORTLAB_U16, PREFERRED});
    if (s->takes_rows)
      ADD_LIGHT(s, value, several_tiles, {AXIS_ROWS, 3, PREFERRED});
    for (int i = 0; i < COUNT_OF(shortcuts); ++i)
      ADD_LIGHT(s, value, several_tiles, {AXIS_DIST, shortcuts[i], PREFERRED}, ascending);
  }
}

// Shortcuts for sorted, close or repeated keys often start only at some length, so each shape gets a long
// row. The shapes that are nearly in order are run in both directions.
static void add_shapes(suite *s) {
  static const sortlab_key keys[] = {SORTLAB_U32, SORTLAB_F32, SORTLAB_I32, SORTLAB_F32, SORTLAB_I64};
  for (int64_t dist = 0; dist < DIST_COUNT; ++dist) {
    const bool is_presorted = distribution_is_presorted((distribution)dist);
    const bool is_longest = s->on_gpu || dist == DIST_SORTED_BUT_LAST || dist == DIST_UNIFORM;
    const sortlab_key key = distribution_has_nans((distribution)dist) ? SORTLAB_F32
                            : dist >= DIST_FIRST_MODEL                ? SORTLAB_I64
                                                                      : keys[dist % COUNT_OF(keys)];
    for (int64_t order = 0; order <= (is_presorted && suite_has_axis(s, AXIS_ORDER)); ++order)
      ADD_LIGHT(s, {AXIS_DIST, dist}, suite_size(s, is_longest ? LONG_ROW : PAST_TILES + 8),
                {AXIS_ORDER, is_presorted ? order : dist % 2, PREFERRED}, INDEXED, {AXIS_KEY, key, PREFERRED},
                {AXIS_ROWS, dist == DIST_FIRST_ROW_SORTED ? 2 : 1, PREFERRED});
  }
}

// Radix sorts skip digits and size their bins by what they see of the keys, differently for each width.
static void add_narrow_shapes(suite *s) {
  static const sortlab_key keys[] = {SORTLAB_U32, SORTLAB_I32, SORTLAB_F32,
                                     SORTLAB_U64, SORTLAB_F64, SORTLAB_I128};
  const int64_t shapes[] = {DIST_LATE_OUTLIER,
                            DIST_OUTER_BYTES,
                            DIST_LOW_HALF,
                            DIST_SPAN,
                            WITH_PARAMETER(DIST_SPAN, 256),
                            WITH_PARAMETER(DIST_HEAVY, 90)};
  for (int k = 0; k < COUNT_OF(keys); ++k) {
    const setting key = {AXIS_KEY, keys[k], PREFERRED};
    ADD_LIGHT(s, {AXIS_DIST, DIST_DENSE}, suite_size(s, LONG_ROW), key);
    ADD(s, {AXIS_DIST, DIST_LOW_HALF}, suite_size(s, 100), key, INDEXED);
    for (int i = 0; k % 2 == 1 && i < COUNT_OF(shapes); ++i)
      ADD_LIGHT(s, {AXIS_DIST, shapes[i]}, suite_size(s, LONGER_ROW), key, INDEXED,
                {AXIS_ORDER, 0, PREFERRED});
  }
  // More equal keys than 16 bits can count, with others on both sides.
  for (int64_t order = 0; order < 2; ++order)
    ADD_LIGHT(s, {AXIS_DIST, WITH_PARAMETER(DIST_HEAVY, 95)}, suite_size(s, 70001),
              {AXIS_KEY, SORTLAB_U16, PREFERRED}, {AXIS_ORDER, order, PREFERRED});
}

// A kernel may choose vector accesses for one buffer by the alignment of another.
static void add_each_buffer_misaligned(suite *s) {
  for (sortlab_role role = 0; role < SORTLAB_SELECTED_COUNT;
       role = sortlab_next_role(&(sortlab_problem){0}, role)) {
    const setting by_flags = {AXIS_BY, SORTLAB_BY_FLAGS, PREFERRED};
    test_case c;
    if (!suite_find(s, &c,
                    SETTINGS({AXIS_MISALIGN, 1}, {AXIS_SHIFTED, shift_of(role)}, suite_size(s, s->tile + 300),
                             {AXIS_VALUE, SORTLAB_VALUE_U32, PREFERRED}, {AXIS_KEY, SORTLAB_U32, PREFERRED},
                             by_flags)))
      continue;
    const sortlab_problem p = case_problem(&c);
    if (sortlab_describe(&p, s->who->variant->layout, role).width > 0)
      suite_keep(s, c, true);
  }
}

void add_crossings(suite *s) {
  add_orders_at_each_length(s);
  add_values_in_long_rows(s);
  add_shapes(s);
  add_narrow_shapes(s);
  add_each_buffer_misaligned(s);
}
