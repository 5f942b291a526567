#include "report/change_report.h"

#include "report/table.h"
#include "store/columns.h"
#include "store/machine_code.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GITHUB_COMMENT_LIMIT = 65536, ROOM_FOR_LAST_LINE = 200, MOST_VARIANTS_SHOWN = 150 };

typedef struct report {
  const stored_run *runs;
  const comparison *c;
  report_options options;
  text markdown; // held back until its length is known
} report;

// The verdicts and mean ratios of some pairs.
typedef struct tally {
  int64_t changes[CHANGE_COUNT], cases, timed, counted;
  double log_times, log_counts;
} tally;

static bool is_limited(const report *r) { return r->options.markdown && !r->options.all_rows; }

// Takes over the words, which may be a user's.
static void put_paragraph(report *r, char *words) {
  if (r->options.markdown) {
    text_add_markdown(&r->markdown, words);
    text_add(&r->markdown, "\n\n");
  } else {
    puts(words);
  }
  free(words);
}

static void put_table(report *r, text *lines) {
  if (r->options.markdown) {
    add_markdown_table(&r->markdown, lines->chars);
    text_add(&r->markdown, "\n");
  } else {
    print_aligned(lines->chars);
    putchar('\n');
  }
  text_free(lines);
}

static void warn(report *r, char *words) {
  note("%s", words);
  if (r->options.markdown)
    put_paragraph(r, words);
  else
    free(words);
}

static void add_number(text *to, bool known, const char *format, double number) {
  if (known)
    text_add(to, format, number);
  text_add(to, "\t");
}

// What differs between the runs.

static const char *device_of(const stored_run *run) {
  const char *gpu = description_get(&run->about, "gpu");
  return *gpu ? gpu : "no GPU";
}

static char *fact_of(const stored_run *run, const char *name) {
  const char *value = description_get(&run->about, name);
  if (strcmp(name, "commit") == 0 && *value)
    return formatted("%.10s%s", value, description_is(&run->about, "dirty", "true") ? " with changes" : "");
  return formatted("%.300s", strcmp(name, "gpu") == 0 ? device_of(run) : *value ? value : "not recorded");
}

static void put_differences(report *r) {
  static const char *const facts[][2] = {{"commit", "commit"},
                                         {"cub", "CUB"},
                                         {"cub_digest", "CUB's headers"},
                                         {"flags", "flags"},
                                         {"gpu", "GPU"},
                                         {"backend", "backend"},
                                         {"architecture", "architecture"},
                                         {"cuda", "CUDA"},
                                         {"driver", "driver"},
                                         {"python_peers", "Python peers"}};
  text lines = {0}, shared = {0};
  for (int i = 0; i < COUNT_OF(facts); ++i) {
    char *values[] = {fact_of(&r->runs[0], facts[i][0]), fact_of(&r->runs[1], facts[i][0])};
    if (strcmp(values[0], values[1]) != 0) {
      text_add(&lines, "%s%s\t", lines.length ? "" : "what differs\tref\tnew\t\n", facts[i][1]);
      add_cell(&lines, values[0]);
      add_cell(&lines, values[1]);
      text_add(&lines, "\n");
    } else if (*description_get(&r->runs[0].about, facts[i][0])) {
      text_add(&shared, "%s%s %s", shared.length ? "; " : "", facts[i][1], values[0]);
    }
    free(values[0]);
    free(values[1]);
  }
  put_paragraph(r, formatted("ref: %s; new: %s", r->runs[0].path, r->runs[1].path));
  if (lines.length > 0)
    put_table(r, &lines);
  else
    put_paragraph(r, copy_string("The runs record no difference in commit, CUB, flags or GPU."));
  if (shared.length > 0)
    put_paragraph(r, formatted("In both: %s.", shared.chars));
  text_free(&shared);
}

static void put_warnings(report *r) {
  const stored_run *runs = r->runs;
  for (int side = 0; side < 2; ++side)
    if (!stored_run_is_complete(&runs[side]))
      warn(r, formatted("warning: '%s' is unfinished", runs[side].path));
  if (strcmp(device_of(&runs[0]), device_of(&runs[1])) != 0)
    warn(r, formatted("warning: the runs are from different GPUs (%.300s and %.300s), so their times do not "
                      "show what the code changed",
                      device_of(&runs[0]), device_of(&runs[1])));
  int64_t other_clocks = 0;
  for (const pairing *p = r->c->pairs; p < r->c->pairs + r->c->count; ++p)
    other_clocks += p->ratio.median > 0 && fabs(stored_number(&runs[1], p->of[1].row, "sm_mhz", NAN) /
                                                    stored_number(&runs[0], p->of[0].row, "sm_mhz", NAN) -
                                                1) > 0.02;
  if (other_clocks > 0)
    warn(r, formatted("warning: the SM clock differs by more than 2%% in %" PRId64 " cases", other_clocks));
}

