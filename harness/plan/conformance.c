// Each case fixes the one or two axes that it is about and draws the rest at random, so that every value
// of every axis meets many combinations without running the whole product.
#include "plan/conformance.h"

#include "base/memory.h"
#include "base/random.h"
#include "inputs/distributions.h"

#define PICK(s, ...) pick(s, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))
#define ADD(s, ...) add_case(s, (const setting[]){__VA_ARGS__}, COUNT_OF(((const setting[]){__VA_ARGS__})))

enum {
  ATTEMPTS = 80,
  LONGEST_EXHAUSTED_ROW = 8,
  USUAL_TILE = 2048,
  MOST_EDGE = 1 << 17, // larger edges are for a GPU and an explicit --n
  MANY_TILES = 70      // more than two windows of a look-back
};

typedef struct suite {
  const subject *who;
  const sweep *pinned;
  int64_t tile;
  bool on_gpu;
  random_stream random;
  case_list list;
} suite;

typedef struct setting {
  axis which;
  int64_t value;
} setting;

static int64_t pick(suite *s, const int64_t *values, int count) {
  return values[random_below(&s->random, count)];
}

static bool one_in(suite *s, int odds) { return random_below(&s->random, odds) == 0; }

static int64_t any_name(suite *s, axis a) {
  int64_t count = AXES[a].lowest;
  while (AXES[a].names[count])
    ++count;
  return AXES[a].lowest + random_below(&s->random, count - AXES[a].lowest);
}

static int64_t any_bits(suite *s, sortlab_key key) {
  const int width = 8 * sortlab_key_bytes(key), begin = (int)random_below(&s->random, width);
  return bit_range(begin, begin + 1 + (int)random_below(&s->random, width - begin));
}

static int64_t draw(suite *s, axis a, const test_case *c) {
  const int64_t n = c->at[AXIS_N], share = (int64_t)100 * PERCENT;
  switch (a) {
  case AXIS_OP: return s->who->variant->op;
  case AXIS_KEY:
  case AXIS_ORDER:
  case AXIS_BY: return any_name(s, a);
  case AXIS_VALUE: return one_in(s, 3) ? SORTLAB_VALUE_INDEX : any_name(s, a);
  case AXIS_N: return 2 + random_below(&s->random, PICK(s, 30, 126, 1000, s->tile, 3 * s->tile));
  case AXIS_ROWS:
    return c->at[AXIS_OP] != SORTLAB_SORT || n > 4 * s->tile ? 1 : PICK(s, 1, 2, 3, 1 + 300 / (n + 8));
  case AXIS_DIST:
    return one_in(s, 2) ? PICK(s, DIST_EXTREMES, DIST_FEW_UNIQUE, DIST_UNIFORM) : any_name(s, a);
  case AXIS_BITS: return one_in(s, 8) ? any_bits(s, (sortlab_key)c->at[AXIS_KEY]) : ALL_BITS;
  case AXIS_LEFT:
  case AXIS_SELECT:
    return one_in(s, 4) ? PICK(s, 0, PERCENT, share - PERCENT, share) : random_below(&s->random, share);
  case AXIS_SEED: return random_below(&s->random, 1000000);
  case AXIS_DISCARD:
  case AXIS_LEFT_VALUE:
  case AXIS_RIGHT_VALUE:
  case AXIS_LEFT_KEY:
  case AXIS_RIGHT_KEY: return one_in(s, 4) ? any_name(s, a) : AXES[a].fallback;
  case AXIS_START: return PICK(s, 0, 7, UINT32_MAX);
  case AXIS_STEP: return PICK(s, 0, 1, 3);
  case AXIS_RECORD_BYTES: return PICK(s, 4, 12, 16, 40);
  case AXIS_MISALIGN: return one_in(s, 2) ? PICK(s, 1, 1, 3, 7) : 0;
  default: return AXES[a].fallback;
  }
}

static bool is_allowed(const value_list *pinned, int64_t value) {
  for (int i = 0; i < pinned->count; ++i)
    if (pinned->values[i] == value)
      return true;
  return pinned->count == 0;
}

