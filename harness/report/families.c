#include "report/families.h"

#include "report/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct family {
  const char *name, *variant;
  int cases, losses;
  double log_sum, worst;
  int64_t worst_row;
} family;

static void count_in(family *f, double speedup, int64_t row) {
  if (f->cases++ == 0 || speedup < f->worst) {
    f->worst = speedup;
    f->worst_row = row;
  }
  f->log_sum += log(speedup);
  f->losses += speedup < 1;
}

static void add_family(text *lines, text *csv, const table *t, const family *f) {
  static const char *const columns[] = {"op", "key", "value", "n", "dist"};
  text worst = {0};
  for (int i = 0; i < COUNT_OF(columns); ++i) {
    add_cell(&worst, table_cell(t, f->worst_row, columns[i]));
    worst.chars[worst.length - 1] = ' ';
  }
  const char *segments = table_cell(t, f->worst_row, "segments"), *k = table_cell(t, f->worst_row, "k");
  if (*segments && strcmp(segments, "none") != 0)
    text_add(&worst, "segments=%s ", segments);
  if (*k)
    text_add(&worst, "k=%s ", k);
  worst.chars[worst.length - 1] = '\0';
  const double mean = exp(f->log_sum / f->cases);
  add_cell(lines, f->name);
  text_add(lines, "%s\t%d\t%.2f\t%d\t%.2f\t%s\n", f->variant, f->cases, mean, f->losses, f->worst,
           worst.chars);
  text_add_csv(csv, f->name);
  text_add(csv, ",");
  text_add_csv(csv, f->variant);
  text_add(csv, ",%d,%.6g,%d,%.6g,%s\n", f->cases, mean, f->losses, f->worst, worst.chars);
  text_free(&worst);
}

void report_families(const table *t, const char *folder) {
  const int column = table_column(t, "family");
  family *families = NULL, all = {"all", ""};
  int count = 0;
  for (int64_t row = 0; row < t->rows; ++row) {
    const char *name = table_at(t, row, column);
    const double speedup = *name ? strtod(table_cell(t, row, "speedup"), NULL) : 0;
    if (!(speedup > 0))
      continue;
    const char *variant = table_cell(t, row, "variant");
    if (strcmp(table_cell(t, row, "peer"), "yes") == 0 ||
        strcmp(table_cell(t, row, "baseline"), variant) == 0)
      continue;
    int i = 0;
    while (i < count && (strcmp(families[i].name, name) != 0 || strcmp(families[i].variant, variant) != 0))
      ++i;
    if (i == count)
      APPEND(families, count, (family){name, variant});
    count_in(&families[i], speedup, row);
    count_in(&all, speedup, row);
  }
  if (count == 0)
    return;
  text lines = {0}, csv = {0};
  text_add(&lines, "family\tvariant\tcases\tgeometric mean\tlosses\tworst\tat\n");
  text_add(&csv, "family,variant,cases,geometric_mean,losses,worst,worst_case\n");
  for (int i = 0; i <= count; ++i)
    add_family(&lines, &csv, t, i < count ? &families[i] : &all);
  puts("\nspeedups by family:");
  print_aligned(lines.chars);
  write_file(folder, "families.csv", csv.chars);
  text_free(&lines);
  text_free(&csv);
  free(families);
}
