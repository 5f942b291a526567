#include "report/page.h"

#include "base/hash.h"
#include "base/home.h"
#include "report/comparison.h"
#include "store/columns.h"
#include "store/failures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// A browser holds every row in memory.
enum { MOST_ROWS = 200000 };

// An array of rows, with the header first.
static void add_table(text *json, const char *name, const table *t) {
  text_add(json, "\"%s\":[", name);
  for (int64_t row = -1; t->columns > 0 && row < t->rows; ++row) {
    for (int column = 0; column < t->columns; ++column) {
      text_add(json, "%s", column > 0 ? "," : row < 0 ? "[" : ",[");
      text_add_json(json, table_at(t, row, column));
    }
    text_add(json, "]");
  }
  text_add(json, "],");
}

// `case_ids` numbers the cases of all runs, so that the same case has the same number in each.
static void add_run(text *json, const stored_run *run, map *case_ids, uint64_t *case_count) {
  table kernels = stored_table(run->path, "kernels.csv", true), failures = failures_read(run->path);
  text_add(json, "{");
  add_table(json, "results", &run->results);
  add_table(json, "samples", &run->samples);
  add_table(json, "kernels", &kernels);
  add_table(json, "failures", &failures);
  text_add(json, "\"cases\":[");
  for (int64_t row = 0; row < run->results.rows; ++row) {
    text key = {0};
    text_add(&key, "case ");
    stored_add_case_key(&key, run, row);
    uint64_t *id = map_at(case_ids, digest_string(0, key.chars));
    *id = *id ? *id : ++*case_count;
    text_add(json, "%s%" PRIu64, row ? "," : "", *id);
    text_free(&key);
  }
  text_add(json, "],\"about\":{");
  for (int i = 0; i < run->about.count; ++i) {
    text_add(json, "%s", i ? "," : "");
    text_add_json(json, run->about.fields[i].name);
    text_add(json, ":");
    text_add_json(json, run->about.fields[i].value);
  }
  char *place = realpath(run->path, NULL);
  text_add(json, "},\"path\":");
  text_add_json(json, place ? place : run->path);
  text_add(json, ",\"hasSources\":%s}", file_exists(run->path, "sources") ? "true" : "false");
  free(place);
  table_free(&kernels);
  table_free(&failures);
}

static void add_axes(text *json) {
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    text usual = {0};
    if (AXES[a].fallback != NOT_APPLICABLE)
      axis_format(&usual, &AXES[a], AXES[a].fallback);
    text_add(json, "%s{\"column\":\"%s\",\"option\":\"%s\",\"usual\":\"%s\"}", a ? "," : "", AXES[a].column,
             AXES[a].option, usual.chars ? usual.chars : "");
    text_free(&usual);
  }
}

static void add_verdicts(text *json, const stored_run runs[2]) {
  const comparison c = compare_runs(runs, NULL, 0, USUAL_MARGIN);
  for (const pairing *p = c.pairs; p < c.pairs + c.count; ++p)
    text_add(json, "%s[%" PRId64 ",%" PRId64 ",\"%s\",%.6g,%.6g,%.6g]", p > c.pairs ? "," : "", p->of[0].row,
             p->of[1].row, CHANGE_NAMES[p->change], p->ratio.median, p->ratio.low, p->ratio.high);
  free(c.pairs);
}

static bool assemble(const text *json, const char *file) {
  const int data = memfd_create("report", 0);
  if (data < 0 || dprintf(data, "%s", json->chars) < 0)
    fail("there is no memory for the report's data");
  char *writer = formatted("%s/plots/page/write", home_folder()), *descriptor = formatted("%d", data);
  fflush(stdout);
  const bool is_written = run_program((char *[]){writer, descriptor, (char *)file, NULL});
  close(data);
  free(descriptor);
  free(writer);
  return is_written;
}

static text describe_runs(const stored_run *runs, int count) {
  text json = {0};
  map case_ids = {0};
  uint64_t case_count = 0;
  text_add(&json, "{\"axes\":[");
  add_axes(&json);
  text_add(&json, "],\"runs\":[");
  for (int i = 0; i < count; ++i) {
    text_add(&json, "%s", i ? "," : "");
    add_run(&json, &runs[i], &case_ids, &case_count);
  }
  text_add(&json, "],\"verdicts\":[");
  if (count == 2)
    add_verdicts(&json, runs);
  text_add(&json, "]}");
  map_free(&case_ids);
  return json;
}

bool page_write(paths folders, const char *file) {
  stored_run *runs = allocate_zeroed((size_t)folders.count, sizeof(stored_run));
  int64_t rows = 0;
  for (int i = 0; i < folders.count && rows <= MOST_ROWS; ++i) {
    runs[i] = stored_run_read(folders.at[i]);
    rows += runs[i].results.rows;
  }
  text json = rows <= MOST_ROWS ? describe_runs(runs, folders.count) : (text){0};
  if (!json.chars)
    note("sortlab: the runs have more than the %d rows that a report can hold", MOST_ROWS);
  const bool is_written = json.chars && assemble(&json, file);
  for (int i = 0; i < folders.count; ++i)
    stored_run_free(&runs[i]);
  text_free(&json);
  free(runs);
  return is_written;
}

void page_write_or_advise(const char *run) {
  char *file = formatted("%s/figures/report.html", run);
  if (!page_write((paths){&run, 1}, file)) {
    text quoted = {0};
    text_add_shell(&quoted, run);
    printf("no report was written; write it later with: sortlab report %s --out report.html\n", quoted.chars);
    text_free(&quoted);
  }
  free(file);
}