// Adds a case with these settings, if the subject supports one that can be found.
static bool add_case(suite *s, const setting *settings, int count) {
  for (int attempt = 0; attempt < ATTEMPTS; ++attempt) {
    test_case c = {0};
    for (axis a = 0; a < AXIS_COUNT; ++a) {
      const value_list *pinned = &s->pinned->axes[a];
      const bool applies = axis_applies(a, &c);
      c.at[a] = !applies                            ? NOT_APPLICABLE
                : pinned->count > 0 && a != AXIS_OP ? pick(s, pinned->values, pinned->count)
                                                    : draw(s, a, &c);
      // A variant that serves little is seldom hit by chance, so later attempts lean on a case that it took.
      const int64_t known = s->list.count > 0 ? s->list.cases[s->list.count - 1].at[a] : NOT_APPLICABLE;
      if (attempt >= ATTEMPTS / 2 && applies && known != NOT_APPLICABLE && a != AXIS_N &&
          (a != AXIS_ROWS || known == 1) && a != AXIS_SEED && !one_in(s, 4))
        c.at[a] = known;
      for (const setting *fixed = settings; fixed < settings + count; ++fixed) {
        if (fixed->which != a)
          continue;
        if (!applies || !is_allowed(pinned, fixed->value))
          return false;
        c.at[a] = fixed->value;
      }
    }
    if (!case_conflict(&c) && subject_supports(s->who, case_problem(&c))) {
      APPEND(s->list.cases, s->list.count, c);
      return true;
    }
  }
  return false;
}

static void add_sizes_around(suite *s, int64_t edge) {
  for (int64_t n = edge - 1; edge > 0 && edge <= MOST_EDGE && n <= edge + 1; ++n)
    ADD(s, {AXIS_N, n});
}

static void add_sizes(suite *s, bool thorough) {
  const sortlab_variant *variant = s->who->variant;
  for (int64_t n = 0; n <= (thorough ? 12 : 2); ++n)
    ADD(s, {AXIS_N, n});
  ADD(s, {AXIS_ROWS, 0});
  for (int64_t power = 16; thorough && power <= 8192; power *= 2)
    add_sizes_around(s, power);
  for (int i = 0; variant->edges && variant->edges[i]; ++i)
    add_sizes_around(s, variant->edges[i]);
  for (int i = 0; variant->configs && variant->configs[i].name; ++i)
    if (s->who->config == 0 || s->who->config == i + 1)
      add_sizes_around(s, variant->configs[i].tile);
  add_sizes_around(s, 2 * s->tile);
  ADD(s, {AXIS_N, 5 * s->tile + 3});
  ADD(s, {AXIS_N, 3}, {AXIS_ROWS, s->tile > 64 ? 9 + 32768 / s->tile : 700}); // a row may cost a whole tile
  const setting many_tiles = {AXIS_N, MANY_TILES * s->tile + 1}, uniform = {AXIS_DIST, DIST_UNIFORM};
  if (thorough && !ADD(s, many_tiles, uniform, {AXIS_KEY, SORTLAB_U16}, {AXIS_VALUE, SORTLAB_VALUE_INDEX}))
    ADD(s, many_tiles, uniform);
  if (thorough &&
      s->on_gpu) { // more blocks than run at once, and more rows than a grid's second dimension holds
    for (int i = 0; i < 3; ++i)
      ADD(s, {AXIS_N, ((int64_t)1 << (19 + 2 * i)) + 1},
          {AXIS_VALUE, i == 1 ? SORTLAB_VALUE_INDEX : SORTLAB_VALUE_NONE});
    ADD(s, {AXIS_N, 2}, {AXIS_ROWS, 70000});
  }
}

static void add_types(suite *s, bool thorough) {
  for (int64_t key = SORTLAB_I8; key <= SORTLAB_F64; ++key) {
    for (int64_t value = 0; thorough && value <= SORTLAB_VALUE_INDEX64; ++value)
      ADD(s, {AXIS_KEY, key}, {AXIS_VALUE, value});
    ADD(s, {AXIS_KEY, key}, {AXIS_DIST, DIST_EXTREMES});
    for (int64_t order = 0; thorough && order < 2; ++order)
      ADD(s, {AXIS_KEY, key}, {AXIS_DIST, DIST_EXTREMES}, {AXIS_ORDER, order},
          {AXIS_VALUE, SORTLAB_VALUE_INDEX});
  }
  for (int64_t value = 0; value <= SORTLAB_VALUE_RECORD; ++value)
    ADD(s, {AXIS_VALUE, value});
}

