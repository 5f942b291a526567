// Only integer arithmetic and correctly rounded operations are used, so no libm can change an input.
#include "inputs/distributions.h"

#include "base/random.h"
#include "inputs/keys.h"

#include <math.h>
#include <string.h>

const char *const DISTRIBUTION_NAMES[DIST_COUNT + 1] = {
    "uniform",    "normal",   "and2",          "and3",       "and4",     "and5",     "constant",
    "sorted",     "reversed", "almost_sorted", "few_unique", "zipf",     "root_dup", "staggered",
    "organ_pipe", "extremes", "zero_one",      "clustered",  "seed_bits"};

enum { FEW = 20, STAGGERED_BLOCKS = 16, CLUSTERS = 3 };

typedef struct generator {
  distribution dist;
  sortlab_key type;
  int width;
  int64_t n, root;
  key_pattern sign, infinity; // `infinity` is 0 for integers
  uint64_t largest_ordinal, first_row;
  key_pattern palette[FEW];
} generator;

// The AND of some uniform words; floats are redrawn until they are finite.
static inline key_pattern and_of_words(const generator *g, random_stream *random, int words) {
  const uint64_t infinity = (uint64_t)g->infinity;
  for (;;) {
    uint64_t low = UINT64_MAX, high = UINT64_MAX;
    for (int i = 0; i < words; ++i) {
      low &= random_word(random);
      high &= g->width == 16 ? random_word(random) : 0;
    }
    if (!infinity || (low & infinity) != infinity)
      return (key_pattern)high << 64 | low;
  }
}

// The sum of 12 uniform numbers. Integers centre on the middle of their range, with 1/16 of it as sigma.
static key_pattern normal(const generator *g, random_stream *random) {
  enum { UNIT_BITS = 56 };
  int64_t sum = -((int64_t)6 << UNIT_BITS);
  for (int i = 0; i < 12; ++i)
    sum += (int64_t)(random_word(random) >> (64 - UNIT_BITS));
  if (g->infinity)
    return key_from_double(g->type, (double)sum / (double)((int64_t)1 << UNIT_BITS));
  const int shift = 8 * g->width - 4 - UNIT_BITS;
  const key_pattern centred = shift >= 0 ? (key_pattern)sum << shift : (key_pattern)(sum >> -shift);
  return sortlab_key_is_unsigned(g->type) ? centred + g->sign : centred;
}

// The key for a number in [0, n]: the number itself, or scaled down if the type cannot count to n.
static key_pattern ordinal(const generator *g, int64_t number) {
  if ((uint64_t)g->n > g->largest_ordinal)
    number = (int64_t)((key_pattern)number * g->largest_ordinal / (uint64_t)g->n);
  return g->infinity ? key_from_double(g->type, (double)number) : (key_pattern)number;
}

// k in [1, n] with probability proportional to 1/k: a uniform octave, then rejection within it.
static int64_t zipf(int64_t n, random_stream *random) {
  for (const int octaves = 64 - __builtin_clzll((uint64_t)n);;) {
    const int64_t lowest = (int64_t)1 << random_below(random, octaves);
    const int64_t k = lowest + random_below(random, lowest);
    if (k <= n && random_below(random, k) < lowest)
      return k;
  }
}

// Helman, Bader and JaJa: the first half of the blocks draw from the odd ranges, the rest from the even.
static int64_t staggered(int64_t n, int64_t i, random_stream *random) {
  const int64_t block = i * STAGGERED_BLOCKS / n;
  const int64_t range = block < STAGGERED_BLOCKS / 2 ? 2 * block + 1 : 2 * block - STAGGERED_BLOCKS;
  return (range * n + random_below(random, n)) / STAGGERED_BLOCKS;
}

static key_pattern extreme(const generator *g, random_stream *random) {
  const key_pattern inf = g->infinity, top = g->sign - 1;
  if (!inf) {
    const key_pattern near_limits[] = {0,   1,       -(key_pattern)1, -(key_pattern)2,
                                       top, top - 1, top + 1,         top + 2};
    return near_limits[random_below(random, COUNT_OF(near_limits))];
  }
  const key_pattern smallest_normal = g->sign - inf, quiet = smallest_normal / 2;
  const key_pattern magnitudes[] = {
      0,           1,   smallest_normal - 1,        smallest_normal, inf - 1, inf, inf + 1,
      inf + quiet, top, key_from_double(g->type, 1)};
  const key_pattern magnitude = magnitudes[random_below(random, COUNT_OF(magnitudes))];
  return magnitude | (random_word(random) % 2 ? g->sign : 0);
}

