// Each file of unit tests exports one table, ended by CU_TEST_INFO_NULL.
#ifndef TESTS_SUITES_H
#define TESTS_SUITES_H

#include <CUnit/Basic.h>

#define TEST(function)                                                                                       \
  { #function, function }

extern CU_TestInfo REFERENCE_TESTS[], INPUT_TESTS[], GRAMMAR_TESTS[], STATISTICS_TESTS[];

#endif
