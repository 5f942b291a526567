#include "store/stored_run.h"

#include "store/columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

bool stored_status_is(const stored_run *run, int64_t row, const char *status) {
  return strcmp(table_cell(&run->results, row, "status"), status) == 0;
}

// pandas saves 16 as 16.0 in a column that has gaps.
static size_t length_as_written(const char *cell) {
  const size_t length = strlen(cell);
  return length > 2 && strcmp(cell + length - 2, ".0") == 0 ? length - 2 : length;
}

bool is_default_cell(int column, const char *cell) {
  text fallback = {0};
  if (*cell && column < AXIS_COUNT && AXES[column].fallback != NOT_APPLICABLE)
    axis_format(&fallback, &AXES[column], AXES[column].fallback);
  const size_t length = length_as_written(cell);
  const bool is_default =
      !*cell || (fallback.chars && fallback.length == length && strncmp(cell, fallback.chars, length) == 0);
  text_free(&fallback);
  return is_default;
}

void stored_add_case_key(text *key, const stored_run *run, int64_t row) {
  for (int i = 0; i < CASE_COLUMNS; ++i) {
    const char *cell = table_cell(&run->results, row, case_column(i));
    if (!is_default_cell(i, cell) && strcmp(case_column(i), "input") != 0)
      text_add(key, "%s=%.*s ", case_column(i), (int)length_as_written(cell), cell);
  }
}

const char **stored_samples(const stored_run *run) {
  const table *t = &run->samples;
  const char **by_row = allocate_zeroed((size_t)run->results.rows, sizeof(char *));
  for (int64_t i = 0; i < t->rows; ++i) {
    const int64_t row = strtoll(table_cell(t, i, "row"), NULL, 10);
    if (row >= 1 && row <= run->results.rows &&
        strcmp(table_cell(t, i, "variant"), table_cell(&run->results, row - 1, "variant")) == 0)
      by_row[row - 1] = table_cell(t, i, "gpu_us");
  }
  return by_row;
}

int parse_samples(const char *samples, double times_us[MOST_SAMPLES]) {
  int count = 0;
  for (char *end; samples && count < MOST_SAMPLES; samples = end) {
    const double time = strtod(samples, &end);
    if (!isnormal(time) || time < 0)
      break;
    times_us[count++] = time;
  }
  return count;
}

void stored_run_free(stored_run *run) {
  description_free(&run->about);
  table_free(&run->results);
  table_free(&run->samples);
}
