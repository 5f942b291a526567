#include "report/tuned_table.h"

#include "base/fail.h"
#include "base/text.h"
#include "case/grammar.h"
#include "case/operation.h"
#include "store/stored_run.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The columns of algos/core/tuning.cuh that describe a problem. It has no padding, so its bytes can be
// compared.
typedef struct problem_kind {
  char op[16], shape[16], values[8], keys[8];
} problem_kind;

// One of our variants at one size of one kind of problem, over all its distributions.
typedef struct entrant {
  problem_kind kind;
  int64_t n;
  const char *label;
  double log_time;
  int cases;
} entrant;

static problem_kind kind_of(const stored_run *run, int64_t row) {
  const table *t = &run->results;
  const sortlab_key key =
      (sortlab_key)axis_parse_one(&AXES[AXIS_KEY], table_cell(t, row, "key"), (origin){0});
  const char *value = table_cell(t, row, "value");
  problem_kind kind = {0};
  snprintf(kind.op, sizeof kind.op, "%s",
           OPERATION_NAMES[axis_parse_one(&AXES[AXIS_OP], table_cell(t, row, "op"), (origin){0})]);
  snprintf(kind.shape, sizeof kind.shape, "%s",
           stored_number(run, row, "rows", 1) > 1 ? "FULL_ROWS" : "ONE_ROW");
  snprintf(kind.values, sizeof kind.values, "%s",
           strcmp(value, "none") == 0     ? "NONE"
           : strcmp(value, "record") == 0 ? "RECORDS"
                                          : "WORDS");
  snprintf(kind.keys, sizeof kind.keys, "%s%d",
           key == SORTLAB_BF16         ? "BF"
           : sortlab_key_is_float(key) ? "F"
                                       : "I",
           8 * (uint8_t)sortlab_key_bytes(key));
  return kind;
}

static int compare_kinds(const entrant *a, const entrant *b) {
  return memcmp(&a->kind, &b->kind, sizeof a->kind);
}

static int compare_entrants(const void *a, const void *b) {
  const entrant *x = a, *y = b;
  const int by_kind = compare_kinds(x, y);
  return by_kind ? by_kind : x->n != y->n ? (x->n > y->n) - (x->n < y->n) : strcmp(x->label, y->label);
}

// Sorted, and each once. Labels go into a source file, so they must be plain.
static entrant *gather(const stored_run *run, size_t *count) {
  entrant *all = NULL;
  size_t rows = 0;
  for (int64_t row = 0; row < run->results.rows; ++row) {
    const char *label = table_cell(&run->results, row, "variant");
    const double time = stored_number(run, row, "time_us", 0);
    if (time == 0 || strcmp(label, "auto") == 0 || strcmp(table_cell(&run->results, row, "peer"), "yes") == 0)
      continue;
    for (const char *c = label; *c; ++c)
      if (!isalnum((unsigned char)*c) && *c != '_' && *c != '@')
        fail("cannot tune with '%s': only letters, digits and _ may name a variant or config", label);
    APPEND(all, rows,
           (entrant){kind_of(run, row), (int64_t)stored_number(run, row, "n", 0), label, log(time), 1});
  }
  if (rows == 0)
    fail("'%s' has no times of our variants; tuning needs a GPU", run->path);
  qsort(all, rows, sizeof(entrant), compare_entrants);
  *count = 1;
  for (size_t i = 1; i < rows; ++i)
    if (compare_entrants(&all[i], &all[*count - 1]) == 0) {
      all[*count - 1].log_time += all[i].log_time;
      all[*count - 1].cases++;
    } else {
      all[(*count)++] = all[i];
    }
  return all;
}

// The least geometric mean among those that ran every case. The winner of the size before stays while it is
// within 2% of that, so that noise does not fill the table.
static const entrant *winner(const entrant *first, const entrant *end, const char *incumbent) {
  const entrant *best = first;
  for (const entrant *e = first; e < end; ++e)
    if (e->cases > best->cases || (e->cases == best->cases && e->log_time < best->log_time))
      best = e;
  for (const entrant *e = first; incumbent && e < end; ++e)
    if (strcmp(e->label, incumbent) == 0 && e->cases == best->cases &&
        e->log_time - best->log_time < log(1.02) * e->cases)
      return e;
  return best;
}

// A winner, and the sizes from `above` to its own. Keys that have the same winner share a line.
typedef struct choice {
  const entrant *best;
  int64_t above;
  text keys;
} choice;

