#include "report/summary.h"

#include "report/families.h"
#include "report/table.h"
#include "store/stored_run.h"

#include <stdio.h>
#include <string.h>

int conclude(score total, bool may_be_so) {
  printf("\n%d verified, %d failed, %d unsupported\n", total.verified, total.failed, total.unsupported);
  if (total.left_out > 0)
    printf("%d left out, as too slow for this backend; --timeout 0 runs them too\n", total.left_out);
  if (total.verified + total.failed == 0 && !may_be_so)
    fail("the request selects no runnable case: its inputs hold NaNs, or its mode needs graph capture, and "
         "these variants declare neither (see `sortlab list`)");
  return total.failed > 0 ? EXIT_VARIANT_FAILED : EXIT_VERIFIED;
}

int summarise_run(const char *folder, bool is_shard) {
  table results = stored_table(folder, "results.csv", false);
  const int column = table_column(&results, "status");
  score total = {0};
  for (int64_t row = 0; row < results.rows; ++row) {
    const char *status = table_at(&results, row, column);
    ++*(strcmp(status, "ok") == 0            ? &total.verified
        : strcmp(status, "unsupported") == 0 ? &total.unsupported
                                             : &total.failed);
  }
  print_results(&results);
  report_families(&results, folder);
  table_free(&results);
  const int status = conclude(total, is_shard);
  printf("results: %s/results.csv\n", folder);
  return status;
}
