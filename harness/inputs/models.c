#include "inputs/models.h"

#include "data/keys.h"
#include "inputs/real_numbers.h"

static int bits_of(uint64_t largest) { return 64 - __builtin_clzll(largest | 1); }

// A number up to `largest` as a key. A type that is too narrow for that takes the top bits.
static key_pattern from_integer(sortlab_key type, uint64_t number, uint64_t largest) {
  const int room = type == SORTLAB_F16 ? 15
                   : sortlab_key_is_float(type)
                       ? 64
                       : 8 * sortlab_key_bytes(type) - !sortlab_key_is_unsigned(type);
  number >>= bits_of(largest) > room ? bits_of(largest) - room : 0;
  return sortlab_key_is_float(type) ? key_from_double(type, (double)number) : number;
}

// An integer type counts in hundredths, as far as it reaches.
static key_pattern from_real(sortlab_key type, double number) {
  if (sortlab_key_is_float(type))
    return key_from_double(type, number);
  const int bytes = sortlab_key_bytes(type);
  const double most = ldexp(1, bytes >= 8 ? 52 : 8 * bytes - !sortlab_key_is_unsigned(type)) - 1;
  const double least = sortlab_key_is_unsigned(type) ? 0 : -most - 1, hundredths = floor(100 * number + 0.5);
  return (key_pattern)(int64_t)(hundredths < least ? least : hundredths > most ? most : hundredths);
}

// Gaussian splatting: a screen tile in the high word, and the bits of a depth in the low. A splat covers a
// square of four tiles at one depth, and splats crowd towards the middle of a 16:9 screen.
static key_pattern splat(const key_request *r, int64_t item) {
  enum { TILES_EACH = 4 };
  const int64_t tiles = (int64_t)r->parameter, across = (int64_t)sqrt(16.0 / 9 * (double)tiles);
  random_stream random = {random_at(r->seed, (uint64_t)(item / TILES_EACH))};
  const double x = (random_fraction(&random) + random_fraction(&random)) / 2;
  const double y = (random_fraction(&random) + random_fraction(&random)) / 2;
  const int64_t column = (int64_t)(x * (double)across) + item % 2;
  const int64_t line = (int64_t)(y * (double)tiles / (double)across) + item / 2 % 2;
  const uint64_t depth =
      (uint64_t)key_from_double(SORTLAB_F32, 0.2 + power_of_two(2 + random_gaussian(&random)));
  return from_integer(r->type, (uint64_t)((line * across + column) % tiles) << 32 | depth,
                      ((uint64_t)tiles << 32) - 1);
}

// Puts two zeros after each of 21 bits.
static uint64_t spread_by_three(uint64_t x) {
  x = (x | x << 32) & 0x001F00000000FFFFU;
  x = (x | x << 16) & 0x001F0000FF0000FFU;
  x = (x | x << 8) & 0x100F00F00F00F00FU;
  x = (x | x << 4) & 0x10C30C30C30C30C3U;
  return (x | x << 2) & 0x1249249249249249U;
}

// The 63-bit Morton code of a point on a sphere, which is drawn by Marsaglia's method.
static uint64_t morton(random_stream *random) {
  enum { CELLS = 1 << 21 };
  double a, b, square;
  do {
    a = 2 * random_fraction(random) - 1;
    b = 2 * random_fraction(random) - 1;
    square = a * a + b * b;
  } while (square >= 1);
  const double scale = 2 * sqrt(1 - square), point[] = {a * scale, b * scale, 1 - 2 * square};
  uint64_t code = 0;
  for (int i = 0; i < 3; ++i)
    code = code << 1 | spread_by_three((uint64_t)((point[i] + 1) / 2 * (CELLS - 1)));
  return code;
}

