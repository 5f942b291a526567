#include "results/stored_run.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

table stored_table(const char *folder, const char *name, bool may_be_torn) {
  if (!file_exists(folder, name))
    return (table){0};
  char *path = formatted("%s/%s", folder, name);
  file_view file = file_open(path, MAX_RESULTS_BYTES);
  const table t = table_parse(file, may_be_torn);
  file_close(&file);
  free(path);
  return t;
}

stored_run stored_run_read(const char *path) {
  static const char *const needed[] = {"op", "variant", "status", "n"};
  if (!file_exists(path, "results.csv"))
    fail("'%s' is not a run: it has no results.csv", path);
  stored_run run = {path, description_read(path)};
  run.results = stored_table(path, "results.csv", !stored_run_is_complete(&run));
  run.samples = stored_table(path, "samples.csv", !stored_run_is_complete(&run));
  for (int i = 0; i < COUNT_OF(needed); ++i)
    if (table_column(&run.results, needed[i]) < 0)
      fail("'%s/results.csv' has no column %s; it must be comma-separated, header first", path, needed[i]);
  const char *written = description_get(&run.about, "rows");
  if (stored_run_is_complete(&run) && strtoll(written, NULL, 10) > run.results.rows)
    note("warning: '%s/results.csv' has %" PRId64 " rows, but the run wrote %s", path, run.results.rows,
         written);
  return run;
}

double stored_number(const stored_run *run, int64_t row, const char *column, double otherwise) {
  const char *cell = table_cell(&run->results, row, column);
  char *end;
  const double number = strtod(cell, &end);
  if (*cell && (*end || !isfinite(number) || number < 0))
    fail("row %" PRId64 " of '%s/results.csv' has '%.40s' for %s, which is not a plain number from 0 up",
         row + 1, run->path, cell, column);
  return *cell ? number : otherwise;
}

void stored_run_free(stored_run *run) {
  description_free(&run->about);
  table_free(&run->results);
  table_free(&run->samples);
}
