#include "inputs/real_numbers.h"
#include "suites.h"

#include <stdlib.h>
#include <string.h>

enum { N = 1 << 16 };

// The share of 8-byte keys that pass a test.
static double share_of_keys(int64_t dist, sortlab_key type, bool (*test)(uint64_t key)) {
  array keys = keys_of(dist, type, 1, N, 1);
  int count = 0;
  for (int i = 0; i < N; ++i)
    count += test(((uint64_t *)keys.data)[i]);
  array_free(&keys);
  return (double)count / N;
}

static double as_double(uint64_t key) {
  double number;
  memcpy(&number, &key, sizeof number);
  return number;
}

static bool is_zero(uint64_t key) { return key == 0; }
static bool is_one(uint64_t key) { return key == 1; }
static bool is_two(uint64_t key) { return key == 2; }
static bool is_all_ones(uint64_t key) { return key == UINT64_MAX; }
static bool fits_24_bits(uint64_t key) { return key >> 24 == 0; }
static bool fits_45_bits(uint64_t key) { return key >> 45 == 0; }
static bool is_first_quadrant(uint64_t edge) { return (edge >> 21 & 1) == 0 && edge >> 53 == 0; }
static bool is_masked(uint64_t key) { return as_double(key) == -INFINITY; }
static bool is_whole_cents(uint64_t key) { return round(100 * as_double(key)) / 100 == as_double(key); }
static bool is_below_e_to_the_4(uint64_t key) { return as_double(key) < exp(4); }

static bool is_on_sphere(uint64_t code) {
  double square = 0;
  for (int dimension = 0; dimension < 3; ++dimension) {
    double x = -1;
    for (int bit = 0; bit < 21; ++bit)
      x += ldexp((double)(code >> (3 * bit + dimension) & 1), bit - 20);
    square += x * x;
  }
  return fabs(square - 1) < 1e-4;
}

static void powers_and_logarithms_agree_with_libm(void) {
  for (int i = -300; i < 300; ++i) {
    CU_ASSERT_DOUBLE_EQUAL(power_of_two(i * 0.137) / exp2(i * 0.137), 1, 1e-10);
    CU_ASSERT_DOUBLE_EQUAL(binary_log(exp2(i * 0.137)), i * 0.137, 1e-9);
  }
}

static void each_model_has_its_shape(void) {
  CU_ASSERT_EQUAL(share_of_keys(DIST_SPLATS, SORTLAB_U64, fits_45_bits), 1);
  CU_ASSERT_EQUAL(share_of_keys(DIST_MORTON, SORTLAB_U64, is_on_sphere), 1);
  CU_ASSERT_EQUAL(share_of_keys(DIST_ZIPF_IDS, SORTLAB_I64, fits_24_bits), 1);
  CU_ASSERT_EQUAL(share_of_keys(DIST_PRICES, SORTLAB_F64, is_whole_cents), 1);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(DIST_PRICES, SORTLAB_F64, is_below_e_to_the_4), 0.841, 0.01);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(DIST_RMAT, SORTLAB_U64, is_first_quadrant), 0.57, 0.01);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(DIST_TIMESTAMPS, SORTLAB_I64, is_zero), 0.01, 0.002);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(DIST_RELU, SORTLAB_F64, is_zero), 0.5, 0.01);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(DIST_MASKED_LOGITS, SORTLAB_F64, is_masked), 0.99, 0.002);
}

static void parameters_take_effect(void) {
  const int64_t steep = WITH_PARAMETER(DIST_ZIPF, 2);
  CU_ASSERT_DOUBLE_EQUAL(
      share_of_keys(steep, SORTLAB_U64, is_one) / share_of_keys(steep, SORTLAB_U64, is_two), 4, 0.2);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(WITH_PARAMETER(DIST_BELOW, 4), SORTLAB_U64, is_zero), 0.25, 0.01);
  CU_ASSERT_DOUBLE_EQUAL(share_of_keys(WITH_PARAMETER(DIST_SENTINELS, 30), SORTLAB_I64, is_all_ones), 0.3,
                         0.01);

  array keys = keys_of(WITH_PARAMETER(DIST_FEW_UNIQUE, 64), SORTLAB_U64, 1, 2000, 1);
  const uint64_t *all = keys.data;
  int distinct = 0;
  for (int i = 0; i < keys.count; ++i) {
    int first = 0;
    while (all[first] != all[i])
      ++first;
    distinct += first == i;
  }
  CU_ASSERT_EQUAL(distinct, 64);
  array_free(&keys);
}

CU_TestInfo MODEL_TESTS[] = {TEST(powers_and_logarithms_agree_with_libm), TEST(each_model_has_its_shape),
                             TEST(parameters_take_effect), CU_TEST_INFO_NULL};
