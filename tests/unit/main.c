#include "suites.h"

int main(void) {
  CU_SuiteInfo suites[] = {{.pName = "references", .pTests = REFERENCE_TESTS},
                           {.pName = "inputs", .pTests = INPUT_TESTS},
                           {.pName = "models", .pTests = MODEL_TESTS},
                           {.pName = "grammar", .pTests = GRAMMAR_TESTS},
                           {.pName = "statistics", .pTests = STATISTICS_TESTS},
                           {.pName = "search", .pTests = SEARCH_TESTS},
                           CU_SUITE_INFO_NULL};
  if (CU_initialize_registry() != CUE_SUCCESS || CU_register_suites(suites) != CUE_SUCCESS)
    return 2;
  CU_basic_run_tests();
  const unsigned failures = CU_get_number_of_failures();
  CU_cleanup_registry();
  return failures > 0;
}
