#include "inputs/recipe_keys.h"

#include "base/random.h"
#include "data/keys.h"
#include "inputs/sort_rows.h"

#include <string.h>

// Values are made as ordinals: unsigned numbers that order as the keys do, with -0 just below +0.
typedef struct canvas {
  array keys;
  sortlab_key type;
  int64_t n, first_row;
  int64_t items; // what the lengths of segments are relative to
  key_pattern sign, infinity, least, greatest;
  uint64_t seed, palette_seed;
} canvas;

static key_pattern key_of(const canvas *c, key_pattern ordinal) {
  if (c->infinity)
    return ordinal >= c->sign ? ordinal - c->sign : c->sign | (c->sign - 1 - ordinal);
  return sortlab_key_is_unsigned(c->type) ? ordinal : ordinal ^ c->sign;
}

static key_pattern random_bits(random_stream *random, int64_t width) {
  const key_pattern low = random_word(random), high = width > 64 ? random_word(random) : 0;
  return width == 0 ? 0 : (high << 64 | low) & ~(key_pattern)0 >> (128 - width);
}

// Within the type's range.
static key_pattern folded(const canvas *c, key_pattern distance) {
  const key_pattern range = c->greatest - c->least;
  return distance <= range            ? distance
         : (range & (range + 1)) == 0 ? distance & range
                                      : distance % (range + 1);
}

static key_pattern anchor_at(const canvas *c, int64_t anchor) {
  const key_pattern zero = sortlab_key_is_unsigned(c->type) ? 0 : c->sign;
  const key_pattern fixed[] = {c->least, c->greatest, zero,
                               c->infinity ? zero + key_from_double(c->type, 1) : c->sign};
  return anchor < COUNT_OF(fixed)
             ? fixed[anchor]
             : c->least +
                   folded(c, random_bits(&(random_stream){random_at(c->palette_seed, (uint64_t)anchor)},
                                         8 * (int64_t)c->keys.width));
}

// The first of last + 1 neighbouring keys around the anchor, or as near to it as the type has room for.
static key_pattern start_near(const canvas *c, key_pattern anchor, key_pattern last) {
  const key_pattern low = anchor - c->least > (last + 1) / 2 ? anchor - (last + 1) / 2 : c->least;
  return low > c->greatest - last ? c->greatest - last : low;
}

// One of 2^width such keys.
static key_pattern key_near(const canvas *c, key_pattern anchor, int64_t width, random_stream *random) {
  const int64_t bits = 8 * (int64_t)c->keys.width;
  const key_pattern last = width < bits ? ((key_pattern)1 << width) - 1 : ~(key_pattern)0;
  if (last >= c->greatest - c->least)
    return key_of(c, c->least + folded(c, random_bits(random, bits)));
  return key_of(c, start_near(c, anchor, last) + random_bits(random, width));
}

static key_pattern without_nan(const canvas *c, key_pattern key) {
  return c->infinity && (key & (c->sign - 1)) > c->infinity ? key ^ c->sign >> 1 : key;
}

// `anchor` is the step's own, if it has one. Integers have no NaN or second zero, and take their nearest kin.
static key_pattern value_at(const canvas *c, const recipe_term *t, key_pattern anchor, int64_t item,
                            random_stream *random) {
  const int64_t bits = 8 * (int64_t)c->keys.width, first = t->numbers[0], second = t->numbers[1];
  key_pattern key = 0;
  switch (t->name) {
  case FILL_SPAN: return key_near(c, anchor, first, random);
  case FILL_RANGE:
    key = folded(c, (key_pattern)first - 1);
    return key_of(c, start_near(c, anchor, key) + (key_pattern)random_below(random, (int64_t)key + 1));
  case FILL_CLUSTERS: return key_near(c, anchor_at(c, 4 + random_below(random, first)), second, random);
  case FILL_FIELD: return without_nan(c, key_of(c, anchor) ^ random_bits(random, second) << first % bits);
  case FILL_SPARSE:
    // NOLINTNEXTLINE(misc-redundant-expression): each call draws anew
    return without_nan(c, random_bits(random, bits) & random_bits(random, bits) & random_bits(random, bits));
  case FILL_SCALES: return key_near(c, anchor, random_below(random, bits + 1), random);
  case FILL_NANS:
    return c->infinity ? c->infinity | random_bits(random, bits) | (random_word(random) % 2 ? 1 : c->sign - 1)
                       : key_of(c, c->greatest);
  case FILL_ZEROS: return c->infinity && random_word(random) % 2 ? c->sign : 0;
  case FILL_BYTES: return ~(key_pattern)0 / UINT8_MAX * (key_pattern)first;
  case FILL_BITS: return (key_pattern)first;
  case FILL_COPY:
    memcpy(&key, array_at(c->keys, item % length_in(first, c->n)), (size_t)c->keys.width);
    return key;
  default:
    return (uint64_t)(offset_in(first, c->items) + random_below(random, offset_in(second, c->items) + 1));
  }
}

