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

// An experiment's paths start at its own folder, so that it runs from anywhere.
static char *path_from(origin where, const char *path) {
  const int folder = where.file && *path != '/' ? (int)(basename(where.file) - where.file) : 0;
  return formatted("%.*s%s", folder, folder ? where.file : "", path);
}

static void add_input(sweep *s, const char *path, origin where) {
  if (s->data.file_count == COUNT_OF(s->data.paths))
    fail_at(where, "--input is given more than twice; give each file a sweep of its own");
  s->data.paths[s->data.file_count++] = path_from(where, path);
}

static bool set_data_option(sweep *s, const char *option, const char *value, origin where) {
  static const char *const answers[] = {"no", "yes", "false", "true", "0", "1", NULL};
  if (strcasecmp(option, "input") == 0) {
    add_input(s, value, where);
  } else if (strcasecmp(option, "offsets") == 0) {
    if (s->offsets.path)
      fail_at(where, "--offsets takes one file");
    s->offsets.path = path_from(where, value);
  } else if (strcasecmp(option, "format") == 0) {
    s->data.options.format =
        (data_format)axis_parse_one(&(axis_info){"format", .names = DATA_FORMAT_NAMES}, value, where);
  } else if (strcasecmp(option, "shuffle") == 0) {
    s->data.shuffle = axis_parse_one(&(axis_info){"shuffle", .names = answers}, value, where) % 2;
  } else if (strcasecmp(option, "header") == 0) {
    const bool yes = axis_parse_one(&(axis_info){"header", .names = answers}, value, where) % 2;
    s->data.options.header = yes ? HEADER_YES : HEADER_NO;
  } else if (strcasecmp(option, "order-by") == 0 || strcasecmp(option, "order_by") == 0) {
    char *earlier = s->data.options.order_by;
    s->data.options.order_by = formatted("%s%s%s", earlier ? earlier : "", earlier ? "," : "", value);
    free(earlier);
  } else if (strcasecmp(option, "column") == 0) {
    if (s->data.options.column)
      fail_at(where, "--column takes one column");
    s->data.options.column = copy_string(value);
  } else {
    return false;
  }
  return true;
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
  } else if (strcasecmp(option, "family") == 0) {
    free(s->family);
    s->family = copy_string(value);
  } else if (strcasecmp(option, "baseline") == 0) {
    if (s->baseline.name)
      fail_at(where, "--baseline takes one variant");
    s->baseline = (variant_request){copy_string(value), where};
  } else if (!set_data_option(s, option, value, where)) {
    fail_unknown(where, "option", option, sweep_options());
  }
}

const char *const *sweep_options(void) {
  static const char *names[AXIS_COUNT + 13] = {[AXIS_COUNT] = "variant",
                                               "baseline",
                                               "total",
                                               "samples",
                                               "input",
                                               "format",
                                               "column",
                                               "header",
                                               "shuffle",
                                               "family",
                                               "offsets",
                                               "order-by"};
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
  puts("  --family        a name under which to sum up the speedups");
  puts("  --offsets       a file of int32 or int64 in place of --segments: each segment's start, then the "
       "end");
  sweep_print_data_help();
  puts("  --order-by      order_by: the columns of a text --input, as in city,price:desc:nulls_first");
}

void sweep_print_data_help(void) {
  puts("  --input         a file of keys, in place of --dist; twice for the sides of a merge\n"
       "  --format        npy, raw (of the type --key), sosd or text [by the file's name]\n"
       "  --column        of a text file: its name, or its number from 1\n"
       "  --header        yes or no: whether a text file starts with a header [if the line has no numbers]\n"
       "  --shuffle       put the file's keys in a random order, by --seed");
}

int sweep_samples(const sweep *s) { return s->samples.count ? (int)s->samples.values[0] : DEFAULT_SAMPLES; }

