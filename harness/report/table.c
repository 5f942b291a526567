#include "report/table.h"

#include "store/columns.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = CASE_COLUMNS + 16, ALL_ROWS_UP_TO = 80, MOST_CASES = 48 };

void print_aligned(const char *lines) {
  int widths[MAX_COLUMNS] = {0};
  bool filled[MAX_COLUMNS] = {0}, has_words[MAX_COLUMNS] = {0};
  for (int printing = 0; printing < 2; ++printing) {
    int column = 0, pending_spaces = 0;
    bool header = true;
    for (const char *cell = lines; *cell;) {
      const int length = (int)strcspn(cell, "\t\n");
      if (!printing) {
        widths[column] = length > widths[column] ? length : widths[column];
        filled[column] |= !header && length > 0;
        has_words[column] |=
            !header && length > 0 && !isdigit((unsigned char)cell[*cell == '+' || *cell == '-']);
      } else if (filled[column]) {
        const int padding = widths[column] - length;
        pending_spaces += has_words[column] ? 0 : padding;
        if (length > 0) {
          printf("%*s%.*s", pending_spaces, "", length, cell);
          pending_spaces = 0;
        }
        pending_spaces += 2 + (has_words[column] ? padding : 0);
      }
      ++column;
      if (cell[length] == '\n') {
        column = pending_spaces = 0;
        header = false;
        fputs(printing ? "\n" : "", stdout);
      }
      cell += length + 1;
    }
  }
}

void add_markdown_table(text *to, const char *lines) {
  bool filled[MAX_COLUMNS] = {0};
  text rule = {0};
  for (int printing = 0; printing < 2; ++printing) {
    int column = 0, line = 0;
    for (const char *cell = lines; *cell;) {
      const int length = (int)strcspn(cell, "\t\n");
      filled[column] |= line > 0 && length > 0;
      if (printing && filled[column]) {
        char *own = formatted("%.*s", length, cell);
        text_add(to, "| ");
        text_add_markdown(to, own);
        text_add(to, " ");
        text_add(&rule, "%s", line == 0 ? "|---" : "");
        free(own);
      }
      ++column;
      if (printing && cell[length] == '\n')
        text_add(to, "|\n%s%s", line == 0 && rule.chars ? rule.chars : "", line == 0 ? "|\n" : "");
      if (cell[length] == '\n') {
        column = 0;
        ++line;
      }
      cell += length + 1;
    }
  }
  text_free(&rule);
}

void add_cell(text *to, const char *cell) {
  char *end;
  const unsigned long long number = strtoull(cell, &end, 10);
  if (!*end && number >= 1 << 16 && (number & (number - 1)) == 0)
    text_add(to, "2^%d\t", __builtin_ctzll(number));
  else
    text_add(to, "%.*s\t", (int)strcspn(cell, "\t\n\r\033"), cell);
}

static void add_line(text *to, const table *t, int64_t row, const bool *varies) {
  static const char *const measures[] = {"time_us", "floor_us", "speedup"};
  for (int i = 0; i < CASE_COLUMNS; ++i)
    if (varies[i])
      add_cell(to, table_cell(t, row, case_column(i)));
  add_cell(to, table_cell(t, row, "variant"));
  const char *path = table_cell(t, row, "path");
  text_add(to, "%.*s\t%s\t%s\t%s\t",
           (int)strnlen(path, strcspn(path, "\t\n") < 32 ? strcspn(path, "\t\n") : 32), path,
           table_cell(t, row, "status"), table_cell(t, row, "comparisons"),
           table_cell(t, row, "padding_comparisons"));
  for (int i = 0; i < COUNT_OF(measures); ++i) {
    const char *cell = table_cell(t, row, measures[i]);
    text_add(to, *cell ? "%.2f\t" : "\t", strtod(cell, NULL));
  }
  text_add(to, "%s\n", table_cell(t, row, "baseline"));
}

static bool cell_is(const table *t, int64_t row, const char *column, const char *value) {
  return strcmp(table_cell(t, row, column), value) == 0;
}

