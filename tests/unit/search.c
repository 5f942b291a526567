#include "search/mutate.h"
#include "suites.h"

// A hunt looks at the clock between cases, so too many rows of a given n would outlast its time limit.
static void a_pinned_length_keeps_to_the_weight(void) {
  enum { WEIGHT = 1 << 18 };
  int64_t n = 6000, most_rows = 0;
  const sweep pinned = {.axes[AXIS_N] = {.values = &n, .count = 1}};
  space in = {.levels = {.pinned = &pinned}};
  const feedback nothing = {0};
  const mutator m = {&in, &nothing, .keeps_types = true};
  for (int draw = 0; draw < 200; ++draw) {
    test_case c = {0};
    while (!case_operation(&c)->has_rows)
      ++c.at[AXIS_OP];
    for (axis a = AXIS_OP + 1; a < AXIS_COUNT; ++a)
      c.at[a] = a == AXIS_N ? n : axis_applies(a, &c) ? AXES[a].fallback : NOT_APPLICABLE;
    mutate(&m, &c, WEIGHT);
    most_rows = c.at[AXIS_ROWS] > most_rows ? c.at[AXIS_ROWS] : most_rows;
  }
  CU_ASSERT(most_rows * n > WEIGHT / 2 && most_rows * n < 2 * (int64_t)WEIGHT);
}

CU_TestInfo SEARCH_TESTS[] = {TEST(a_pinned_length_keeps_to_the_weight), CU_TEST_INFO_NULL};