// The means.

static const char *cell_of(const report *r, const pairing *p, const char *column) {
  const int side = present_side(p);
  return table_cell(&r->runs[side].results, p->of[side].row, column);
}

static const char *label_of(const report *r, const pairing *p, int side) {
  return p->of[side].row < 0 ? cell_of(r, p, "variant")
                             : table_cell(&r->runs[side].results, p->of[side].row, "variant");
}

static void add_variant(text *to, const char *before, const char *after) {
  char *both = strcmp(before, after) == 0 ? copy_string(before) : formatted("%s to %s", before, after);
  add_cell(to, both);
  free(both);
}

static void tally_add(tally *t, const pairing *p) {
  const bool timed = p->ratio.median > 0, counted = p->of[0].comparisons > 0 && p->of[1].comparisons > 0;
  t->cases++;
  t->changes[p->change]++;
  t->timed += timed;
  t->counted += counted;
  t->log_times += timed ? log(p->ratio.median) : 0;
  t->log_counts += counted ? log(p->of[1].comparisons / p->of[0].comparisons) : 0;
}

static void add_verdicts(text *to, const tally *t, bool with_zeros) {
  const size_t start = to->length;
  for (change kind = 0; kind < CHANGE_COUNT; ++kind)
    if (t->changes[kind] > 0 || (with_zeros && kind <= CHANGE_UNCLEAR))
      text_add(to, "%s%" PRId64 " %s", to->length > start ? ", " : "", t->changes[kind], CHANGE_NAMES[kind]);
}

// Variants of different operations may share a name, so each has its first pair to tell its operation.
typedef struct variant_tally {
  const pairing *first;
  tally sum;
} variant_tally;

static bool is_same_variant(const report *r, const pairing *a, const pairing *b) {
  return strcmp(label_of(r, a, 0), label_of(r, b, 0)) == 0 &&
         strcmp(label_of(r, a, 1), label_of(r, b, 1)) == 0 &&
         strcmp(cell_of(r, a, "op"), cell_of(r, b, "op")) == 0;
}

static void put_variants(report *r) {
  variant_tally *variants = NULL;
  int count = 0;
  for (const pairing *p = r->c->pairs; p < r->c->pairs + r->c->count; ++p) {
    int i = 0;
    while (i < count && !is_same_variant(r, variants[i].first, p))
      ++i;
    if (i == count)
      APPEND(variants, count, (variant_tally){p});
    tally_add(&variants[i].sum, p);
  }
  table code[] = {machine_code_read(r->runs[0].path), machine_code_read(r->runs[1].path)};
  text lines = {0};
  text_add(&lines,
           "op\tvariant\tcases\tmean new / ref time\tmean new / ref comparisons\tverdicts\tmachine code\n");
  const int shown = is_limited(r) && count > MOST_VARIANTS_SHOWN ? MOST_VARIANTS_SHOWN : count;
  for (const variant_tally *v = variants; v < variants + shown; ++v) {
    const char *op = cell_of(r, v->first, "op");
    const char *labels[] = {label_of(r, v->first, 0), label_of(r, v->first, 1)};
    add_cell(&lines, op);
    add_variant(&lines, labels[0], labels[1]);
    text_add(&lines, "%" PRId64 "\t", v->sum.cases);
    add_number(&lines, v->sum.timed > 0, "%.3f", exp(v->sum.log_times / (double)v->sum.timed));
    add_number(&lines, v->sum.counted > 0, "%.3f", exp(v->sum.log_counts / (double)v->sum.counted));
    add_verdicts(&lines, &v->sum, false);
    text_add(&lines, "\t");
    machine_code_add_change(&lines, code, op, labels);
    text_add(&lines, "\n");
  }
  put_table(r, &lines);
  if (shown < count)
    put_paragraph(r, formatted("%d more variants are left out; --all shows them.", count - shown));
  table_free(&code[0]);
  table_free(&code[1]);
  free(variants);
}

static void put_totals(report *r) {
  tally all = {0};
  for (const pairing *p = r->c->pairs; p < r->c->pairs + r->c->count; ++p)
    tally_add(&all, p);
  text verdicts = {0};
  add_verdicts(&verdicts, &all, true);
  put_paragraph(r, verdicts.chars);
  if (all.timed > 0)
    put_paragraph(r,
                  formatted("geometric mean of new / ref time: %.4f over %" PRId64
                            " cases; the verdicts are corrected for that number, and the margin is %g%% or "
                            "%g us",
                            exp(all.log_times / (double)all.timed), all.timed, 100 * r->options.margin,
                            LEAST_MARGIN_US));
  if (all.counted > 0)
    put_paragraph(r, formatted("geometric mean of new / ref comparisons: %.4f over %" PRId64 " cases",
                               exp(all.log_counts / (double)all.counted), all.counted));
}

