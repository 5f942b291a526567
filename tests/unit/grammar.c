#include "plan/sweep.h"
#include "suites.h"

#include <stdlib.h>

static void expect_values(axis which, const char *list, const char *expected) {
  value_list values = {0};
  text spelled = {0};
  axis_parse(&AXES[which], list, (origin){0}, &values);
  for (int i = 0; i < values.count; ++i) {
    text_add(&spelled, "%s", i ? " " : "");
    axis_format(&spelled, &AXES[which], values.values[i]);
  }
  CU_ASSERT_STRING_EQUAL(spelled.chars ? spelled.chars : "", expected);
  text_free(&spelled);
  free(values.values);
}

static void lists_and_ranges(void) {
  expect_values(AXIS_N, "8, 40,2..5", "8 40 2 3 4 5");
  expect_values(AXIS_N, "8..33:8", "8 16 24 32");
  expect_values(AXIS_N, "2^16..2^28:4", "65536 1048576 16777216 268435456");
  expect_values(AXIS_N, "2^1..2^3", "2 4 8");
  expect_values(AXIS_N, "2^32+5,2^4-1..2^4+1", "4294967301 15 16 17");
  expect_values(AXIS_SELECT, "100,54.4%,0.001,0..50:25", "100 54.4 0.001 0 25 50");
  expect_values(AXIS_BITS, "0:0,8:32,all", "0:0 8:32 all");
  expect_values(AXIS_DIST, "zipf:1.20, Zipf:1,below:1e9,heavy:0", "zipf:1.2 zipf below:1000000000 heavy:0");
  expect_values(AXIS_KEY, "F32, bf16", "f32 bf16");
}

static void sweeps_drop_repeats_and_derive_rows(void) {
  sweep s = {0};
  sweep_set(&s, "n", "40,8,40,200", (origin){0});
  sweep_set(&s, "total", "100", (origin){0});
  const case_list list = sweep_cases(&s);
  CU_ASSERT_EQUAL_FATAL(list.count, 3);
  const int64_t expected[][2] = {{40, 2}, {8, 12}, {200, 1}};
  for (int i = 0; i < 3; ++i)
    CU_ASSERT(list.cases[i].at[AXIS_N] == expected[i][0] && list.cases[i].at[AXIS_ROWS] == expected[i][1]);
  free(list.cases);
  sweep_free(&s);
}

static void axes_multiply_only_the_operations_that_have_them(void) {
  sweep s = {0};
  sweep_set(&s, "op", "sort,merge", (origin){0});
  sweep_set(&s, "n", "10", (origin){0});
  sweep_set(&s, "left", "25,75", (origin){0});
  const case_list list = sweep_cases(&s);
  CU_ASSERT_EQUAL_FATAL(list.count, 3);
  CU_ASSERT_EQUAL(case_problem(&list.cases[2]).left_n, 7);
  free(list.cases);
  sweep_free(&s);
}

static void expect_quoted(void (*quote)(text *, const char *), const char *string, const char *expected) {
  text quoted = {0};
  quote(&quoted, string);
  CU_ASSERT_STRING_EQUAL(quoted.chars, expected);
  text_free(&quoted);
}

static void text_stays_text(void) {
  expect_quoted(text_add_csv, "a,\"b\"", "\"a,\"\"b\"\"\"");
  expect_quoted(text_add_json, "a\"\\\n", "\"a\\\"\\\\\\u000a\"");
  expect_quoted(text_add_shell, "it's $x", "'it'\\''s $x'");
  expect_quoted(text_add_csv, "=SUM(A1)", "'=SUM(A1)");
  expect_quoted(text_add_json, "\xC3\xA9\xE9", "\"\xC3\xA9\xEF\xBF\xBD\"");
  expect_quoted(text_add_markdown, "a|<b>", "a\\|\\<b\\>");
  expect_quoted(text_add_shell, "a@2^8", "a@2^8");
}

CU_TestInfo GRAMMAR_TESTS[] = {TEST(lists_and_ranges), TEST(sweeps_drop_repeats_and_derive_rows),
                               TEST(axes_multiply_only_the_operations_that_have_them), TEST(text_stays_text),
                               CU_TEST_INFO_NULL};
