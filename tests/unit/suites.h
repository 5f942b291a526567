// Each file of unit tests exports one table, ended by CU_TEST_INFO_NULL.
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include "case/axes.h"
#include "inputs/distributions.h"

#include <CUnit/Basic.h>

#define TEST(function)                                                                                       \
  { #function, function }

extern CU_TestInfo REFERENCE_TESTS[], INPUT_TESTS[], MODEL_TESTS[], GRAMMAR_TESTS[], STATISTICS_TESTS[],
    SEARCH_TESTS[];

static inline array keys_of(int64_t dist, sortlab_key type, int64_t rows, int64_t n, uint64_t seed) {
  return generate_keys((key_request){.dist = (distribution)name_in(dist),
                                     .parameter = axis_parameter(&AXES[AXIS_DIST], dist),
                                     .type = type,
                                     .rows = rows,
                                     .n = n,
                                     .seed = seed,
                                     .palette_seed = seed});
}

#endif
