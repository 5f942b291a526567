#include "results/comparison.h"

#include "results/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct keyed_row {
  char *key;
  int64_t row;
} keyed_row;

static int compare_keys(const void *a, const void *b) {
  const keyed_row *x = a, *y = b;
  const int by_key = strcmp(x->key, y->key);
  return by_key ? by_key : (x->row > y->row) - (x->row < y->row);
}

static bool has_status(const stored_run *run, int64_t row, const char *status) {
  return strcmp(table_cell(&run->results, row, "status"), status) == 0;
}

// Spells a cell as we would have: pandas saves 16 as 16.0 in a column that has gaps. An axis at its default
// counts as empty, as it is in a run from before the axis was added.
static void add_to_key(text *key, int column, const char *cell) {
  text fallback = {0};
  if (column < AXIS_COUNT && AXES[column].fallback != NOT_APPLICABLE)
    axis_format(&fallback, &AXES[column], AXES[column].fallback);
  size_t length = strlen(cell);
  if (length > 2 && strcmp(cell + length - 2, ".0") == 0)
    length -= 2;
  const bool is_default =
      fallback.chars && fallback.length == length && strncmp(cell, fallback.chars, length) == 0;
  text_add(key, "%.*s\n", is_default ? 0 : (int)length, cell);
  text_free(&fallback);
}

// Ends with a null key. A file counts by its hash, not its name, and a sweep's name does not count.
static keyed_row *sorted_rows(const stored_run *run) {
  const table *t = &run->results;
  keyed_row *rows = allocate_zeroed((size_t)t->rows + 1, sizeof(keyed_row));
  int columns[CASE_COLUMNS];
  for (int i = 0; i < CASE_COLUMNS; ++i)
    columns[i] = table_column(t, strcmp(case_column(i), "input") == 0 ? "variant" : case_column(i));
  size_t count = 0;
  for (int64_t row = 0; row < t->rows; ++row) {
    if (has_status(run, row, "unsupported"))
      continue;
    text key = {0};
    for (int i = 0; i < CASE_COLUMNS; ++i)
      add_to_key(&key, i, table_at(t, row, columns[i]));
    rows[count++] = (keyed_row){key.chars, row};
  }
  qsort(rows, count, sizeof(keyed_row), compare_keys);
  return rows;
}

