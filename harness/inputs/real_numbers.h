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

// A k in [1, n] with probability proportional to k^-exponent, by rejection-inversion (Hoermann and
// Derflinger): invert the integral of the continuous law, and keep the draw if it lies in a part of k's cell
// whose area is k^-exponent.
typedef struct power_law {
  double rise;        // 1 - exponent
  double first, last; // the integral's range
  int64_t n;
} power_law;

static inline double power_law_integral(double rise, double x) {
  return rise == 0 ? binary_log(x) * M_LN2 : (power_of_two(rise * binary_log(x)) - 1) / rise;
}

static inline power_law power_law_of(int64_t n, double exponent) {
  const double rise = 1 - exponent;
  return (power_law){rise, power_law_integral(rise, 1.5) - 1, power_law_integral(rise, (double)n + 0.5), n};
}

static inline int64_t random_power_law(random_stream *random, power_law law) {
  for (;;) {
    const double area = law.first + random_fraction(random) * (law.last - law.first);
    const double x =
        power_of_two(law.rise == 0 ? area * M_LOG2E : binary_log(1 + law.rise * area) / law.rise);
    const int64_t k = x < 1 ? 1 : x > (double)law.n ? law.n : (int64_t)(x + 0.5);
    if (x >= (double)k || area >= power_law_integral(law.rise, (double)k + 0.5) -
                                      power_of_two((law.rise - 1) * binary_log((double)k)))
      return k;
  }
}

#endif
