#include "store/machine_code.h"

#include "store/stored_run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char FILE_NAME[] = "machine_code.csv";

static text file_so_far(const char *folder) {
  text all = {0};
  char *path = formatted("%s/%s", folder, FILE_NAME);
  array bytes = path_exists(path) ? read_file(path, MAX_RESULTS_BYTES) : (array){0};
  text_add(&all, "%s",
           bytes.data ? (const char *)bytes.data : "op,variant,kernel,digest,registers,spill_bytes\n");
  array_free(&bytes);
  free(path);
  return all;
}

// Each line ends with a line feed. Frees them.
static void add_new_lines(const char *folder, text *lines) {
  text all = file_so_far(folder);
  const size_t before = all.length;
  for (char *rest = lines->chars, *line; (line = strsep(&rest, "\n")) && *line;) {
    char *whole = formatted("%s\n", line);
    if (!strstr(all.chars, whole))
      text_add(&all, "%s", whole);
    free(whole);
  }
  if (all.length > before)
    write_file(folder, FILE_NAME, all.chars);
  text_free(&all);
  text_free(lines);
}

void machine_code_add(const char *folder, const char *op, const char *label, const kernel_report *kernels,
                      int count) {
  text lines = {0};
  for (const kernel_report *k = kernels; k < kernels + count; ++k)
    if (k->registers > 0) {
      text_add(&lines, "%s,", op);
      text_add_csv(&lines, label);
      text_add(&lines, ",");
      text_add_csv(&lines, k->full_name);
      text_add(&lines, ",%016" PRIx64 ",%d,%d\n", k->digest, k->registers, k->spill_bytes);
    }
  add_new_lines(folder, &lines);
}

void machine_code_copy(const char *folder, const char *from) {
  text lines = file_so_far(from);
  add_new_lines(folder, &lines);
}

table machine_code_read(const char *folder) { return stored_table(folder, FILE_NAME, true); }

// One variant's kernels in one run.
typedef struct kernel_rows {
  const table *code;
  int64_t *rows;
  int count;
} kernel_rows;

static kernel_rows rows_of(const table *code, const char *op, const char *label) {
  kernel_rows own = {code};
  for (int64_t row = 0; row < code->rows; ++row)
    if (strcmp(table_cell(code, row, "variant"), label) == 0 && strcmp(table_cell(code, row, "op"), op) == 0)
      APPEND(own.rows, own.count, row);
  return own;
}

static bool has_cell(const kernel_rows *k, const char *column, const char *cell) {
  for (int i = 0; i < k->count; ++i)
    if (strcmp(table_cell(k->code, k->rows[i], column), cell) == 0)
      return true;
  return false;
}

// The kernels of one side whose code the other side lacks, and the most that any of them uses.
typedef struct unmatched {
  int count;
  long registers, spill_bytes;
} unmatched;

static unmatched find_unmatched(const kernel_rows *own, const kernel_rows *other) {
  unmatched found = {0};
  for (int i = 0; i < own->count; ++i) {
    if (has_cell(other, "digest", table_cell(own->code, own->rows[i], "digest")))
      continue;
    const long registers = strtol(table_cell(own->code, own->rows[i], "registers"), NULL, 10);
    const long spill_bytes = strtol(table_cell(own->code, own->rows[i], "spill_bytes"), NULL, 10);
    found.count++;
    found.registers = registers > found.registers ? registers : found.registers;
    found.spill_bytes = spill_bytes > found.spill_bytes ? spill_bytes : found.spill_bytes;
  }
  return found;
}

void machine_code_add_change(text *to, const table code[2], const char *op, const char *const labels[2]) {
  const kernel_rows sides[] = {rows_of(&code[0], op, labels[0]), rows_of(&code[1], op, labels[1])};
  const unmatched before = find_unmatched(&sides[0], &sides[1]), after = find_unmatched(&sides[1], &sides[0]);
  if (sides[0].count == 0 || sides[1].count == 0)
    text_add(to, "not recorded");
  else if (before.count == 0 && after.count == 0)
    text_add(to, "unchanged");
  else if (before.count == 0 || after.count == 0)
    text_add(to, "unchanged, but %d kernels ran only in %s", before.count + after.count,
             after.count > 0 ? "new" : "ref");
  else
    text_add(to, "changed in %d of %d kernels: registers %ld to %ld, spills %ld to %ld bytes", after.count,
             sides[1].count, before.registers, after.registers, before.spill_bytes, after.spill_bytes);
  free(sides[0].rows);
  free(sides[1].rows);
}
