// Only integer arithmetic and correctly rounded operations are used, so no libm can change an input.
#include "inputs/distributions.h"

#include "base/random.h"
#include "data/keys.h"
#include "inputs/adversaries.h"
#include "inputs/models.h"
#include "inputs/real_numbers.h"

#include <math.h>
#include <string.h>

enum { BATCH = 512, FEW = 20, STAGGERED_BLOCKS = 16, CLUSTERS = 3, TIED_RUN = 3, DENSE_STRIDE = 7919 };

typedef struct generator {
  distribution dist;
  double parameter;
  sortlab_key type;
  int width;
  int64_t n, root;
  key_pattern sign, infinity; // `infinity` is 0 for integers
  uint64_t largest_ordinal, first_row, seed, palette_seed;
  power_law zipf;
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

enum { NORMAL_TERMS = 12, UNIT_BITS = 56 };

// From the sum of 12 uniform numbers. Integers centre on the middle of their range, with 1/16 of it as sigma.
static inline key_pattern normal_from(const generator *g, uint64_t sum_of_terms) {
  const int64_t sum = (int64_t)sum_of_terms - ((int64_t)NORMAL_TERMS / 2 << UNIT_BITS);
  if (g->infinity)
    return key_from_double(g->type, (double)sum / (double)((int64_t)1 << UNIT_BITS));
  const int shift = 8 * g->width - 4 - UNIT_BITS;
  const key_pattern centred = shift >= 0 ? (key_pattern)sum << shift : (key_pattern)(sum >> -shift);
  return sortlab_key_is_unsigned(g->type) ? centred + g->sign : centred;
}

static key_pattern normal(const generator *g, random_stream *random) {
  uint64_t sum = 0;
  for (int i = 0; i < NORMAL_TERMS; ++i)
    sum += random_word(random) >> (64 - UNIT_BITS);
  return normal_from(g, sum);
}

// The key for a number in [0, n]: the number itself, or scaled down if the type cannot count to n.
static inline key_pattern ordinal(const generator *g, int64_t number) {
  if ((uint64_t)g->n > g->largest_ordinal)
    number = (int64_t)((key_pattern)number * g->largest_ordinal / (uint64_t)g->n);
  return g->infinity ? key_from_double(g->type, (double)number) : (key_pattern)number;
}

// One attempt at a k in [1, n] with probability proportional to 1/k: a uniform octave, then rejection within
// it. It returns whether k stands.
static inline bool try_zipf(int64_t n, random_stream *random, int64_t *k) {
  const int octaves = 64 - __builtin_clzll((uint64_t)n);
  const int64_t lowest = (int64_t)1 << random_below(random, octaves);
  *k = lowest + random_below(random, lowest);
  const bool is_accepted = random_below(random, *k) < lowest;
  random->next -= *k > n; // that word is drawn only for a k in range
  return is_accepted & (*k <= n);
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

// For floats, a NaN.
static key_pattern greatest_key(const generator *g) {
  return sortlab_key_is_unsigned(g->type) ? 2 * g->sign - 1 : g->sign - 1;
}

// No NaNs, so that every variant can take it.
static key_pattern mixed(const generator *g, random_stream *random) {
  const int64_t kind = random_below(random, 4);
  if (kind > 1)
    return and_of_words(g, random, 1);
  const key_pattern key = kind == 0 ? g->palette[random_below(random, FEW)] : extreme(g, random);
  return g->infinity && (key & (g->sign - 1)) > g->infinity ? key & g->sign : key;
}

// n neighbouring bit patterns in a scrambled order. Floats start at 3, and wrap before they reach infinity.
static key_pattern dense(const generator *g, int64_t row, int64_t i) {
  const uint64_t shift = random_at(g->seed, (uint64_t)row) % (uint64_t)g->n;
  const uint64_t offset = ((uint64_t)i * DENSE_STRIDE + shift) % (uint64_t)g->n;
  if (!g->infinity)
    return (g->palette[0] & ~(key_pattern)0xFFFF) + offset;
  return (key_from_double(g->type, 3) + offset) % g->infinity;
}

// Keys that differ in one byte alone, which depends on the seed.
static key_pattern one_byte(const generator *g, random_stream *random) {
  const int shift = 8 * (int)((uint64_t)g->palette[1] % (uint64_t)g->width);
  for (;;) {
    const key_pattern key = g->palette[0] ^ (key_pattern)random_below(random, 256) << shift;
    if (!g->infinity || (key & g->infinity) != g->infinity)
      return key;
  }
}

// The place in a row of its one odd key: the last, the first, or any, each about as often.
static int64_t odd_place(const generator *g, int64_t row) {
  random_stream random = {random_at(~g->seed, (uint64_t)row)};
  const int64_t kind = random_below(&random, 3);
  return kind == 0 ? g->n - 1 : kind == 1 ? 0 : random_below(&random, g->n);
}

// Counts up from 0, except that items `second - 1` and `second` have changed places. If the type is too
// narrow to tell those two apart, the one nearer the end of the row takes the other end's number.
static int64_t rising_but_for(const generator *g, int64_t i, int64_t second) {
  if (g->n < 2 || (i != second && i != second - 1))
    return i;
  const uint64_t swapped = (uint64_t)(ordinal(g, second) ^ ordinal(g, second - 1));
  const uint64_t mirrored = (uint64_t)(ordinal(g, g->n - 1 - second) ^ ordinal(g, g->n - second));
  if (swapped && mirrored)
    return i == second ? second - 1 : second;
  if (second == 1)
    return i == 0 ? g->n - 1 : i;
  return i == second ? 0 : i;
}

// The first keys are the palette's, so that few_unique:64 holds those of few_unique.
static key_pattern one_of_few(const generator *g, random_stream *random) {
  const int64_t which = random_below(random, (int64_t)g->parameter);
  return which < FEW ? g->palette[which]
                     : and_of_words(g, &(random_stream){random_at(g->palette_seed, (uint64_t)which)}, 1);
}

// The palette's first key, with random bits in these places.
static key_pattern varying_in(const generator *g, key_pattern places, random_stream *random) {
  for (;;) {
    const key_pattern key = (g->palette[0] & ~places) | (and_of_words(g, random, 1) & places);
    if (!g->infinity || (key & g->infinity) != g->infinity)
      return key;
  }
}

// For floats, -inf.
static key_pattern least_key(const generator *g) {
  return sortlab_key_is_unsigned(g->type) ? 0 : g->sign | g->infinity;
}

// The greatest and the least key of the span come first, so both are always there.
static key_pattern in_span(const generator *g, int64_t i, random_stream *random) {
  const int64_t span = (int64_t)g->parameter;
  const uint64_t offset = (uint64_t)(i == 0 ? span : i == 1 ? 0 : random_below(random, span + 1));
  return g->infinity ? (key_from_double(g->type, 3) + offset) % g->infinity
                     : (g->palette[0] & (g->sign / 2 - 1)) + offset;
}

// The largest power of two below n, which is on the border between two tiles of any smaller power of two.
static int64_t middle_seam(int64_t n) {
  return n < 2 ? 1 : (int64_t)1 << (63 - __builtin_clzll((uint64_t)n - 1));
}

static key_pattern key_at(const generator *g, int64_t row, int64_t i, random_stream *random) {
  const int64_t last = g->n - 1;
  switch (g->dist) {
  case DIST_CONSTANT: return g->palette[0];
  case DIST_FEW_UNIQUE: return one_of_few(g, random);
  case DIST_ZIPF: return ordinal(g, random_power_law(random, g->zipf));
  case DIST_SORTED:
  case DIST_ALMOST_SORTED: return ordinal(g, i);
  case DIST_REVERSED: return ordinal(g, last - i);
  case DIST_ROOT_DUP: return ordinal(g, i % g->root);
  case DIST_STAGGERED: return ordinal(g, staggered(g->n, i, random));
  case DIST_ORGAN_PIPE: return ordinal(g, i < last - i ? i : last - i);
  case DIST_EXTREMES: return extreme(g, random);
  case DIST_MIXED: return mixed(g, random);
  case DIST_DENSE: return dense(g, row, i);
  case DIST_ONE_BYTE: return one_byte(g, random);
  case DIST_HEAVY: return random_chance(random, g->parameter) ? g->palette[0] : and_of_words(g, random, 1);
  case DIST_OUTLIER: return i == odd_place(g, row) ? and_of_words(g, random, 1) : g->palette[0];
  case DIST_ONE_EXTREME: return i == odd_place(g, row) ? greatest_key(g) : normal(g, random);
  case DIST_SORTED_TIES: return ordinal(g, i / TIED_RUN);
  case DIST_REVERSED_TIES: return ordinal(g, (last - i) / TIED_RUN);
  case DIST_SORTED_BUT_FIRST: return ordinal(g, rising_but_for(g, i, 1));
  case DIST_SORTED_BUT_MIDDLE: return ordinal(g, rising_but_for(g, i, middle_seam(g->n)));
  case DIST_SORTED_BUT_LAST: return ordinal(g, rising_but_for(g, i, last));
  case DIST_REVERSED_BUT_FIRST: return ordinal(g, last - rising_but_for(g, i, 1));
  case DIST_REVERSED_BUT_MIDDLE: return ordinal(g, last - rising_but_for(g, i, middle_seam(g->n)));
  case DIST_REVERSED_BUT_LAST: return ordinal(g, last - rising_but_for(g, i, last));
  case DIST_SORTED_BUT_EXTREME: return i == g->n / 3 ? greatest_key(g) : ordinal(g, i);
  case DIST_FIRST_ROW_SORTED: return row == 0 ? ordinal(g, i) : and_of_words(g, random, 1);
  case DIST_LATE_OUTLIER: return i == last - 1 ? least_key(g) : varying_in(g, UINT8_MAX, random);
  case DIST_OUTER_BYTES:
    return varying_in(g, UINT8_MAX | (key_pattern)UINT8_MAX << 8 * (g->width - 1), random);
  case DIST_LOW_HALF: return varying_in(g, ((key_pattern)1 << 4 * g->width) - 1, random);
  case DIST_SPAN: return in_span(g, i, random);
  case DIST_SEED_BITS:
  case DIST_ZERO_ONE:
    return (g->first_row + (uint64_t)row) >> i % 63 & 1 ? g->infinity ? key_from_double(g->type, 1) : 1 : 0;
  default: { // DIST_CLUSTERED
    const key_pattern centre = g->palette[random_below(random, CLUSTERS)];
    return centre ^ random_word(random) % (g->width == 1 ? 8 : 128);
  }
  }
}

// The distributions of the largest runs are drawn a batch at a time, in the widest vectors that the CPU has.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define VECTORISED
#endif

// For each item from `begin` on: the AND of the first words of its stream, or else their sum as `normal`
// takes it.
VECTORISED static void combine_words(uint64_t seed, int64_t begin, int count, int words, bool as_sum,
                                     uint64_t *restrict combined) {
  uint64_t seeds[BATCH];
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    seeds[i] = random_at(seed, (uint64_t)(begin + i));
    combined[i] = as_sum ? 0 : UINT64_MAX;
  }
  for (int word = 0; as_sum && word < words; ++word)
#pragma omp simd
    for (int i = 0; i < count; ++i)
      combined[i] += random_at(seeds[i], (uint64_t)word) >> (64 - UNIT_BITS);
  for (int word = 0; !as_sum && word < words; ++word)
#pragma omp simd
    for (int i = 0; i < count; ++i)
      combined[i] &= random_at(seeds[i], (uint64_t)word);
}

static void fill_with_normal(generator g, array keys, int64_t begin, int64_t end, uint64_t seed) {
  uint64_t sums[BATCH];
  combine_words(seed, begin, (int)(end - begin), NORMAL_TERMS, true, sums);
  for (int64_t item = begin; item < end; ++item)
    key_store(keys, item, normal_from(&g, sums[item - begin]));
}

static void fill_with_words(generator g, array keys, int64_t begin, int64_t end, uint64_t seed) {
  const int words = g.dist == DIST_UNIFORM ? 1 : 2 + (int)(g.dist - DIST_AND2);
  const uint64_t infinity = (uint64_t)g.infinity;
  uint64_t anded[BATCH];
  combine_words(seed, begin, (int)(end - begin), words, false, anded);
  for (int64_t item = begin; item < end; ++item) {
    const uint64_t key = anded[item - begin];
    const bool needs_more_words = g.width > 8 || (infinity && (key & infinity) == infinity);
    key_store(keys, item,
              needs_more_words ? and_of_words(&g, &(random_stream){random_at(seed, (uint64_t)item)}, words)
                               : key);
  }
}

// Each round makes one attempt at every key that is still missing, so that no branch depends on the outcome.
static void fill_with_zipf(generator g, array keys, int64_t begin, int64_t end, uint64_t seed) {
  struct {
    random_stream random;
    int64_t item;
  } missing[BATCH];
  int64_t drawn[BATCH], count = end - begin;
  for (int64_t i = 0; i < count; ++i) {
    missing[i].random = (random_stream){random_at(seed, (uint64_t)(begin + i))};
    missing[i].item = i;
  }
  while (count > 0) {
    int64_t still_missing = 0;
    for (int64_t i = 0; i < count; ++i) {
      random_stream random = missing[i].random;
      const int64_t item = missing[i].item;
      const bool stands = try_zipf(g.n, &random, &drawn[item]);
      missing[still_missing].random = random;
      missing[still_missing].item = item;
      still_missing += !stands;
    }
    count = still_missing;
  }
  for (int64_t item = begin; item < end; ++item)
    key_store(keys, item, ordinal(&g, drawn[item - begin]));
}

static void fill(generator g, array keys, int64_t begin, int64_t end, uint64_t seed) {
  switch (g.dist) {
  case DIST_UNIFORM:
  case DIST_AND2:
  case DIST_AND3:
  case DIST_AND4:
  case DIST_AND5: fill_with_words(g, keys, begin, end, seed); return;
  case DIST_NORMAL: fill_with_normal(g, keys, begin, end, seed); return;
  default: break;
  }
  if (g.dist == DIST_ZIPF && g.parameter == 1) {
    fill_with_zipf(g, keys, begin, end, seed);
    return;
  }
  for (int64_t item = begin, row = begin / g.n, i = begin % g.n; item < end; ++item) {
    key_store(keys, item, key_at(&g, row, i, &(random_stream){random_at(seed, (uint64_t)item)}));
    if (++i == g.n) {
      i = 0;
      ++row;
    }
  }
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

static generator generator_for(key_request r) {
  enum { LARGEST_F16 = 65504 };
  const sortlab_key type = r.type;
  generator g = {.dist = r.dist,
                 .parameter = r.parameter,
                 .palette_seed = r.palette_seed,
                 .zipf = power_law_of(r.n, r.dist == DIST_ZIPF ? r.parameter : 1),
                 .type = type,
                 .width = sortlab_key_bytes(type),
                 .n = r.n,
                 .root = (int64_t)sqrt((double)r.n),
                 .first_row = r.dist == DIST_SEED_BITS ? r.seed : 0,
                 .seed = r.seed};
  g.sign = (key_pattern)1 << (8 * g.width - 1);
  g.infinity = sortlab_key_is_float(type) ? key_infinity(type) : 0;
  g.largest_ordinal =
      g.width >= 8 || g.infinity ? INT64_MAX : (uint64_t)(g.sign << sortlab_key_is_unsigned(type)) - 1;
  if (type == SORTLAB_F16)
    g.largest_ordinal = LARGEST_F16;
  random_stream random = {random_at(r.palette_seed, UINT64_MAX)};
  for (int i = 0; i < FEW; ++i)
    g.palette[i] = and_of_words(&g, &random, 1);
  return g;
}

array generate_keys(key_request r) {
  const generator g = generator_for(r);
  const int64_t n = r.n;
  const uint64_t seed = r.seed;
  const array keys = array_new(r.rows * n, g.width);
  if ((int)r.dist >= DIST_FIRST_MODEL) {
    ((int)r.dist >= DIST_FIRST_ADVERSARY ? fill_with_adversary : fill_with_model)(&r, keys);
    return keys;
  }
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t begin = 0; begin < keys.count; begin += BATCH)
    fill(g, keys, begin, begin + BATCH < keys.count ? begin + BATCH : keys.count, seed);
  for (int64_t row = 0; r.dist == DIST_ALMOST_SORTED && n > 0 && row < r.rows; ++row)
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

void add_extreme_values(array values, uint64_t seed) {
  enum { ONE_IN = 16 };
  for (int64_t i = 0; i < values.count; ++i) {
    const uint64_t kind = random_at(~seed, (uint64_t)i) % ONE_IN;
    if (kind < 2)
      memset(array_at(values, i), kind ? UINT8_MAX : 0, (size_t)values.width);
  }
}