// The rows.

static void add_line(text *to, const report *r, const pairing *p, const bool *shown) {
  for (int i = 0; i < CASE_COLUMNS; ++i)
    if (shown[i])
      add_cell(to, cell_of(r, p, case_column(i)));
  add_variant(to, label_of(r, p, 0), label_of(r, p, 1));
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
  text_add(to, "%s\n", CHANGE_NAMES[p->change]);
}

// A hash says nothing to a reader, and the file's name is shown instead.
static void find_varying_columns(const report *r, bool shown[CASE_COLUMNS]) {
  const pairing *first = r->c->pairs;
  shown[AXIS_KEY] = shown[AXIS_N] = true;
  for (int i = 0; i < CASE_COLUMNS - 1; ++i)
    for (const pairing *p = first + 1; p < first + r->c->count && !shown[i]; ++p) {
      const char *a = cell_of(r, p, case_column(i)), *b = cell_of(r, first, case_column(i));
      shown[i] = strcmp(a, b) != 0 && !(is_default_cell(i, a) && is_default_cell(i, b));
    }
}

static text lines_of(const report *r, const pairing *pairs, int64_t count, const bool *shown) {
  text lines = {0};
  for (int i = 0; i < CASE_COLUMNS; ++i)
    if (shown[i])
      add_cell(&lines, case_column(i));
  text_add(&lines, "variant\tref time\tref noise\tnew time\tnew noise\tdiff\t%%diff\t95%% interval\t"
                   "ref comparisons\tnew comparisons\tverdict\n");
  for (const pairing *p = pairs; p < pairs + count; ++p)
    add_line(&lines, r, p, shown);
  return lines;
}

// Failures first, then the other regressions, then the gains, each by the size of its change.
static double importance(const pairing *p) {
  enum { CLASS = 1000 }; // beyond any logarithm
  if (p->of[0].row < 0 || p->of[1].row < 0)
    return p->change == CHANGE_FAILS ? 4 * CLASS : 0;
  const double ratio =
      p->ratio.median > 0 ? p->ratio.median : (2 + p->of[1].comparisons) / (2 + p->of[0].comparisons);
  return CLASS * (1 + is_regression(p->change) + (p->change == CHANGE_FAILS)) + fabs(log(ratio));
}

static int by_importance(const void *a, const void *b) {
  const pairing *x = a, *y = b;
  const double lead = importance(y) - importance(x);
  const int64_t later = x->of[present_side(x)].row - y->of[present_side(y)].row;
  return lead != 0 ? (lead > 0) - (lead < 0) : (later > 0) - (later < 0);
}

static bool fits(const report *r, const pairing *pairs, int64_t count, const bool *shown) {
  text lines = lines_of(r, pairs, count, shown), markdown = {0};
  add_markdown_table(&markdown, lines.chars);
  const bool has_room = r->markdown.length + markdown.length + ROOM_FOR_LAST_LINE <= GITHUB_COMMENT_LIMIT;
  text_free(&lines);
  text_free(&markdown);
  return has_room;
}

static void put_rows(report *r) {
  bool shown[CASE_COLUMNS] = {0};
  find_varying_columns(r, shown);
  pairing *pairs = allocate_zeroed((size_t)r->c->count, sizeof(pairing));
  int64_t count = 0;
  for (const pairing *p = r->c->pairs; p < r->c->pairs + r->c->count; ++p)
    if (!is_limited(r) || (p->change != CHANGE_SAME && p->change != CHANGE_UNCLEAR))
      pairs[count++] = *p;
  int64_t kept = count;
  if (is_limited(r) && !fits(r, pairs, count, shown)) {
    qsort(pairs, (size_t)count, sizeof(pairing), by_importance);
    kept = 0;
    for (int64_t step = GITHUB_COMMENT_LIMIT / 16; step > 0; step /= 2)
      kept += kept + step <= count && fits(r, pairs, kept + step, shown) ? step : 0;
  }
  if (kept > 0) {
    text lines = lines_of(r, pairs, kept, shown);
    put_table(r, &lines);
  }
  if (count == 0)
    put_paragraph(r, copy_string("No row changed."));
  if (kept < count)
    put_paragraph(r, formatted("%" PRId64 " more rows changed, which would not fit in a comment. Regressions "
                               "and large changes come first; --all shows every row.",
                               count - kept));
  free(pairs);
}

// A pull request is read from the top, and a terminal from the bottom.
void print_change_report(const stored_run runs[2], const comparison *c, report_options options) {
  report r = {runs, c, options};
  put_differences(&r);
  put_warnings(&r);
  if (!options.markdown)
    put_rows(&r);
  put_variants(&r);
  put_totals(&r);
  if (options.markdown) {
    put_rows(&r);
    fputs(r.markdown.chars, stdout);
  }
  text_free(&r.markdown);
}
