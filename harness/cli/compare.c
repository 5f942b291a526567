// Printing a comparison of two runs, for a terminal or a pull request.
#include "cli/request.h"
#include "results/columns.h"
#include "results/comparison.h"
#include "results/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const VERDICTS[CHANGE_COUNT] = {
    "same",  "faster", "slower",      "unclear",    "fewer comparisons", "more comparisons",
    "fails", "fixed",  "only in ref", "only in new"};

static const char *cell_of(const stored_run runs[2], const pairing *p, const char *column) {
  const int side = p->of[0].row < 0;
  return table_cell(&runs[side].results, p->of[side].row, column);
}

static void add_number(text *to, bool known, const char *format, double number) {
  if (known)
    text_add(to, format, number);
  text_add(to, "\t");
}

static void add_line(text *to, const stored_run runs[2], const pairing *p, const bool *shown) {
  for (int i = 0; i < CASE_COLUMNS; ++i)
    if (shown[i])
      add_cell(to, cell_of(runs, p, case_column(i)));
  add_cell(to, cell_of(runs, p, "variant"));
  for (const measurement *m = p->of; m < p->of + 2; ++m) {
    add_number(to, m->time_us > 0, "%.2f us", m->time_us);
    add_number(to, m->time_us > 0 && m->spread.noise >= 0, "%.2f%%", 100 * m->spread.noise);
  }
  const bool timed = p->ratio.median > 0;
  add_number(to, timed, "%+.2f us", p->of[1].time_us - p->of[0].time_us);
  add_number(to, timed, "%+.2f%%", 100 * (p->ratio.median - 1));
  if (timed)
    text_add(to, "%+.2f%% to %+.2f%%", 100 * (p->ratio.low - 1), 100 * (p->ratio.high - 1));
  text_add(to, "\t");
  for (const measurement *m = p->of; m < p->of + 2; ++m)
    add_number(to, m->comparisons >= 0, "%.0f", m->comparisons);
  text_add(to, "%s\n", VERDICTS[p->change]);
}

static void print_table(const stored_run runs[2], const comparison *c, bool markdown) {
  bool shown[CASE_COLUMNS] = {[AXIS_KEY] = true, [AXIS_N] = true};
  text lines = {0};
  for (int i = 0; i < CASE_COLUMNS; ++i) {
    for (int64_t k = 1; k < c->count && !shown[i] && i < CASE_COLUMNS - 1; ++k)
      shown[i] =
          strcmp(cell_of(runs, &c->pairs[k], case_column(i)), cell_of(runs, c->pairs, case_column(i))) != 0;
    if (shown[i])
      add_cell(&lines, case_column(i));
  }
  text_add(&lines,
           "variant\tref time\tref noise\tnew time\tnew noise\tdiff\t%%diff\t95%% interval\tref comparisons\t"
           "new comparisons\tverdict\n");
  for (const pairing *p = c->pairs; p < c->pairs + c->count; ++p)
    add_line(&lines, runs, p, shown);
  (markdown ? print_markdown : print_aligned)(lines.chars);
  text_free(&lines);
}

// A paragraph of text that may hold users' words.
static void print_paragraph(char *words, bool markdown) {
  text escaped = {0};
  text_add_markdown(&escaped, words);
  printf(markdown ? "%s\n\n" : "%s\n", markdown ? escaped.chars : words);
  text_free(&escaped);
  free(words);
}

static const char *device_of(const stored_run *run) {
  const char *gpu = description_get(&run->about, "gpu");
  return *gpu ? gpu : "the emulator";
}

static void warn(char *words, bool markdown) {
  note("%s", words);
  if (markdown)
    print_paragraph(words, true);
  else
    free(words);
}

