// Turning the lists of a sweep into its cases.
#include "plan/sweep.h"

#include <stdlib.h>
#include <string.h>

double sweep_combinations(const sweep *s) {
  double combinations = s->total.count ? s->total.count : 1;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    combinations *= s->axes[a].count ? s->axes[a].count : 1;
  return combinations;
}

typedef struct expansion {
  const sweep *sweep;
  case_list list;
  bool used[AXIS_COUNT];
  const char *conflict;
  int conflicts;
} expansion;

static void expand(expansion *e, test_case *c, axis a) {
  if (a == AXIS_COUNT) {
    const char *conflict = case_conflict(c);
    if (conflict) {
      e->conflict = conflict;
      e->conflicts++;
    } else {
      APPEND(e->list.cases, e->list.count, *c);
    }
    return;
  }
  const bool applies = axis_applies(a, c), from_total = a == AXIS_ROWS && e->sweep->total.count > 0;
  const value_list *list = from_total ? &e->sweep->total : &e->sweep->axes[a];
  e->used[a] |= applies;
  if (!applies || list->count == 0) {
    const bool is_usual_value = a == AXIS_VALUE && case_operation(c)->takes_table;
    c->at[a] = !applies ? NOT_APPLICABLE : is_usual_value ? case_operation(c)->usual_value : AXES[a].fallback;
    expand(e, c, a + 1);
    return;
  }
  for (int i = 0; i < list->count; ++i) {
    const int64_t value = list->values[i], n = c->at[AXIS_N];
    c->at[a] = !from_total ? value : n > 0 && value > n ? value / n : 1;
    expand(e, c, a + 1);
  }
}

static void check_shape(const sweep *s) {
  if (s->axes[AXIS_N].count == 0)
    fail_at(s->where, "a sweep needs %s",
            s->axes[AXIS_SEGMENTS].count > 0 ? "--total, the number of items in all segments"
                                             : "--n, the number of items in a row");
  if (s->total.count > 0 && s->axes[AXIS_ROWS].count > 0)
    fail_at(s->total.where, "--total sets the rows, so give either it or --rows");
  if (sweep_combinations(s) > MAX_CASES)
    fail_at(s->where, "the sweep has %.0f cases, and the limit is %d", sweep_combinations(s), MAX_CASES);
}

static int compare_cases(const void *a, const void *b) {
  const test_case *x = *(test_case *const *)a, *y = *(test_case *const *)b;
  const int by_value = memcmp(x, y, sizeof *x);
  return by_value ? by_value : (x > y) - (x < y);
}

// Overlapping ranges name some cases twice. The first mention keeps its place.
static void drop_repeats(case_list *list) {
  test_case **sorted = allocate_zeroed((size_t)list->count, sizeof(test_case *));
  for (int i = 0; i < list->count; ++i)
    sorted[i] = &list->cases[i];
  qsort(sorted, (size_t)list->count, sizeof(test_case *), compare_cases);
  for (int i = list->count - 1; i > 0; --i)
    if (memcmp(sorted[i], sorted[i - 1], sizeof(test_case)) == 0)
      sorted[i]->at[AXIS_OP] = NOT_APPLICABLE;
  free(sorted);
  int kept = 0;
  for (int i = 0; i < list->count; ++i)
    if (list->cases[i].at[AXIS_OP] != NOT_APPLICABLE)
      list->cases[kept++] = list->cases[i];
  list->count = kept;
}

void sweep_require_used(const sweep *s, const bool used[AXIS_COUNT]) {
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (s->axes[a].count > 0 && !used[a])
      fail_at(s->axes[a].where, "--%s (%s) does not apply to this --op and --value%s", AXES[a].option,
              AXES[a].help, s->data.file_count ? " with --input" : "");
}

case_list sweep_cases(const sweep *s) {
  check_shape(s);
  expansion e = {.sweep = s};
  expand(&e,
         &(test_case){.data = s->data.file_count ? &s->data : NULL,
                      .offsets = s->offsets.path ? &s->offsets : NULL},
         AXIS_OP);
  sweep_require_used(s, e.used);
  if (e.list.count == 0 && !s->may_be_empty)
    fail_at(s->where, "no runnable case: %s", e.conflict);
  if (e.conflicts > 0)
    note("left out %d combinations, because %s", e.conflicts, e.conflict);
  drop_repeats(&e.list);
  return e.list;
}
