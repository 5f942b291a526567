// Powers and random reals from correctly rounded operations alone, so that no libm can change an input.
#ifndef INPUTS_REAL_NUMBERS_H
#define INPUTS_REAL_NUMBERS_H

#include "base/random.h"

#include <math.h>
#include <stdbool.h>

// In [0, 1).
static inline double random_fraction(random_stream *random) {
  return (double)(random_word(random) >> 11) * 0x1p-53;
}

static inline bool random_chance(random_stream *random, double per_cent) {
  return 100 * random_fraction(random) < per_cent;
}

// Close to a standard normal: the sum of 12 uniform numbers of 21 bits, three to a word, and a finer jitter.
static inline double random_gaussian(random_stream *random) {
  enum { BITS = 21, MASK = (1 << BITS) - 1 };
  uint64_t sum = 0;
  for (int i = 0; i < 4; ++i) {
    const uint64_t word = random_word(random);
    sum += (word & MASK) + (word >> BITS & MASK) + (word >> 2 * BITS & MASK);
  }
  return ((double)sum + 5.5 + random_fraction(random)) / (1 << BITS) - 6;
}

// 2^x, by the series of e^y for the fraction of x.
static inline double power_of_two(double x) {
  const double whole = floor(x + 0.5), y = (x - whole) * M_LN2;
  const double tail = 1.0 / 120 + y * (1.0 / 720 + y * (1.0 / 5040 + y * (1.0 / 40320 + y * (1.0 / 362880))));
  return ldexp(1 + y * (1 + y * (1.0 / 2 + y * (1.0 / 6 + y * (1.0 / 24 + y * tail)))), (int)whole);
}

// For x > 0, by the series of the inverse hyperbolic tangent.
static inline double binary_log(double x) {
  int exponent;
  const double mantissa = frexp(x * M_SQRT1_2, &exponent) * M_SQRT2;
  const double t = (mantissa - 1) / (mantissa + 1), s = t * t;
  return exponent + 2 * M_LOG2E * t *
                        (1 + s * (1.0 / 3 + s * (1.0 / 5 + s * (1.0 / 7 + s * (1.0 / 9 + s * (1.0 / 11))))));
}

// A k in [1, n] whose probability is close to proportional to k^-exponent: the continuous law on
// [1/2, n + 1/2], inverted and rounded.
static inline int64_t random_power_law(random_stream *random, int64_t n, double exponent) {
  const double u = random_fraction(random), octaves = binary_log(2 * (double)n + 1), rise = 1 - exponent;
  const double octave = rise == 0 ? u * octaves : binary_log(1 - u + u * power_of_two(rise * octaves)) / rise;
  const int64_t k = (int64_t)(power_of_two(octave - 1) + 0.5);
  return k < 1 ? 1 : k > n ? n : k;
}

#endif