static key_pattern key_at(const generator *g, int64_t row, int64_t i, random_stream *random) {
  switch (g->dist) {
  case DIST_NORMAL: return normal(g, random);
  case DIST_CONSTANT: return g->palette[0];
  case DIST_SORTED:
  case DIST_ALMOST_SORTED: return ordinal(g, i);
  case DIST_REVERSED: return ordinal(g, g->n - 1 - i);
  case DIST_FEW_UNIQUE: return g->palette[random_below(random, FEW)];
  case DIST_ZIPF: return ordinal(g, zipf(g->n, random));
  case DIST_ROOT_DUP: return ordinal(g, i % g->root);
  case DIST_STAGGERED: return ordinal(g, staggered(g->n, i, random));
  case DIST_ORGAN_PIPE: return ordinal(g, i < g->n - 1 - i ? i : g->n - 1 - i);
  case DIST_EXTREMES: return extreme(g, random);
  case DIST_SEED_BITS:
  case DIST_ZERO_ONE:
    return (g->first_row + (uint64_t)row) >> i % 63 & 1 ? g->infinity ? key_from_double(g->type, 1) : 1 : 0;
  default: { // DIST_CLUSTERED
    const key_pattern centre = g->palette[random_below(random, CLUSTERS)];
    return centre ^ random_word(random) % (g->width == 1 ? 8 : 128);
  }
  }
}

static inline void store(array keys, int64_t i, key_pattern key) {
  switch (keys.width) {
  case 1: ((uint8_t *)keys.data)[i] = (uint8_t)key; break;
  case 2: ((uint16_t *)keys.data)[i] = (uint16_t)key; break;
  case 4: ((uint32_t *)keys.data)[i] = (uint32_t)key; break;
  case 8: ((uint64_t *)keys.data)[i] = (uint64_t)key; break;
  default: ((key_pattern *)keys.data)[i] = key;
  }
}

// The distributions of the largest runs get a loop of their own, which is several times faster.
static void fill_with_words(generator g, array keys, int64_t begin, int64_t end, uint64_t seed) {
  const int words = g.dist == DIST_UNIFORM ? 1 : 2 + (int)(g.dist - DIST_AND2);
  for (int64_t item = begin; item < end; ++item)
    store(keys, item, and_of_words(&g, &(random_stream){random_at(seed, (uint64_t)item)}, words));
}

static void fill(const generator *g, array keys, int64_t begin, int64_t end, uint64_t seed) {
  if (g->dist == DIST_UNIFORM || (g->dist >= DIST_AND2 && g->dist <= DIST_AND5)) {
    fill_with_words(*g, keys, begin, end, seed);
    return;
  }
  for (int64_t item = begin; item < end; ++item)
    store(keys, item, key_at(g, item / g->n, item % g->n, &(random_stream){random_at(seed, (uint64_t)item)}));
}

static void swap_a_few(const generator *g, array row, random_stream random) {
  for (int64_t i = 0; i < g->root; ++i) {
    char *a = array_at(row, random_below(&random, g->n)), *b = array_at(row, random_below(&random, g->n));
    key_pattern held;
    memcpy(&held, a, (size_t)g->width);
    memmove(a, b, (size_t)g->width);
    memcpy(b, &held, (size_t)g->width);
  }
}

static generator generator_for(distribution dist, sortlab_key type, int64_t n, uint64_t seed) {
  generator g = {dist, type, sortlab_key_bytes(type), n, (int64_t)sqrt((double)n)};
  g.first_row = dist == DIST_SEED_BITS ? seed : 0;
  g.sign = (key_pattern)1 << (8 * g.width - 1);
  g.infinity = sortlab_key_is_float(type) ? key_infinity(type) : 0;
  g.largest_ordinal =
      g.width >= 8 || g.infinity ? INT64_MAX : (uint64_t)(g.sign << sortlab_key_is_unsigned(type)) - 1;
  if (type == SORTLAB_F16)
    g.largest_ordinal = 65504;
  random_stream random = {random_at(seed, UINT64_MAX)};
  for (int i = 0; i < FEW; ++i)
    g.palette[i] = and_of_words(&g, &random, 1);
  return g;
}

array generate_keys(distribution dist, sortlab_key type, int64_t rows, int64_t n, uint64_t seed) {
  enum { BATCH = 4096 };
  const generator g = generator_for(dist, type, n, seed);
  const array keys = array_new(rows * n, g.width);
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t begin = 0; begin < keys.count; begin += BATCH)
    fill(&g, keys, begin, begin + BATCH < keys.count ? begin + BATCH : keys.count, seed);
  for (int64_t row = 0; dist == DIST_ALMOST_SORTED && n > 0 && row < rows; ++row)
    swap_a_few(&g, array_view(keys, row * n, (row + 1) * n), (random_stream){random_at(seed, (uint64_t)row)});
  return keys;
}

array generate_values(int64_t count, int width, uint64_t seed) {
  const array values = array_new(count, width);
  const int64_t words = count * width / 4;
#pragma omp parallel for if (words >= PARALLEL_FROM)
  for (int64_t i = 0; i < words; ++i)
    ((uint32_t *)values.data)[i] = (uint32_t)random_at(seed, (uint64_t)i);
  return values;
}