static void print_heading(const stored_run runs[2], const comparison *c, bool markdown) {
  for (int side = 0; side < 2; ++side) {
    const char *commit = description_get(&runs[side].about, "commit");
    print_paragraph(formatted("%s: %s, on %s%s%.10s%s", side ? "new" : "ref", runs[side].path,
                              device_of(&runs[side]), *commit ? ", at " : "", commit,
                              description_is(&runs[side].about, "dirty", "true") ? " with changes" : ""),
                    markdown);
    if (!stored_run_is_complete(&runs[side]))
      warn(formatted("warning: '%s' is unfinished", runs[side].path), markdown);
  }
  if (strcmp(device_of(&runs[0]), device_of(&runs[1])) != 0)
    warn(formatted("warning: the runs are from different GPUs (%s and %s), so their times do not show what "
                   "the code changed",
                   device_of(&runs[0]), device_of(&runs[1])),
         markdown);
  int64_t other_clocks = 0;
  for (const pairing *p = c->pairs; p < c->pairs + c->count; ++p)
    other_clocks += p->ratio.median > 0 && fabs(stored_number(&runs[1], p->of[1].row, "sm_mhz", NAN) /
                                                    stored_number(&runs[0], p->of[0].row, "sm_mhz", NAN) -
                                                1) > 0.02;
  if (other_clocks > 0)
    warn(formatted("warning: the SM clock differs by more than 2%% in %" PRId64 " cases", other_clocks),
         markdown);
}

static void print_totals(const comparison *c, const int64_t *totals, double margin, bool markdown) {
  double log_times = 0, log_counts = 0;
  int64_t counted = 0;
  for (const pairing *p = c->pairs; p < c->pairs + c->count; ++p) {
    const bool has_counts = p->of[0].comparisons > 0 && p->of[1].comparisons > 0;
    log_times += p->ratio.median > 0 ? log(p->ratio.median) : 0;
    log_counts += has_counts ? log(p->of[1].comparisons / p->of[0].comparisons) : 0;
    counted += has_counts;
  }
  text verdicts = {0};
  for (change kind = 0; kind < CHANGE_COUNT; ++kind)
    if (kind <= CHANGE_UNCLEAR || totals[kind] > 0)
      text_add(&verdicts, "%s%" PRId64 " %s", kind ? ", " : "", totals[kind], VERDICTS[kind]);
  putchar('\n');
  print_paragraph(verdicts.chars, markdown);
  if (c->timed > 0)
    print_paragraph(formatted("geometric mean of new / ref time: %.4f over %" PRId64
                              " cases; the verdicts are corrected for that "
                              "number, and the margin is %g%% or %g us",
                              exp(log_times / (double)c->timed), c->timed, 100 * margin, LEAST_MARGIN_US),
                    markdown);
  if (counted > 0)
    print_paragraph(formatted("geometric mean of new / ref comparisons: %.4f over %" PRId64 " cases",
                              exp(log_counts / (double)counted), counted),
                    markdown);
}

int command_compare(request *r) {
  stored_run runs[] = {stored_run_read(r->operands.at[0]), stored_run_read(r->operands.at[1])};
  const double margin = (r->margin >= 0 ? r->margin : 2) / 100;
  const comparison c = compare_runs(runs, margin);
  int64_t totals[CHANGE_COUNT] = {0};
  bool regressed = false, overlap = false;
  for (const pairing *p = c.pairs; p < c.pairs + c.count; ++p) {
    totals[p->change]++;
    regressed |= is_regression(p->change);
    overlap |= p->of[0].row >= 0 && p->of[1].row >= 0;
  }
  print_heading(runs, &c, r->markdown);
  print_table(runs, &c, r->markdown);
  if (!overlap)
    fail("'%s' and '%s' have no case and variant in common", runs[0].path, runs[1].path);
  print_totals(&c, totals, margin, r->markdown);
  free(c.pairs);
  stored_run_free(&runs[0]);
  stored_run_free(&runs[1]);
  return regressed ? EXIT_VARIANT_FAILED : EXIT_VERIFIED;
}