// Each row's samples, as text; null for those that have none.
static const char **samples_by_row(const stored_run *run) {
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

static spread spread_of(const stored_run *run, int64_t row, const char *samples) {
  enum { MOST = 1000, FEWEST = 5 };
  double times[MOST];
  int count = 0;
  for (char *end;
       samples && count < MOST && isnormal(times[count] = strtod(samples, &end)) && times[count] > 0;
       samples = end)
    ++count;
  if (count >= FEWEST)
    return estimate_spread(times, count);
  // Without its samples, the row's own 95% interval is about four standard errors wide.
  const double low = stored_number(run, row, "time_lo_us", 0),
               high = stored_number(run, row, "time_hi_us", 0);
  return (spread){low > 0 && high >= low ? log(high / low) / 4 : 1, FEWEST, -1};
}

static measurement measurement_of(const stored_run *run, const char **samples, int64_t row) {
  measurement m = {row, -1, -1};
  if (row < 0 || !has_status(run, row, "ok"))
    return m;
  m.comparisons = stored_number(run, row, "comparisons", -1);
  m.time_us = stored_number(run, row, "time_us", -1);
  if (m.time_us > 0)
    m.spread = spread_of(run, row, samples[row]);
  return m;
}

// A sample of a graph is of at least this many launches, which share its fixed costs.
static double launches(const stored_run *run, int64_t row) {
  return strcmp(table_cell(&run->results, row, "mode"), "graph") == 0 ? 4 : 1;
}

// Two processes differ by more than their samples show. These figures were measured on an H100.
static void estimate_times(const stored_run runs[2], pairing *p) {
  const double shift_us = 0.6 / launches(&runs[0], p->of[0].row), drift = 0.002;
  const difference d =
      estimate_difference(p->of[0].time_us, p->of[0].spread, p->of[1].time_us, p->of[1].spread,
                          hypot(shift_us / sqrt(p->of[0].time_us * p->of[1].time_us), drift));
  p->ratio = d.ratio;
  p->p = d.p;
}

// As when a run is compared with a copy of itself: however noisy the samples are, nothing lies between them.
static bool is_one_measurement(const measurement *a, const measurement *b) {
  return a->time_us == b->time_us && a->spread.error == b->spread.error && a->spread.noise == b->spread.noise;
}

// Where there are times they decide, since a faster kernel may well compare more.
static change judge(const stored_run runs[2], const pairing *p, double margin, double p_limit) {
  const measurement *before = &p->of[0], *after = &p->of[1];
  if (after->row >= 0 && !has_status(&runs[1], after->row, "ok"))
    return before->row >= 0 && !has_status(&runs[0], before->row, "ok") ? CHANGE_UNCLEAR : CHANGE_FAILS;
  if (before->row < 0 || after->row < 0)
    return before->row < 0 ? CHANGE_ONLY_AFTER : CHANGE_ONLY_BEFORE;
  if (!has_status(&runs[0], before->row, "ok"))
    return CHANGE_FIXED;
  if (before->time_us > 0 && after->time_us > 0) {
    const double limit =
        1 + fmax(margin, LEAST_MARGIN_US / launches(&runs[0], before->row) / before->time_us);
    if (is_one_measurement(before, after) || (p->ratio.high <= limit && p->ratio.low >= 1 / limit))
      return CHANGE_SAME;
    return !(p->p <= p_limit) ? CHANGE_UNCLEAR : p->ratio.median > 1 ? CHANGE_SLOWER : CHANGE_FASTER;
  }
  if (before->comparisons < 0 || after->comparisons < 0)
    return CHANGE_UNCLEAR;
  return after->comparisons > before->comparisons   ? CHANGE_MORE_COMPARISONS
         : after->comparisons < before->comparisons ? CHANGE_FEWER_COMPARISONS
                                                    : CHANGE_SAME;
}

static int compare_places(const void *a, const void *b) {
  const pairing *x = a, *y = b;
  const int side = x->of[0].row == y->of[0].row; // both lack the first run's row
  return ((uint64_t)x->of[side].row > (uint64_t)y->of[side].row) -
         ((uint64_t)x->of[side].row < (uint64_t)y->of[side].row);
}

comparison compare_runs(const stored_run runs[2], double margin) {
  keyed_row *const rows[] = {sorted_rows(&runs[0]), sorted_rows(&runs[1])}, *next[] = {rows[0], rows[1]};
  const char **samples[] = {samples_by_row(&runs[0]), samples_by_row(&runs[1])};
  comparison c = {allocate_zeroed((size_t)(runs[0].results.rows + runs[1].results.rows), sizeof(pairing))};
  double *p_values = allocate_zeroed((size_t)runs[0].results.rows, sizeof(double));
  while (next[0]->key || next[1]->key) {
    const int order = !next[0]->key ? 1 : !next[1]->key ? -1 : strcmp(next[0]->key, next[1]->key);
    pairing *p = &c.pairs[c.count++];
    for (int side = 0; side < 2; ++side) {
      const bool present = side ? order >= 0 : order <= 0;
      p->of[side] = measurement_of(&runs[side], samples[side], present ? next[side]->row : -1);
      if (present)
        free(next[side]++->key);
    }
    if (p->of[0].time_us > 0 && p->of[1].time_us > 0) {
      estimate_times(runs, p);
      p_values[c.timed++] = p->p;
    }
  }
  qsort(c.pairs, (size_t)c.count, sizeof(pairing), compare_places);
  const double p_limit = discovery_limit(p_values, c.timed, 0.05);
  free(p_values);
  for (pairing *p = c.pairs; p < c.pairs + c.count; ++p)
    p->change = judge(runs, p, margin, p_limit);
  for (int side = 0; side < 2; ++side) {
    free(rows[side]);
    free(samples[side]);
  }
  return c;
}
