#include "experiment/figure.h"

#include "base/memory.h"
#include "store/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum figure_key {
  KEY_TITLE,
  KEY_XLABEL,
  KEY_YLABEL,
  KEY_KIND, // the keys before this one are free text
  KEY_SWEEP,
  KEY_VARIANT,
  KEY_WHERE,
  KEY_X,
  KEY_Y,
  KEY_COLOR,
  KEY_VALUE,
  KEY_PANEL,
  KEY_REFERENCE,
  KEY_MARKS,
  KEY_XSCALE,
  KEY_YSCALE,
  KEY_XLIM,
  KEY_YLIM,
  KEY_LABELS,
  KEY_WIDTH
} figure_key;

static const char *const KEYS[FIGURE_KEY_COUNT + 1] = {
    "title", "xlabel", "ylabel",    "kind",  "sweep",  "variant", "where", "x",    "y",      "color",
    "value", "panel",  "reference", "marks", "xscale", "yscale",  "xlim",  "ylim", "labels", "width"};
static const char *const KINDS[] = {"lines", "heatmap", "bars", "table", "dots", NULL};
static const char *const SCALES[] = {"log", "linear", NULL};
static const char *const WIDTHS[] = {"column", "page", NULL};

// The proper spelling of a name.
static const char *choose(const char *const *names, const char *what, const char *name, origin where) {
  const int found = find_name(names, name);
  if (found < 0)
    fail_unknown(where, what, name, names);
  return names[found];
}

// Besides the results' own columns, `run` and `gpu` say where a row came from.
static const char *choose_column(const char *name, origin where) {
  static const char *const sources[] = {"run", "gpu", NULL};
  return choose(find_name(sources, name) >= 0 ? sources : column_names(), "column", name, where);
}

// A decimal number or a power of two, spelled as a decimal.
static char *checked_number(const char *item, const char *what, origin where) {
  const bool is_power = strncmp(item, "2^", 2) == 0;
  const char *digits = is_power ? item + 2 : item;
  char *end;
  const double number = is_power ? exp2(strtod(digits, &end)) : strtod(digits, &end);
  if (end == digits || *end || !isfinite(number))
    fail_at(where, "bad %s '%s': expected a number, such as 0.5 or 2^20", what, item);
  return formatted("%.15g", number);
}

static const axis_info *axis_of(const char *column) {
  for (const axis_info *info = AXES; info < AXES + AXIS_COUNT; ++info)
    if (strcmp(info->column, column) == 0)
      return info;
  return NULL;
}

// The value of an axis is spelled as the results spell it.
static char *checked_cell(const char *column, const char *value, origin where) {
  const axis_info *info = axis_of(column);
  if (!info || (info == &AXES[AXIS_DIST] && strcmp(value, "file") == 0))
    return copy_string(value);
  value_list parsed = {0};
  axis_parse(info, value, where, &parsed);
  if (parsed.count != 1)
    fail_at(where, "a condition takes one value, not the range '%s'", value);
  text cell = {0};
  axis_format(&cell, info, parsed.values[0]);
  free(parsed.values);
  return cell.chars;
}

// Returns "COLUMN RELATION VALUE".
static char *checked_condition(char *item, origin where) {
  static const char *const relations[] = {"=", "!=", "<", "<=", ">", ">=", NULL};
  char *signs = item + strcspn(item, "<>!=");
  if (!*signs)
    fail_at(where,
            "bad condition '%s': expected a column, a relation and a value, as in mode=cold or n>=2^20",
            item);
  const int length = (int)strspn(signs, "<>!=");
  char *spelled = formatted("%.*s", length, signs), *value = trim(signs + length);
  const char *relation = choose(relations, "relation", strcmp(spelled, "==") == 0 ? "=" : spelled, where);
  *signs = '\0';
  const char *column = choose_column(trim(item), where);
  const bool orders = strpbrk(relation, "<>");
  if (orders && axis_of(column) && axis_of(column)->names)
    fail_at(where, "the column %s holds names, so a condition on it takes = or !=", column);
  char *operand = orders ? checked_number(value, "limit", where) : checked_cell(column, value, where);
  char *condition = formatted("%s %s %s", column, relation, operand);
  free(operand);
  free(spelled);
  return condition;
}

// Returns "NAME=TEXT". A colon may stand for the equals sign.
static char *checked_label(char *item, origin where) {
  char *sign = strchr(item, '=') ? strchr(item, '=') : strchr(item, ':');
  if (!sign || sign == item || !sign[1])
    fail_at(where, "bad label '%s': expected NAME=TEXT, such as auto=Ours, with no comma in the text", item);
  *sign = '\0';
  return formatted("%s=%s", trim(item), trim(sign + 1));
}

static char *checked_item(figure_key key, char *item, origin where) {
  switch (key) {
  case KEY_KIND: return copy_string(choose(KINDS, "kind of figure", item, where));
  case KEY_XSCALE:
  case KEY_YSCALE: return copy_string(choose(SCALES, "scale", item, where));
  case KEY_X:
  case KEY_Y:
  case KEY_COLOR:
  case KEY_VALUE:
  case KEY_PANEL:
  case KEY_REFERENCE: return copy_string(choose_column(item, where));
  case KEY_WIDTH: return copy_string(choose(WIDTHS, "width", item, where));
  case KEY_WHERE: return checked_condition(item, where);
  case KEY_LABELS: return checked_label(item, where);
  case KEY_XLIM:
  case KEY_YLIM: return checked_number(item, "limit", where);
  case KEY_MARKS:
    if (!(strtod(item, NULL) > 0))
      fail_at(where, "bad mark '%s': expected a positive number", item);
    return checked_number(item, "mark", where);
  default: return copy_string(item);
  }
}