// An edge of an R-MAT graph (Chakrabarti, Zhan and Faloutsos) with Graph500's shares, 0.57, 0.19, 0.19 and
// 0.05: the source in the high word, and the target in the low.
static uint64_t rmat_edge(random_stream *random, int scale) {
  enum {
    WHOLE = 1 << 12,
    A = WHOLE * 57 / 100,
    A_B = WHOLE * 76 / 100,
    A_B_C = WHOLE * 95 / 100,
    DRAWS_IN_WORD = 5
  };
  uint64_t edge = 0, word = 0;
  for (int level = 0; level < scale; ++level, word /= WHOLE) {
    word = level % DRAWS_IN_WORD == 0 ? random_word(random) : word;
    const uint64_t draw = word % WHOLE, quadrant = (uint64_t)(draw >= A) + (draw >= A_B) + (draw >= A_B_C);
    edge = edge << 1 | quadrant / 2 << 32 | quadrant % 2;
  }
  return edge;
}

// Ids as in the SOSD benchmark's data: clusters of very different weights and widths, far apart.
static uint64_t clustered_id(const key_request *r, power_law weights, random_stream *random) {
  enum { FEWEST_BITS = 10, MORE_BITS = 31 };
  random_stream cluster = {random_at(r->palette_seed, (uint64_t)random_power_law(random, weights))};
  const uint64_t start = random_word(&cluster) >> 2;
  return start +
         (uint64_t)random_below(random, (int64_t)1 << (FEWEST_BITS + random_below(&cluster, MORE_BITS)));
}

// A broad bulk, and one token in a thousand that stands out from it.
static double logit(random_stream *random) {
  const double bulk = 2 * random_gaussian(random) - 3;
  return random_chance(random, 0.1) ? bulk + 6 + 8 * random_fraction(random) : bulk;
}

// All ones, as for a missing entry; or infinity.
static key_pattern sentinel(sortlab_key type) {
  return sortlab_key_is_float(type) ? key_infinity(type) : ~(key_pattern)0;
}

static key_pattern model_key(const key_request *r, power_law weights, int64_t item) {
  static const int64_t DAY_NS = 86400000000000, MIDNIGHT_NS = 1750032000000000000;
  random_stream stream = {random_at(r->seed, (uint64_t)item)}, *random = &stream;
  const sortlab_key type = r->type;
  const int64_t whole = (int64_t)r->parameter, items = r->rows * r->n;
  switch (r->dist) {
  case DIST_BELOW: return from_integer(type, (uint64_t)random_below(random, whole), (uint64_t)whole - 1);
  case DIST_SPLATS: return splat(r, item);
  case DIST_MORTON: return from_integer(type, morton(random), INT64_MAX);
  case DIST_ZIPF_IDS:
    return from_integer(
        type, random_at(r->palette_seed, (uint64_t)random_power_law(random, weights)) % (uint64_t)whole,
        (uint64_t)whole - 1);
  case DIST_RMAT: return from_integer(type, rmat_edge(random, (int)whole), UINT64_MAX >> (32 - whole));
  case DIST_PRICES:
    return from_real(type, floor(100 * power_of_two(M_LOG2E * (3 + random_gaussian(random))) + 0.5) / 100);
  case DIST_TIMESTAMPS:
    return random_chance(random, r->parameter)
               ? 0
               : from_integer(type, (uint64_t)(MIDNIGHT_NS + random_below(random, DAY_NS)),
                              (uint64_t)MIDNIGHT_NS);
  case DIST_RELU: {
    const double activation = random_gaussian(random);
    return from_real(type, activation > 0 ? activation : 0);
  }
  case DIST_LOGITS: return from_real(type, logit(random));
  case DIST_MASKED_LOGITS:
    return from_real(type, random_chance(random, r->parameter) ? -INFINITY : logit(random));
  case DIST_CLUSTERED_IDS: return from_integer(type, clustered_id(r, weights, random), INT64_MAX);
  default: // DIST_SENTINELS
    return random_chance(random, r->parameter)
               ? sentinel(type)
               : from_integer(type, (uint64_t)random_below(random, items), (uint64_t)items);
  }
}

void fill_with_model(const key_request *r, array keys) {
  const power_law weights = power_law_of((int64_t)r->parameter, r->dist == DIST_CLUSTERED_IDS ? 0.7 : 1);
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t item = 0; item < keys.count; ++item)
    key_store(keys, item, model_key(r, weights, item));
}