static void load_keys(sweep *s) {
  dataset *d = &s->data;
  value_list *keys = &s->axes[AXIS_KEY], *sizes = &s->axes[AXIS_N], *rows = &s->axes[AXIS_ROWS];
  if (d->file_count == 0) {
    if (d->shuffle || d->options.column || d->options.order_by || d->options.header != HEADER_AUTO ||
        d->options.format != FORMAT_AUTO)
      fail_at(s->where, "--format, --column, --header, --order-by and --shuffle need an --input");
    return;
  }
  if (d->options.order_by && (d->shuffle || d->options.column || d->file_count > 1))
    fail_at(s->where, "--order-by takes one --input, and no --column or --shuffle");
  for (int i = 0; i < s->axes[AXIS_OP].count && !d->options.order_by; ++i)
    if (OPERATIONS[s->axes[AXIS_OP].values[i]]->takes_table)
      fail_at(s->where, "name the table's columns with --order-by, as in city,price:desc:nulls_first");
  if (keys->count > 1)
    fail_at(keys->where, "a file has one key type, so --key takes one value with --input");
  d->options.key = keys->count ? (sortlab_key)keys->values[0] : SORTLAB_SAME_KEY;
  dataset_load(d);
  if (keys->count == 0 && !d->options.order_by)
    APPEND(keys->values, keys->count, d->key);
  if (sizes->count > 0)
    return;
  bool takes_rows = d->file_count == 1;
  for (int i = 0; i < s->axes[AXIS_OP].count; ++i)
    takes_rows &= OPERATIONS[s->axes[AXIS_OP].values[i]]->has_rows;
  const bool own_rows = d->files[0].of_rows.dimensions > 0 && rows->count == 0 && takes_rows;
  int64_t parts = own_rows ? d->files[0].rows : 1;
  for (int i = 0; i < rows->count; ++i)
    parts = rows->values[i] > parts ? rows->values[i] : parts;
  APPEND(sizes->values, sizes->count, parts ? dataset_items(d) / parts : 0);
  if (own_rows && s->total.count == 0)
    APPEND(rows->values, rows->count, parts);
}

void sweep_load_offsets(sweep *s) {
  value_list *segments = &s->axes[AXIS_SEGMENTS], *types = &s->axes[AXIS_OFFSET_TYPE];
  if (!s->offsets.path)
    return;
  if (segments->count > 0 || types->count > 0)
    fail_at(s->where,
            "--offsets gives the segments and their type, so leave out --segments and --offset-type");
  offsets_load(&s->offsets);
  segments->where = types->where = s->where;
  APPEND(segments->values, segments->count, LENGTHS_FILE);
  APPEND(types->values, types->count, s->offsets.offsets.width == 8);
}

void sweep_load_data(sweep *s) {
  value_list *sizes = &s->axes[AXIS_N];
  sweep_load_offsets(s);
  // Segments divide one row, so their --total is its n.
  if (s->axes[AXIS_SEGMENTS].count > 0 && sizes->count == 0) {
    *sizes = s->total;
    s->total = (value_list){0};
  }
  load_keys(s);
  if (s->offsets.path && sizes->count == 0)
    APPEND(sizes->values, sizes->count, last_offset(s->offsets.offsets));
  for (int i = 0; s->offsets.path && i < sizes->count; ++i)
    offsets_require_within(&s->offsets, sizes->values[i]);
}

void sweep_replace_input(sweep *s, const sweep *from) {
  static const axis generated[] = {AXIS_KEY, AXIS_DIST, AXIS_LEFT_KEY, AXIS_RIGHT_KEY};
  for (int i = 0; i < COUNT_OF(generated); ++i)
    s->axes[generated[i]].count = 0;
  if (from->data.file_count == 2)
    s->axes[AXIS_LEFT].count = 0;
  for (int i = 0; i < from->axes[AXIS_KEY].count; ++i)
    APPEND(s->axes[AXIS_KEY].values, s->axes[AXIS_KEY].count, from->axes[AXIS_KEY].values[i]);
  dataset_free(&s->data);
  s->data = from->data;
  for (int i = 0; i < s->data.file_count; ++i)
    s->data.paths[i] = copy_string(s->data.paths[i]);
  if (s->data.options.column)
    s->data.options.column = copy_string(s->data.options.column);
  s->may_be_empty = true;
}

bool sweep_has_user_key(const sweep *s) {
  const value_list *keys = &s->axes[AXIS_KEY];
  for (int i = 1; i < keys->count; ++i)
    if ((keys->values[i] == SORTLAB_USER) != (keys->values[0] == SORTLAB_USER))
      fail_at(keys->where, "--key user needs a sweep of its own, without other key types");
  return keys->count > 0 && keys->values[0] == SORTLAB_USER;
}

void sweep_take_user_key(sweep *s) {
  s->axes[AXIS_KEY].count = s->axes[AXIS_LEFT_KEY].count = s->axes[AXIS_RIGHT_KEY].count = 0;
  sweep_set(s, "key", KEY_NAMES[SORTLAB_USER], s->where);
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
    if (sizes->values[i] <= QUICK_ITEMS || s->offsets.path)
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
  dataset_free(&s->data);
  offsets_free(&s->offsets);
  free(s->family);
  free(s->name);
}
