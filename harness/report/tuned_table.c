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

// One of our variants at one size of one kind of problem, over all its distributions.
typedef struct entrant {
  char *kind; // as the table spells it
  int64_t n;
  const char *label;
  double log_time;
  int cases;
} entrant;

static char *kind_of(const stored_run *run, int64_t row) {
  const table *t = &run->results;
  const sortlab_key key =
      (sortlab_key)axis_parse_one(&AXES[AXIS_KEY], table_cell(t, row, "key"), (origin){0});
  const char *op = OPERATION_NAMES[axis_parse_one(&AXES[AXIS_OP], table_cell(t, row, "op"), (origin){0})];
  char *kind = formatted("sortlab_%s, %d, %s, %s, %s", op, sortlab_key_bytes(key),
                         sortlab_key_is_float(key) ? "true" : "false",
                         strcmp(table_cell(t, row, "value"), "none") ? "true" : "false",
                         stored_number(run, row, "rows", 1) > 1 ? "true" : "false");
  for (char *c = kind; *c != ','; ++c) // the operation's enumerator
    *c = (char)toupper(*c);
  return kind;
}

static int compare_entrants(const void *a, const void *b) {
  const entrant *x = a, *y = b;
  const int by_kind = strcmp(x->kind, y->kind);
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
      free(all[i].kind);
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

static void add_line(text *to, const char *arch, const entrant *e, int64_t above) {
  const int name = (int)strcspn(e->label, "@");
  text_add(to, "{%s, %s, %" PRId64 ", %" PRId64 ", \"%.*s\", \"%s\"},\n", arch, e->kind, above, e->n, name,
           e->label, e->label + name + (e->label[name] != '\0'));
}

// A measured size speaks for those between it and the one before, since time rises in steps as tiles fill.
static void add_winners(text *to, const char *arch, const entrant *all, size_t count) {
  const entrant *held = NULL;
  int64_t above = 0;
  for (const entrant *first = all, *end = all; first < all + count; first = end) {
    while (end < all + count && end->n == first->n && strcmp(end->kind, first->kind) == 0)
      ++end;
    const bool same_kind = held && strcmp(held->kind, first->kind) == 0;
    const entrant *best = winner(first, end, same_kind ? held->label : NULL);
    if (!same_kind || strcmp(best->label, held->label) != 0) {
      if (held)
        add_line(to, arch, held, above);
      above = same_kind ? held->n : best->n / 2;
    }
    held = best;
  }
  if (held)
    add_line(to, arch, held, above);
}

void tuned_table_update(const char *run_folder, const char *folder) {
  stored_run run = stored_run_read(run_folder);
  const char *arch = description_get(&run.about, "architecture");
  if (!stored_run_is_complete(&run) || !*arch || arch[strspn(arch, "0123456789")])
    fail("tuning needs a finished run on a GPU, and '%s' is none", run.path);
  char *path = formatted("%s/tuned.inc", folder), *own = formatted("{%s,", arch);
  array old = read_file(path, 1 << 24);
  text lines = {0};
  for (char *rest = old.data, *line; (line = strsep(&rest, "\n"));)
    if (*line && strncmp(line, own, strlen(own)) != 0)
      text_add(&lines, "%s\n", line);
  size_t count;
  entrant *all = gather(&run, &count);
  add_winners(&lines, arch, all, count);
  write_file(folder, "tuned.inc", lines.chars);
  printf("wrote the choices for sm_%s to %s; build again to use them\n", arch, path);

  for (size_t i = 0; i < count; ++i)
    free(all[i].kind);
  free(all);
  text_free(&lines);
  array_free(&old);
  free(own);
  free(path);
  stored_run_free(&run);
}
