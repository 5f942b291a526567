#include "report/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const CHANGE_NAMES[CHANGE_COUNT] = {
    "same",  "faster", "slower",      "unclear",    "fewer comparisons", "more comparisons",
    "fails", "fixed",  "only in ref", "only in new"};

typedef struct keyed_row {
  char *key;
  int64_t row;
} keyed_row;

static int compare_keys(const void *a, const void *b) {
  const keyed_row *x = a, *y = b;
  const int by_key = strcmp(x->key, y->key);
  return by_key ? by_key : (x->row > y->row) - (x->row < y->row);
}

static bool is_chosen(const choice *chosen, int side, const char *label) {
  const char *wanted = chosen->names[side];
  const size_t length = strlen(wanted);
  return strncasecmp(label, wanted, length) == 0 &&
         (!label[length] || (label[length] == '@' && strcmp(chosen->names[0], chosen->names[1]) == 0));
}

static void add_row(keyed_row **rows, size_t *count, const stored_run *run, int64_t row,
                    const char *variant) {
  text key = {0};
  stored_add_case_key(&key, run, row);
  text_add(&key, "%s", variant);
  APPEND(*rows, *count, (keyed_row){key.chars, row});
}

static _Noreturn void fail_for_missing(const stored_run *run, const char *name) {
  const char **labels = allocate_zeroed((size_t)run->results.rows + 1, sizeof(char *));
  for (int64_t row = 0, count = 0; row < run->results.rows; ++row) {
    const char *label = table_cell(&run->results, row, "variant");
    if (!stored_status_is(run, row, "unsupported") && find_name(labels, label) < 0)
      labels[count++] = label;
  }
  fail_unknown((origin){0}, formatted("variant in '%s':", run->path), name, labels);
}

// Ends with a null key. A row that stands in for another variant's is keyed by the pair of their names.
static keyed_row *sorted_rows(const stored_run *run, int side, const choice *choices, int choice_count) {
  keyed_row *rows = NULL;
  size_t count = 0;
  const int variants = table_column(&run->results, "variant");
  for (int i = 0; i < (choice_count > 0 ? choice_count : 1); ++i) {
    const choice *chosen = choice_count > 0 ? &choices[i] : NULL;
    const size_t before = count;
    char *pair = chosen && strcmp(chosen->names[0], chosen->names[1]) != 0
                     ? formatted("%s=%s", chosen->names[0], chosen->names[1])
                     : NULL;
    for (int64_t row = 0; row < run->results.rows; ++row) {
      const char *label = table_at(&run->results, row, variants);
      if ((!chosen || is_chosen(chosen, side, label)) && !stored_status_is(run, row, "unsupported"))
        add_row(&rows, &count, run, row, pair ? pair : label);
    }
    if (chosen && count == before)
      fail_for_missing(run, chosen->names[side]);
    free(pair);
  }
  APPEND(rows, count, (keyed_row){0});
  qsort(rows, count - 1, sizeof(keyed_row), compare_keys);
  return rows;
}

static spread spread_of(const stored_run *run, int64_t row, const char *samples) {
  enum { FEWEST = 5 };
  double times[MOST_SAMPLES];
  const int count = parse_samples(samples, times);
  if (count >= FEWEST)
    return estimate_spread(times, count);
  // Without its samples, the row's own 95% interval is about four standard errors wide.
  const double low = stored_number(run, row, "time_lo_us", 0),
               high = stored_number(run, row, "time_hi_us", 0);
  return (spread){low > 0 && high >= low ? log(high / low) / 4 : 1, FEWEST, -1};
}

static measurement measurement_of(const stored_run *run, const char **samples, int64_t row) {
  measurement m = {row, -1, -1};
  if (row < 0 || !stored_status_is(run, row, "ok"))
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
  if (after->row >= 0 && !stored_status_is(&runs[1], after->row, "ok"))
    return before->row >= 0 && !stored_status_is(&runs[0], before->row, "ok") ? CHANGE_UNCLEAR : CHANGE_FAILS;
  if (before->row < 0 || after->row < 0)
    return before->row < 0 ? CHANGE_ONLY_AFTER : CHANGE_ONLY_BEFORE;
  if (!stored_status_is(&runs[0], before->row, "ok"))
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

comparison compare_runs(const stored_run runs[2], const choice *choices, int choice_count, double margin) {
  keyed_row *const rows[] = {sorted_rows(&runs[0], 0, choices, choice_count),
                             sorted_rows(&runs[1], 1, choices, choice_count)};
  keyed_row *next[] = {rows[0], rows[1]};
  const char **samples[] = {stored_samples(&runs[0]), stored_samples(&runs[1])};
  comparison c = {0};
  double *p_values = NULL;
  while (next[0]->key || next[1]->key) {
    const int order = !next[0]->key ? 1 : !next[1]->key ? -1 : strcmp(next[0]->key, next[1]->key);
    APPEND(c.pairs, c.count, (pairing){0});
    pairing *p = &c.pairs[c.count - 1];
    for (int side = 0; side < 2; ++side) {
      const bool present = side ? order >= 0 : order <= 0;
      p->of[side] = measurement_of(&runs[side], samples[side], present ? next[side]->row : -1);
      if (present)
        free(next[side]++->key);
    }
    if (p->of[0].time_us > 0 && p->of[1].time_us > 0) {
      estimate_times(runs, p);
      APPEND(p_values, c.timed, p->p);
    }
  }
  if (c.count > 0)
    qsort(c.pairs, (size_t)c.count, sizeof(pairing), compare_places);
  const double p_limit = c.timed > 0 ? discovery_limit(p_values, c.timed, 0.05) : 0;
  free(p_values);
  for (pairing *p = c.pairs; p < c.pairs + c.count; ++p)
    p->change = judge(runs, p, margin, p_limit);
  for (int side = 0; side < 2; ++side) {
    free(rows[side]);
    free(samples[side]);
  }
  return c;
}
