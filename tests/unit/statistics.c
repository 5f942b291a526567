#include "base/random.h"
#include "measure/stats.h"
#include "measure/throttle.h"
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

static void quantiles_match_the_tables(void) {
  const double table[][3] = {
      {1, 0.05, 12.706}, {4, 0.05, 2.776}, {10, 0.001, 4.587}, {16, 0.01, 2.921}, {120, 0.05, 1.980}};
  for (int t = 0; t < 5; ++t)
    CU_ASSERT_DOUBLE_EQUAL(student_quantile(table[t][0], table[t][1]), table[t][2], 0.001);
}

// Noise of 1%, and one sample in twenty far too slow.
static double noisy_median(random_stream *random, int count, spread *of_samples) {
  double samples[15];
  for (int i = 0; i < count; ++i) {
    samples[i] = 94 + (random_below(random, 20) == 0 ? 30 : 0);
    for (int k = 0; k < 12; ++k)
      samples[i] += (double)random_below(random, 1000) / 1000;
  }
  *of_samples = estimate_spread(samples, count);
  return estimate_median(samples, count).median;
}

static void intervals_of_change_hold_as_often_as_they_claim(void) {
  enum { TRIALS = 4000 };
  random_stream random = {5};
  for (int count = 7; count <= 15; count += 8) {
    int covered = 0;
    for (int trial = 0; trial < TRIALS; ++trial) {
      spread a, b;
      const double before = noisy_median(&random, count, &a), after = 1.03 * noisy_median(&random, count, &b);
      const estimate e = estimate_difference(before, a, after, b, 0).ratio;
      covered += e.low <= 1.03 && 1.03 <= e.high;
    }
    CU_ASSERT(covered >= 0.95 * TRIALS && covered < 0.99 * TRIALS);
  }
}

static double two_mode_median(random_stream *random, spread *of_samples) {
  double samples[15];
  for (int i = 0; i < 15; ++i)
    samples[i] = (random_below(random, 2) ? 100 : 120) + (double)random_below(random, 1000) / 2000;
  *of_samples = estimate_spread(samples, 15);
  return estimate_median(samples, 15).median;
}

static void a_median_that_jumps_between_two_modes_is_seldom_a_change(void) {
  enum { TRIALS = 4000 };
  random_stream random = {6};
  int alarms = 0;
  for (int trial = 0; trial < TRIALS; ++trial) {
    spread a, b;
    const double before = two_mode_median(&random, &a), after = two_mode_median(&random, &b);
    alarms += estimate_difference(before, a, after, b, 0).p < 0.05;
  }
  CU_ASSERT(alarms <= 0.065 * TRIALS);
}

static void discoveries_follow_benjamini_and_hochberg(void) {
  CU_ASSERT_DOUBLE_EQUAL(discovery_limit((double[]){0.6, 0.03, 0.028, 0.001}, 4, 0.05), 0.0375, 1e-12);
  CU_ASSERT_DOUBLE_EQUAL(discovery_limit((double[]){0.6, 0.3, 0.2, 0.02}, 4, 0.05), 0.0125, 1e-12);
}

static void throttled_samples_are_refused_until_that_is_the_usual_clock(void) {
  throttle_guard guard = {0};
  CU_ASSERT(throttle_accepts(&guard, 1980) && throttle_accepts(&guard, 1900));
  CU_ASSERT(!throttle_accepts(&guard, 1850) && throttle_accepts(&guard, 1980));
  for (int i = 0; i < MOST_REFUSALS; ++i)
    CU_ASSERT(!throttle_accepts(&guard, 1400));
  CU_ASSERT(throttle_accepts(&guard, 1400) && throttle_accepts(&guard, 1390));
}

CU_TestInfo STATISTICS_TESTS[] = {TEST(quantiles_match_the_tables),
                                  TEST(discoveries_follow_benjamini_and_hochberg),
                                  TEST(intervals_of_change_hold_as_often_as_they_claim),
                                  TEST(throttled_samples_are_refused_until_that_is_the_usual_clock),
                                  TEST(intervals_use_the_tabulated_order_statistics),
                                  TEST(intervals_cover_the_median_of_skewed_samples),
                                  TEST(pairing_cancels_drift),
                                  TEST(a_median_that_jumps_between_two_modes_is_seldom_a_change),
                                  CU_TEST_INFO_NULL};
