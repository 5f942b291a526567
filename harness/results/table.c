#include "results/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = AXIS_COUNT + 16, ALL_ROWS_UP_TO = 80, MOST_CASES = 48 };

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
        has_words[column] |= !header && length > 0 && !isdigit((unsigned char)*cell);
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

static void add_axis(text *to, axis a, int64_t value) {
  if (value >= 1 << 16 && (value & (value - 1)) == 0 && AXES[a].syntax == SYNTAX_COUNT)
    text_add(to, "2^%d", __builtin_ctzll((uint64_t)value));
  else if (value != NOT_APPLICABLE)
    axis_format(to, &AXES[a], value);
}

static void add_number(text *to, bool known, double number, int decimals) {
  text_add(to, "\t");
  if (known)
    text_add(to, "%.*f", decimals, number);
}

static void add_line(text *to, const row *r, const bool *varies) {
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (varies[a]) {
      add_axis(to, a, r->c->at[a]);
      text_add(to, "\t");
    }
  text_add(to, "%s\t%.*s\t%s", r->who->label, r->path ? (int)strcspn(r->path, "\t\n") : 0,
           r->path ? r->path : "", TRIAL_STATUS_NAMES[r->status]);
  add_number(to, r->comparisons >= 0, (double)r->comparisons, 0);
  add_number(to, r->padding_comparisons >= 0, (double)r->padding_comparisons, 0);
  add_number(to, r->samples > 0, r->time_us.median, 2);
  add_number(to, r->samples > 0, r->floor_us, 2);
  add_number(to, r->baseline != NULL, r->speedup.median, 2);
  text_add(to, "\t%s\n", r->baseline ? r->baseline->label : "");
}

// The row that stands for a case: a failure, else `auto`, else the fastest or thriftiest of ours.
static double precedence(const row *r) {
  if (r->status != TRIAL_OK)
    return r->status == TRIAL_UNSUPPORTED ? 4e30 : -2;
  if (r->who->promises & SORTLAB_PEER)
    return 3e30;
  if (r->samples > 0)
    return strcmp(r->who->label, "auto") == 0 ? -1 : r->time_us.median;
  return r->comparisons >= 0 ? (double)r->comparisons : 2e30;
}

static int leading_rows(const row *rows, int count, const row **leaders) {
  int cases = 0;
  for (const row *r = rows; r < rows + count; ++r)
    if (cases == 0 || r->c != leaders[cases - 1]->c)
      leaders[cases++] = r;
    else if (precedence(r) < precedence(leaders[cases - 1]))
      leaders[cases - 1] = r;
  return cases;
}

// Keeps the cases whose n is a power of two, if that is needed and leaves some; then every few of those.
static int thin_cases(const row **leaders, int cases) {
  int round = 0;
  for (int i = 0; cases > MOST_CASES && i < cases; ++i)
    if (__builtin_popcountll((uint64_t)leaders[i]->c->at[AXIS_N]) == 1)
      leaders[round++] = leaders[i];
  cases = round > 0 ? round : cases;
  const int stride = cases > 2 * MOST_CASES ? cases / MOST_CASES | 1 : 1;
  int kept = 0;
  for (int i = 0; i < cases; i += stride)
    leaders[kept++] = leaders[i];
  return kept;
}

void print_rows(const row *rows, int count) {
  text title = {0}, lines = {0};
  bool varies[AXIS_COUNT] = {0};
  text_add(&title, "%s:", rows[0].sweep);
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    for (int i = 0; i < count; ++i)
      varies[a] |= rows[i].c->at[a] != rows[0].c->at[a];
    if (varies[a]) {
      text_add(&lines, "%s\t", AXES[a].column);
    } else if (a <= AXIS_DIST || case_value(rows[0].c, a) != AXES[a].fallback) {
      text_add(&title, " %s=", AXES[a].column);
      add_axis(&title, a, rows[0].c->at[a]);
    }
  }
  text_add(&lines, "variant\tpath\tstatus\tcomparisons\tof padding\ttime us\tfloor us\tspeedup\tover\n");

  if (count <= ALL_ROWS_UP_TO) {
    for (int i = 0; i < count; ++i)
      add_line(&lines, &rows[i], varies);
  } else {
    const row **leaders = allocate_zeroed((size_t)count, sizeof(row *));
    const int cases = leading_rows(rows, count, leaders), shown = thin_cases(leaders, cases);
    for (int i = 0; i < shown; ++i)
      add_line(&lines, leaders[i], varies);
    text_add(&title, " (the leading variant in %d of %d cases)", shown, cases);
    free(leaders);
  }
  printf("\n%s\n", title.chars);
  print_aligned(lines.chars);
  text_free(&title);
  text_free(&lines);
}