// Whether a place includes number i of a row's `count` items or runs.
static bool is_chosen(const recipe_term *place, int64_t row, int64_t i, int64_t count,
                      random_stream *random) {
  const int64_t *numbers = place->numbers;
  switch (place->name) {
  case PLACE_EVERY: {
    const int64_t period = length_in(numbers[0], count);
    return (i + period - offset_in(numbers[2], count) % period) % period < length_in(numbers[1], count);
  }
  case PLACE_SHARE: return random_below(random, numbers[0] + numbers[1]) < numbers[0];
  case PLACE_AT:
    return (i + count - offset_in(numbers[0], count) % count) % count < length_in(numbers[1], count);
  case PLACE_TAIL: return count - i <= length_in(numbers[0], count);
  case PLACE_ROWS: return row % numbers[0] == offset_in(numbers[1], numbers[0]) % numbers[0];
  default: return true;
  }
}

static void fill(const canvas *c, const recipe_step *s, uint64_t seed) {
  const recipe_term *t = &s->action;
  const key_pattern anchor = anchor_at(c, t->name == FILL_SPAN || t->name == FILL_RANGE ? t->numbers[1]
                                          : t->name == FILL_SCALES                      ? t->numbers[0]
                                                                                        : 4);
#pragma omp parallel for if (c->keys.count >= PARALLEL_FROM)
  for (int64_t item = t->name == FILL_COPY ? length_in(t->numbers[0], c->n) : 0; item < c->keys.count;
       ++item) {
    random_stream random = {random_at(seed, (uint64_t)item)};
    if (s->place.name == PLACE_ALL ||
        is_chosen(&s->place, c->first_row + item / c->n, item % c->n, c->n, &random))
      key_store(c->keys, item, value_at(c, t, anchor, item, &random));
  }
}

// Neighbours end up `hands` places apart.
static void deal(array run, int64_t hands) {
  array held = array_copy(run);
  for (int64_t hand = 0, from = 0; hand < hands && hand < run.count; ++hand)
    for (int64_t to = hand; to < run.count; to += hands)
      memcpy(array_at(run, to), array_at(held, from++), (size_t)run.width);
  array_free(&held);
}

static void move_run(const canvas *c, const recipe_term *t, array run) {
  const ref_order order = key_order(c->type);
  const int64_t turn = offset_in(t->numbers[1], run.count) % run.count;
  if (t->name == MOVE_SORT)
    sort_rows(&order, run, (array){0}, run.count);
  if (t->name == MOVE_DEAL)
    deal(run, length_in(t->numbers[1], run.count));
  if (t->name == MOVE_ROTATE) {
    array_reverse(array_view(run, 0, turn));
    array_reverse(array_view(run, turn, run.count));
  }
  if (t->name == MOVE_ROTATE || t->name == MOVE_REVERSE)
    array_reverse(run);
}

// Each row is cut into runs, among which the place chooses.
static void move(const canvas *c, const recipe_step *s, uint64_t seed) {
  const int64_t length = length_in(s->action.numbers[0], c->n), runs = (c->n + length - 1) / length;
  random_stream random = {seed};
  for (int64_t first = 0, row = c->first_row; length > 1 && first < c->keys.count; first += c->n, ++row)
    for (int64_t i = 0; i < runs; ++i)
      if (is_chosen(&s->place, row, i, runs, &random))
        move_run(c, &s->action,
                 array_view(c->keys, first + i * length, first + (i + 1 < runs ? (i + 1) * length : c->n)));
}

static array paint(canvas c, recipe_step ground, const recipe *r) {
  c.sign = (key_pattern)1 << (8 * c.keys.width - 1);
  c.infinity = sortlab_key_is_float(c.type) ? key_infinity(c.type) : 0;
  c.least = c.infinity ? c.sign - 1 - c.infinity : 0;
  c.greatest = 2 * c.sign - 1 - c.least;
  for (int i = -1; i < r->count && c.keys.count > 0; ++i) {
    const recipe_step *s = i < 0 ? &ground : &r->steps[i];
    // A step's seed does not depend on its place in the recipe, so that dropping one leaves the others alone.
    const uint64_t seed = random_at(c.seed + s->action.name,
                                    (uint64_t)(i < 0 ? -1 : s->action.numbers[0] + s->place.numbers[0]));
    if (s->action.name < STATE_JUNK)
      (s->action.name < MOVE_SORT ? fill : move)(&c, s, seed);
  }
  return c.keys;
}

array recipe_keys(const recipe *r, key_request request, int64_t first_row) {
  const canvas c = {array_new(request.rows * request.n, sortlab_key_bytes(request.type)),
                    request.type,
                    request.n,
                    first_row,
                    request.n,
                    .seed = request.seed,
                    .palette_seed = request.palette_seed};
  return paint(c, (recipe_step){{FILL_SPAN, {128}}, {PLACE_ALL}}, r);
}

array recipe_lengths(const recipe *r, int64_t count, int64_t items, uint64_t seed) {
  const canvas c = {
      array_new(count, sizeof(uint64_t)), SORTLAB_U64, count, 0, items, .seed = seed, .palette_seed = seed};
  return paint(c, (recipe_step){{FILL_BITS}, {PLACE_ALL}}, r);
}