typedef struct choice_list {
  choice *at;
  int count;
} choice_list;

static void add_choice(choice_list *list, const entrant *e, int64_t above) {
  for (choice *c = list->at; c < list->at + list->count; ++c)
    if (c->above == above && c->best->n == e->n && strcmp(c->best->label, e->label) == 0 &&
        memcmp(&c->best->kind, &e->kind, offsetof(problem_kind, keys)) == 0) {
      text_add(&c->keys, " | %s", e->kind.keys);
      return;
    }
  APPEND(list->at, list->count, (choice){e, above});
  text_add(&list->at[list->count - 1].keys, "%s", e->kind.keys);
}

// A measured size speaks for those between it and the one before, since time rises in steps as tiles fill.
static choice_list choose_winners(const entrant *all, size_t count) {
  choice_list list = {0};
  const entrant *held = NULL;
  int64_t above = 0;
  for (const entrant *first = all, *end = all; first < all + count; first = end) {
    while (end < all + count && end->n == first->n && compare_kinds(end, first) == 0)
      ++end;
    const bool same_kind = held && compare_kinds(held, first) == 0;
    const entrant *best = winner(first, end, same_kind ? held->label : NULL);
    if (!same_kind || strcmp(best->label, held->label) != 0) {
      if (held)
        add_choice(&list, held, above);
      above = same_kind ? held->n : best->n / 2;
    }
    held = best;
  }
  if (held)
    add_choice(&list, held, above);
  return list;
}

static void add_lines(text *to, const choice *first, const choice *end, const char *arch) {
  for (const choice *c = first; c < end; ++c) {
    const entrant *e = c->best;
    const int name = (int)strcspn(e->label, "@");
    text_add(to, "CHOICE(%s, %.*s, \"%s\", %s, %s, %s, %" PRId64 ", %" PRId64 ", 0, ANY, %s)\n", e->kind.op,
             name, e->label, e->label + name + (e->label[name] != '\0'), c->keys.chars, e->kind.values,
             e->kind.shape, c->above + 1, e->n < INT32_MAX ? e->n : INT32_MAX, arch);
  }
}

// The new lines of one operation go where its measured lines start, or else before all of its lines.
static void rewrite_table(const char *folder, const choice *first, const choice *end, const char *arch) {
  char *own = formatted("%s/%s", folder, first->best->kind.op), *path = formatted("%s/choices.inc", own),
       *ending = formatted(", %s)", arch);
  array old = read_file(path, 1 << 24);
  text lines = {0}, before = {0};
  bool has_measured = false;
  for (char *rest = old.data, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
    const bool is_choice = strncmp(line, "CHOICE(", strlen("CHOICE(")) == 0;
    if (is_choice && !has_measured && !strstr(line, ", ANY)")) {
      has_measured = true;
      text_add(&before, "%s", lines.length ? lines.chars : "");
      text_free(&lines);
    }
    if (!is_choice || !strstr(line, ending))
      text_add(is_choice || has_measured || lines.length ? &lines : &before, "%s\n", line);
  }
  add_lines(&before, first, end, arch);
  text_add(&before, "%s", lines.length ? lines.chars : "");
  write_file(own, "choices.inc", before.chars);
  printf("wrote the choices for sm_%s to %s; build again to use them\n", arch, path);
  text_free(&lines);
  text_free(&before);
  array_free(&old);
  free(ending);
  free(path);
  free(own);
}

void tuned_table_update(const char *run_folder, const char *folder) {
  stored_run run = stored_run_read(run_folder);
  const char *arch = description_get(&run.about, "architecture");
  if (!stored_run_is_complete(&run) || !*arch || arch[strspn(arch, "0123456789")])
    fail("tuning needs a finished run on a GPU, and '%s' is none", run.path);
  size_t count;
  entrant *all = gather(&run, &count);
  const choice_list list = choose_winners(all, count);
  for (const choice *first = list.at, *end = first; first < list.at + list.count; first = end) {
    while (end < list.at + list.count && strcmp(end->best->kind.op, first->best->kind.op) == 0)
      ++end;
    rewrite_table(folder, first, end, arch);
  }
  for (int i = 0; i < list.count; ++i)
    text_free(&list.at[i].keys);
  free(list.at);
  free(all);
  stored_run_free(&run);
}