// The row that stands for a case: a failure, else `auto`, else the fastest or thriftiest of ours.
static double precedence(const table *t, int64_t row) {
  if (!cell_is(t, row, "status", "ok"))
    return cell_is(t, row, "status", "unsupported") ? 4e30 : -2;
  if (cell_is(t, row, "peer", "yes"))
    return 3e30;
  if (!cell_is(t, row, "time_us", ""))
    return cell_is(t, row, "variant", "auto") ? -1 : strtod(table_cell(t, row, "time_us"), NULL);
  return cell_is(t, row, "comparisons", "") ? 2e30 : strtod(table_cell(t, row, "comparisons"), NULL);
}

static int leading_rows(const table *t, int64_t first, int64_t end, int64_t *leaders) {
  const int number = table_column(t, "case");
  int cases = 0;
  for (int64_t row = first; row < end; ++row)
    if (cases == 0 || strcmp(table_at(t, row, number), table_at(t, row - 1, number)) != 0)
      leaders[cases++] = row;
    else if (precedence(t, row) < precedence(t, leaders[cases - 1]))
      leaders[cases - 1] = row;
  return cases;
}

// Keeps the cases whose n is a power of two, if that is needed and leaves some; then every few of those.
static int thin_cases(const table *t, int64_t *leaders, int cases) {
  int round = 0;
  for (int i = 0; cases > MOST_CASES && i < cases; ++i)
    if (__builtin_popcountll(strtoull(table_cell(t, leaders[i], "n"), NULL, 10)) == 1)
      leaders[round++] = leaders[i];
  cases = round > 0 ? round : cases;
  const int stride = cases > 2 * MOST_CASES ? cases / MOST_CASES | 1 : 1;
  int kept = 0;
  for (int i = 0; i < cases; i += stride)
    leaders[kept++] = leaders[i];
  return kept;
}

static bool goes_without_saying(int i, const char *cell) {
  text usual = {0};
  if (i > AXIS_DIST && i < AXIS_COUNT)
    axis_format(&usual, &AXES[i], AXES[i].fallback);
  const bool same = !*cell || (usual.chars && strcmp(usual.chars, cell) == 0);
  text_free(&usual);
  return same;
}

static void print_sweep(const table *t, int64_t first, int64_t end) {
  text title = {0}, lines = {0};
  bool varies[CASE_COLUMNS] = {0};
  text_add(&title, "%s:", table_cell(t, first, "sweep"));
  for (int i = 0; i < CASE_COLUMNS - 1; ++i) {
    const int column = table_column(t, case_column(i));
    for (int64_t row = first; row < end && !varies[i]; ++row)
      varies[i] = strcmp(table_at(t, row, column), table_at(t, first, column)) != 0;
    if (varies[i]) {
      add_cell(&lines, case_column(i));
    } else if (!goes_without_saying(i, table_at(t, first, column))) {
      text_add(&title, " %s=", case_column(i));
      add_cell(&title, table_at(t, first, column));
      title.chars[--title.length] = '\0';
    }
  }
  text_add(&lines, "variant\tpath\tstatus\tcomparisons\tof padding\ttime us\tfloor us\tspeedup\tover\n");

  if (end - first <= ALL_ROWS_UP_TO) {
    for (int64_t row = first; row < end; ++row)
      add_line(&lines, t, row, varies);
  } else {
    int64_t *leaders = allocate_zeroed((size_t)(end - first), sizeof(int64_t));
    const int cases = leading_rows(t, first, end, leaders), shown = thin_cases(t, leaders, cases);
    for (int i = 0; i < shown; ++i)
      add_line(&lines, t, leaders[i], varies);
    text_add(&title, " (the leading variant in %d of %d cases)", shown, cases);
    free(leaders);
  }
  printf("\n%s\n", title.chars);
  print_aligned(lines.chars);
  text_free(&title);
  text_free(&lines);
}

void print_results(const table *t) {
  const int name = table_column(t, "sweep");
  for (int64_t first = 0, end = 0; first < t->rows; first = end) {
    while (end < t->rows && strcmp(table_at(t, end, name), table_at(t, first, name)) == 0)
      ++end;
    print_sweep(t, first, end);
  }
}
