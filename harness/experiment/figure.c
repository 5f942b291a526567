#include "experiment/figure.h"

#include "base/memory.h"
#include "results/columns.h"

#include <stdlib.h>
#include <string.h>

typedef enum figure_key {
  KEY_TITLE,
  KEY_KIND,
  KEY_SWEEP,
  KEY_VARIANT,
  KEY_WHERE,
  KEY_X,
  KEY_Y,
  KEY_COLOR,
  KEY_PANEL,
  KEY_REFERENCE,
  KEY_MARKS,
  KEY_XSCALE,
  KEY_YSCALE,
  KEY_WIDTH
} figure_key;

static const char *const KEYS[FIGURE_KEY_COUNT + 1] = {"title", "kind",   "sweep",  "variant", "where",
                                                       "x",     "y",      "color",  "panel",   "reference",
                                                       "marks", "xscale", "yscale", "width"};
static const char *const KINDS[] = {"lines", "heatmap", NULL};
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

// COLUMN=VALUE, with the value of an axis spelled as the results spell it.
static char *checked_condition(char *item, origin where) {
  char *equals = strchr(item, '=');
  if (!equals)
    fail_at(where, "bad condition '%s': expected COLUMN=VALUE, such as mode=cold", item);
  *equals = '\0';
  const char *column = choose_column(trim(item), where), *value = trim(equals + 1);
  text condition = {0};
  text_add(&condition, "%s=", column);
  for (const axis_info *info = AXES; info < AXES + AXIS_COUNT; ++info)
    if (strcmp(info->column, column) == 0 && !(info == &AXES[AXIS_DIST] && strcmp(value, "file") == 0)) {
      value_list parsed = {0};
      axis_parse(info, value, where, &parsed);
      if (parsed.count != 1)
        fail_at(where, "a condition takes one value, not the range '%s'", value);
      axis_format(&condition, info, parsed.values[0]);
      free(parsed.values);
      return condition.chars;
    }
  text_add(&condition, "%s", value);
  return condition.chars;
}

static char *checked_item(figure_key key, char *item, origin where) {
  char *end;
  switch (key) {
  case KEY_KIND: return copy_string(choose(KINDS, "kind of figure", item, where));
  case KEY_XSCALE:
  case KEY_YSCALE: return copy_string(choose(SCALES, "scale", item, where));
  case KEY_X:
  case KEY_Y:
  case KEY_COLOR:
  case KEY_PANEL:
  case KEY_REFERENCE: return copy_string(choose_column(item, where));
  case KEY_WIDTH: return copy_string(choose(WIDTHS, "width", item, where));
  case KEY_WHERE: return checked_condition(item, where);
  case KEY_MARKS:
    if (!(strtod(item, &end) > 0) || *end)
      fail_at(where, "bad mark '%s': expected a positive number", item);
    return copy_string(item);
  default: return copy_string(item);
  }
}

void figure_set(figure *f, const char *key, const char *value, origin where) {
  const figure_key which = (figure_key)find_name(KEYS, choose(KEYS, "figure key", key, where));
  char *copy = copy_string(value), *rest = copy;
  for (char *item; (item = strsep(&rest, which == KEY_TITLE ? "" : ","));)
    APPEND(f->keys[which].items, f->keys[which].count, checked_item(which, trim(item), where));
  f->keys[which].where = where;
  free(copy);
}

void figure_check(const figure *f, const sweep *sweeps, int sweep_count) {
  const bool heatmap = f->keys[KEY_KIND].count > 0 && strcmp(f->keys[KEY_KIND].items[0], "heatmap") == 0;
  for (figure_key key = KEY_X; key <= (heatmap ? KEY_COLOR : KEY_Y); ++key)
    if (f->keys[key].count == 0)
      fail_at(f->where, "figure '%s' needs '%s', a column of the results", f->name, KEYS[key]);
  for (figure_key key = 0; key < (figure_key)FIGURE_KEY_COUNT; ++key) {
    const bool takes_list = key == KEY_SWEEP || key == KEY_VARIANT || key == KEY_WHERE || key == KEY_PANEL ||
                            key == KEY_MARKS || (heatmap && (key == KEY_X || key == KEY_Y));
    if (f->keys[key].count > 1 && !takes_list)
      fail_at(f->keys[key].where, "'%s' takes one value in this figure", KEYS[key]);
  }
  const char **names = allocate_zeroed((size_t)sweep_count + 1, sizeof(char *));
  for (int i = 0; i < sweep_count; ++i)
    names[i] = sweeps[i].name;
  for (int i = 0; i < f->keys[KEY_SWEEP].count; ++i)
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
