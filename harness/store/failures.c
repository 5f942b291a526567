#include "store/failures.h"

#include "store/stored_run.h"

#include <string.h>

static const char FILE_NAME[] = "failures.csv";

table failures_read(const char *folder) { return stored_table(folder, FILE_NAME, true); }

bool failures_have(const char *folder, const char *variant, const char *status) {
  table t = failures_read(folder);
  bool found = false;
  for (int64_t row = 0; row < t.rows && !found; ++row)
    found = strcmp(table_cell(&t, row, "variant"), variant) == 0 &&
            strcmp(table_cell(&t, row, "status"), status) == 0;
  table_free(&t);
  return found;
}

void failures_add(const char *folder, stored_failure f) {
  const char *const cells[] = {f.case_number, f.variant, f.status, f.message, f.replay, f.shrunk};
  table earlier = failures_read(folder);
  out_file file = out_open(folder, FILE_NAME, earlier.ends ? earlier.ends[earlier.rows] : 0);
  text lines = {0};
  text_add(&lines, "%s", file.bytes == 0 ? "case,variant,status,message,replay,shrunk\n" : "");
  for (int i = 0; i < COUNT_OF(cells); ++i) {
    text_add_csv(&lines, cells[i]);
    text_add(&lines, "%c", i + 1 < COUNT_OF(cells) ? ',' : '\n');
  }
  out_write(&file, lines.chars, lines.length);
  out_close(&file);
  text_free(&lines);
  table_free(&earlier);
}

void failures_copy(const char *folder, const char *run) {
  table t = failures_read(run);
  for (int64_t row = 0; row < t.rows; ++row)
    failures_add(folder, (stored_failure){table_cell(&t, row, "case"), table_cell(&t, row, "variant"),
                                          table_cell(&t, row, "status"), table_cell(&t, row, "message"),
                                          table_cell(&t, row, "replay"), table_cell(&t, row, "shrunk")});
  table_free(&t);
}
