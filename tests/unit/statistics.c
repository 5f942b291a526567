#include "base/random.h"
#include "measure/stats.h"
#include "suites.h"

static void intervals_use_the_tabulated_order_statistics(void) {
  const int table[][3] = {{7, 1, 7}, {9, 2, 8}, {15, 4, 12}, {100, 40, 61}, {1000, 469, 532}};
  static double samples[1000];
  for (int t = 0; t < 5; ++t) {
    const int count = table[t][0];
    for (int i = 0; i < count; ++i)
      samples[i] = count - i;
    const estimate e = estimate_median(samples, count);
    CU_ASSERT(e.median == (count + 1) / 2.0 && e.low == table[t][1] && e.high == table[t][2]);
  }
}

static void intervals_cover_the_median_of_skewed_samples(void) {
  enum { TRIALS = 4000, COUNT = 15 };
  random_stream random = {3};
  int covered = 0;
  for (int trial = 0; trial < TRIALS; ++trial) {
    double samples[COUNT];
    for (int i = 0; i < COUNT; ++i)
      samples[i] = 1e6 / (double)(1 + random_below(&random, 1000000));
    const estimate e = estimate_median(samples, COUNT);
    covered += e.low <= 2 && 2 <= e.high;
  }
  CU_ASSERT(covered >= 0.95 * TRIALS && covered < 0.985 * TRIALS);
}

static void pairing_cancels_drift(void) {
  const double slow[] = {2, 4, 8, 16, 32, 64, 128}, fast[] = {1, 2, 4, 8, 16, 32, 64};
  const estimate e = estimate_ratio(slow, fast, 7);
  CU_ASSERT(e.low == 2 && e.median == 2 && e.high == 2);
}

CU_TestInfo STATISTICS_TESTS[] = {TEST(intervals_use_the_tabulated_order_statistics),
                                  TEST(intervals_cover_the_median_of_skewed_samples),
                                  TEST(pairing_cancels_drift), CU_TEST_INFO_NULL};