void figure_set(figure *f, const char *key, const char *value, origin where) {
  const figure_key which = (figure_key)find_name(KEYS, choose(KEYS, "figure key", key, where));
  char *copy = copy_string(value), *rest = copy;
  for (char *item; (item = strsep(&rest, which < KEY_KIND ? "" : ","));)
    APPEND(f->keys[which].items, f->keys[which].count, checked_item(which, trim(item), where));
  f->keys[which].where = where;
  free(copy);
}

static bool has(const figure *f, figure_key key) { return f->keys[key].count > 0; }

static bool says(const figure *f, figure_key key, const char *value) {
  return has(f, key) && strcmp(f->keys[key].items[0], value) == 0;
}

bool figure_is_table(const figure *f) { return says(f, KEY_KIND, "table"); }

static void require(const figure *f, bool given, figure_key key) {
  if (!given)
    fail_at(f->where, "figure '%s' needs '%s', a column of the results", f->name, KEYS[key]);
}

static void check_limits(const figure *f, figure_key key, figure_key scale) {
  char *const *ends = f->keys[key].items;
  if (has(f, key) && (f->keys[key].count != 2 || strtod(ends[0], NULL) >= strtod(ends[1], NULL)))
    fail_at(f->keys[key].where, "'%s' takes the low end of the axis and then the high end, as in 1, 2^10",
            KEYS[key]);
  if (has(f, key) && says(f, scale, "log") && strtod(ends[0], NULL) <= 0)
    fail_at(f->keys[key].where, "'%s' must be positive, since '%s' is log", KEYS[key], KEYS[scale]);
}

static bool takes_list(const figure *f, figure_key key) {
  const bool is_grid = figure_is_table(f) || says(f, KEY_KIND, "heatmap") || says(f, KEY_KIND, "dots");
  switch (key) {
  case KEY_SWEEP:
  case KEY_VARIANT:
  case KEY_WHERE:
  case KEY_PANEL:
  case KEY_MARKS:
  case KEY_XLIM:
  case KEY_YLIM:
  case KEY_LABELS: return true;
  case KEY_X: return is_grid || says(f, KEY_KIND, "bars");
  case KEY_Y: return is_grid;
  case KEY_VALUE: return figure_is_table(f);
  default: return false;
  }
}

static void check_columns(const figure *f) {
  const bool has_value = has(f, KEY_VALUE) || has(f, KEY_COLOR),
             needs_both = says(f, KEY_KIND, "heatmap") || says(f, KEY_KIND, "dots");
  if (has(f, KEY_VALUE) && has(f, KEY_COLOR))
    fail_at(f->keys[KEY_VALUE].where, "'value' and 'color' mean the same, so give only one");
  if (figure_is_table(f)) {
    require(f, has_value, KEY_VALUE);
    return;
  }
  require(f, has(f, KEY_X), KEY_X);
  require(f, has(f, KEY_Y) || (has(f, KEY_VALUE) && !needs_both), KEY_Y);
  require(f, has_value || !needs_both, KEY_COLOR);
}

void figure_check(const figure *f, const sweep *sweeps, int sweep_count) {
  check_columns(f);
  for (figure_key key = 0; key < (figure_key)FIGURE_KEY_COUNT; ++key)
    if (f->keys[key].count > 1 && !takes_list(f, key))
      fail_at(f->keys[key].where, "'%s' takes one value in this figure", KEYS[key]);
  check_limits(f, KEY_XLIM, KEY_XSCALE);
  check_limits(f, KEY_YLIM, KEY_YSCALE);
  const char **names = allocate_zeroed((size_t)sweep_count + 1, sizeof(char *));
  for (int i = 0; i < sweep_count; ++i)
    names[i] = sweeps[i].name;
  for (int i = 0; sweep_count > 0 && i < f->keys[KEY_SWEEP].count; ++i)
    choose(names, "sweep", f->keys[KEY_SWEEP].items[i], f->keys[KEY_SWEEP].where);
  free(names);
}

void figure_add_json(text *to, const figure *f) {
  text_add(to, "{\"name\": ");
  text_add_json(to, f->name);
  for (int key = 0; key < FIGURE_KEY_COUNT; ++key) {
    text_add(to, ", \"%s\": [", KEYS[key]);
    for (int i = 0; i < f->keys[key].count; ++i) {
      text_add(to, "%s", i ? ", " : "");
      text_add_json(to, f->keys[key].items[i]);
    }
    text_add(to, "]");
  }
  text_add(to, "}");
}

void figure_free(figure *f) {
  for (int key = 0; key < FIGURE_KEY_COUNT; ++key) {
    for (int i = 0; i < f->keys[key].count; ++i)
      free(f->keys[key].items[i]);
    free(f->keys[key].items);
  }
  free(f->name);
}
