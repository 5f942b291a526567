// Seeded inputs, the same on every machine. docs/experiments.md describes each distribution.
#ifndef INPUTS_DISTRIBUTIONS_H
#define INPUTS_DISTRIBUTIONS_H

#include "base/memory.h"
#include "sortlab.h"

typedef enum distribution {
  DIST_UNIFORM,
  DIST_NORMAL,
  DIST_AND2,
  DIST_AND3,
  DIST_AND4,
  DIST_AND5,
  DIST_CONSTANT,
  DIST_SORTED,
  DIST_REVERSED,
  DIST_ALMOST_SORTED,
  DIST_FEW_UNIQUE,
  DIST_ZIPF,
  DIST_ROOT_DUP,
  DIST_STAGGERED,
  DIST_ORGAN_PIPE,
  DIST_EXTREMES,
  DIST_ZERO_ONE,
  DIST_CLUSTERED,
  DIST_SEED_BITS,
  DIST_COUNT
} distribution;

extern const char *const DISTRIBUTION_NAMES[DIST_COUNT + 1];

array generate_keys(distribution dist, sortlab_key type, int64_t rows, int64_t n, uint64_t seed);

// Items of random bytes; the width is a multiple of 4.
array generate_values(int64_t count, int width, uint64_t seed);

#endif
