#include "plan/sweep.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const axis_info TOTAL = {
    "total", NULL, "items in all rows; sets rows to total / n", SYNTAX_COUNT, NOT_APPLICABLE, 1, MAX_ITEMS};
static const axis_info SAMPLES = {"samples",       NULL,           "timed rounds", SYNTAX_COUNT,
                                  DEFAULT_SAMPLES, FEWEST_SAMPLES, MOST_SAMPLES};

// An underscore may stand for a dash, since that is how the results spell these names.
static bool names_axis(const char *option, const axis_info *info) {
  return strcasecmp(option, info->option) == 0 || (info->column && strcasecmp(option, info->column) == 0);
}

static void add_variants(sweep *s, const char *list, origin where) {
  char *copy = copy_string(list), *rest = copy;
  for (char *name; (name = strsep(&rest, ","));)
    APPEND(s->variants, s->variant_count, (variant_request){copy_string(trim(name)), where});
  free(copy);
}

bool sweep_has_option(const char *option) {
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (names_axis(option, &AXES[a]))
      return true;
  return find_name(sweep_options(), option) >= 0;
}

void sweep_set(sweep *s, const char *option, const char *value, origin where) {
  for (axis a = 0; a < AXIS_COUNT; ++a)
    if (names_axis(option, &AXES[a])) {
      axis_parse(&AXES[a], value, where, &s->axes[a]);
      return;
    }
  if (names_axis(option, &TOTAL)) {
    axis_parse(&TOTAL, value, where, &s->total);
  } else if (names_axis(option, &SAMPLES)) {
    axis_parse(&SAMPLES, value, where, &s->samples);
    if (s->samples.count > 1)
      fail_at(where, "--samples takes one value");
  } else if (strcasecmp(option, "variant") == 0) {
    add_variants(s, value, where);
  } else if (strcasecmp(option, "baseline") == 0) {
    if (s->baseline.name)
      fail_at(where, "--baseline takes one variant");
    s->baseline = (variant_request){copy_string(value), where};
  } else {
    fail_unknown(where, "option", option, sweep_options());
  }
}

const char *const *sweep_options(void) {
  static const char *names[AXIS_COUNT + 5] = {[AXIS_COUNT] = "variant", "baseline", "total", "samples"};
  for (axis a = 0; a < AXIS_COUNT; ++a)
    names[a] = AXES[a].option;
  return names;
}

static void print_axis_help(const axis_info *info) {
  enum { INDENT = 18, WIDTH = 100 };
  text fallback = {0};
  if (info->fallback != NOT_APPLICABLE) {
    text_add(&fallback, " [");
    axis_format(&fallback, info, info->fallback);
    text_add(&fallback, "]");
  }
  printf("  --%-*s%s%s", INDENT - 4, info->option, info->help, fallback.chars ? fallback.chars : "");
  text_free(&fallback);
  int column = WIDTH;
  for (int64_t i = info->lowest; info->names && info->names[i]; ++i) {
    if (column + (int)strlen(info->names[i]) >= WIDTH)
      column = printf("\n%*s", INDENT + 1, "");
    column += printf(" %s", info->names[i]);
  }
  putchar('\n');
}

void sweep_print_help(void) {
  puts("  --variant       name, name@config, name@all or all [all]");
  for (axis a = 0; a < AXIS_COUNT; ++a)
    print_axis_help(&AXES[a]);
  print_axis_help(&TOTAL);
  print_axis_help(&SAMPLES);
  puts("  --baseline      the variant that speedups refer to [the fastest peer]");
}

int sweep_samples(const sweep *s) { return s->samples.count ? (int)s->samples.values[0] : DEFAULT_SAMPLES; }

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
    c->at[a] = applies ? AXES[a].fallback : NOT_APPLICABLE;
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
    fail_at(s->where, "a sweep needs --n, the number of items in a row");
  if (s->total.count > 0 && s->axes[AXIS_ROWS].count > 0)
    fail_at(s->total.where, "--total sets the rows, so give either it or --rows");
  double combinations = s->total.count ? s->total.count : 1;
  for (axis a = 0; a < AXIS_COUNT; ++a)
    combinations *= s->axes[a].count ? s->axes[a].count : 1;
  if (combinations > MAX_CASES)
    fail_at(s->where, "the sweep has %.0f cases, and the limit is %d", combinations, MAX_CASES);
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
      fail_at(s->axes[a].where, "--%s (%s) does not apply to this --op and --value", AXES[a].option,
              AXES[a].help);
}

case_list sweep_cases(const sweep *s) {
  check_shape(s);
  expansion e = {.sweep = s};
  expand(&e, &(test_case){0}, AXIS_OP);
  sweep_require_used(s, e.used);
  if (e.list.count == 0)
    fail_at(s->where, "no runnable case: %s", e.conflict);
  if (e.conflicts > 0)
    fprintf(stderr, "left out %d combinations, because %s\n", e.conflicts, e.conflict);
  drop_repeats(&e.list);
  return e.list;
}

// Keeps at most `most` values, evenly spread and including both ends.
static void thin(value_list *list, int most) {
  if (list->count <= most)
    return;
  for (int i = 0; i < most; ++i)
    list->values[i] = list->values[(int64_t)i * (list->count - 1) / (most - 1)];
  list->count = most;
}

void sweep_make_quick(sweep *s) {
  enum { QUICK_ITEMS = 1 << 16, QUICK_SIZES = 12, QUICK_VALUES = 2 };
  value_list *sizes = &s->axes[AXIS_N];
  int small = 0;
  for (int i = 0; i < sizes->count; ++i)
    if (sizes->values[i] <= QUICK_ITEMS)
      sizes->values[small++] = sizes->values[i];
  if (small == 0 && sizes->count > 0)
    sizes->values[small++] = QUICK_ITEMS;
  sizes->count = small;
  for (axis a = AXIS_KEY; a < AXIS_COUNT; ++a)
    thin(&s->axes[a], a == AXIS_N ? QUICK_SIZES : QUICK_VALUES);
  if (s->samples.count == 0)
    APPEND(s->samples.values, s->samples.count, FEWEST_SAMPLES);
}

void sweep_free(sweep *s) {
  for (axis a = 0; a < AXIS_COUNT; ++a)
    free(s->axes[a].values);
  for (int i = 0; i < s->variant_count; ++i)
    free(s->variants[i].name);
  free(s->variants);
  free(s->total.values);
  free(s->samples.values);
  free(s->baseline.name);
  free(s->name);
}