static void add_sort_faults(suite *s, bool thorough) {
  static const int ranges[][2] = {{0, 0}, {8, 32}, {0, 8}, {3, 19}, {5, 25}, {32, 32}};
  for (int i = 0; i < (thorough ? COUNT_OF(ranges) : 2); ++i) {
    const int64_t bits = bit_range(ranges[i][0], ranges[i][1]);
    if (!ADD(s, {AXIS_BITS, bits}, {AXIS_KEY, SORTLAB_U32}, {AXIS_N, 29}))
      ADD(s, {AXIS_BITS, bits});
    if (!ADD(s, {AXIS_BITS, bits}, {AXIS_KEY, SORTLAB_I32}, {AXIS_N, 2 * s->tile + 5}))
      ADD(s, {AXIS_BITS, bits}, {AXIS_N, 2 * s->tile + 5});
  }
  for (int i = 0; i < (thorough ? 6 : 2); ++i)
    ADD(s, {AXIS_COMPARATOR, SORTLAB_COMPARE_TABLE}, {AXIS_KEY, SORTLAB_U32});
  // A comparison network that sorts every input of zeros and ones sorts everything.
  for (int64_t n = 2; n <= (thorough ? LONGEST_EXHAUSTED_ROW : 4); ++n)
    if (!ADD(s, {AXIS_N, n}, {AXIS_ROWS, (int64_t)1 << n}, {AXIS_DIST, DIST_ZERO_ONE},
             {AXIS_KEY, SORTLAB_U32}) &&
        !ADD(s, {AXIS_N, n}, {AXIS_ROWS, (int64_t)1 << n}, {AXIS_DIST, DIST_ZERO_ONE}))
      for (int64_t row = 0; row < 1 << n; ++row) // it takes one row at a time
        ADD(s, {AXIS_N, n}, {AXIS_ROWS, 1}, {AXIS_DIST, DIST_SEED_BITS}, {AXIS_SEED, row});
}

static void add_merge_and_partition_faults(suite *s) {
  static const int64_t widenings[][3] = {{SORTLAB_I32, SORTLAB_U32, SORTLAB_I64},
                                         {SORTLAB_U8, SORTLAB_I16, SORTLAB_I64},
                                         {SORTLAB_I8, SORTLAB_U16, SORTLAB_I64},
                                         {SORTLAB_F32, SORTLAB_F64, SORTLAB_F64},
                                         {SORTLAB_I64, SORTLAB_U64, SORTLAB_I128}};
  for (int i = 0; i < COUNT_OF(widenings); ++i)
    ADD(s, {AXIS_LEFT_KEY, widenings[i][0]}, {AXIS_RIGHT_KEY, widenings[i][1]}, {AXIS_KEY, widenings[i][2]},
        {AXIS_DIST, DIST_EXTREMES});
  ADD(s, {AXIS_VALUE, SORTLAB_VALUE_U64}, {AXIS_LEFT_VALUE, SORTLAB_VALUE_U32});
  ADD(s, {AXIS_VALUE, SORTLAB_VALUE_U64}, {AXIS_RIGHT_VALUE, SORTLAB_VALUE_U32});
  for (int64_t share = 0; share <= 100; share += 100) {
    ADD(s, {AXIS_LEFT, share * PERCENT});
    ADD(s, {AXIS_SELECT, share * PERCENT}, {AXIS_BY, SORTLAB_BY_PREDICATE}, {AXIS_DIST, DIST_EXTREMES});
    ADD(s, {AXIS_SELECT, share * PERCENT}, {AXIS_BY, SORTLAB_BY_FLAGS});
  }
  for (int64_t discard = SORTLAB_DISCARD_KEYS; discard <= SORTLAB_DISCARD_REJECTED; ++discard)
    ADD(s, {AXIS_DISCARD, discard});
}

case_list conformance_cases(const subject *who, const sweep *pinned, bool quick, bool on_gpu) {
  suite s = {who, pinned, USUAL_TILE, on_gpu, {.seed = (uint64_t)who->config}};
  const sortlab_config *configs = who->variant->configs;
  const int64_t tile = configs ? configs[who->config ? who->config - 1 : 0].tile : 0;
  if (tile > 0)
    s.tile = tile;
  for (const char *c = who->label; *c; ++c)
    s.random.seed = random_at(s.random.seed, (unsigned char)*c);

  // The configs of a variant share its code for types and directions, so they get the shorter list.
  const bool thorough = !quick && who->config == 0;
  add_sizes(&s, thorough);
  if (quick && who->config > 0)
    return s.list;
  add_types(&s, thorough);
  for (int64_t dist = 0; !quick && dist < DIST_COUNT; ++dist)
    ADD(&s, {AXIS_DIST, dist});
  for (int64_t bytes = 64; bytes <= 1024; bytes *= 4)
    ADD(&s, {AXIS_VALUE, SORTLAB_VALUE_RECORD}, {AXIS_RECORD_BYTES, bytes});
  if (who->variant->op == SORTLAB_SORT)
    add_sort_faults(&s, thorough);
  else
    add_merge_and_partition_faults(&s);
  return s.list;
}
