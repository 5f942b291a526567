// One column of a CSV or text file. The last line shows the delimiter and the number of columns. Lines above
// the first number are a title and a header. Whatever could be read in two ways is an error.
#include "base/csv.h"
#include "data/data_file.h"
#include "data/keys.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LEADING_LINES = 50 };

typedef struct layout {
  char delimiter;
  int columns, column;
  int first_line; // of the data
} layout;

static bool is_filler(char c) { return c && strchr(" \t\r\n,;\"", c); }

// The last line that has more than delimiters in it.
static file_view last_line(file_view file) {
  const char *end = file.at + file.bytes, *start = end;
  while (start > file.at && is_filler(start[-1]))
    --start;
  for (const char *c = start; c < end; ++c)
    if (*c == '\r' || *c == '\n')
      end = c;
  while (start > file.at && start[-1] != '\r' && start[-1] != '\n' && end - start <= MAX_LINE_BYTES)
    --start;
  return (file_view){file.path, start, (size_t)(end - start)};
}

static int cells_in(file_view line, char delimiter) {
  csv_reader r = csv_open(line, delimiter);
  const int count = csv_next(&r) ? r.count : 0;
  csv_close(&r);
  return count;
}

static void find_unquoted(file_view line, bool seen[256]) {
  bool quoted = false;
  for (size_t i = 0; i < line.bytes; ++i) {
    quoted ^= line.at[i] == '"';
    seen[(unsigned char)line.at[i]] |= !quoted;
  }
}

// Beside a tab or a semicolon, a comma is part of a cell; but not if the line above has only commas.
static layout find_delimiter(file_view file) {
  const file_view line = last_line(file);
  bool seen[256] = {0}, above[256] = {0};
  find_unquoted(line, seen);
  find_unquoted(last_line((file_view){file.path, file.at, (size_t)(line.at - file.at)}), above);
  if (seen[','] && above[','] && !above[';'] && !above['\t'])
    seen[';'] = seen['\t'] = false;
  if (seen['\t'] && seen[';'])
    fail("the last line of '%s' has both tabs and semicolons, so either could part its columns", file.path);
  char delimiter = (char)(seen['\t'] ? '\t' : seen[';'] ? ';' : seen[','] ? ',' : ' ');
  const int columns = cells_in(line, delimiter);
  if (columns == 0)
    fail("'%s' holds no numbers", file.path);
  if (columns == 1) // so that a title with spaces in it is one cell
    delimiter = '\n';
  return (layout){delimiter, columns};
}

static bool is_number(const char *cell) {
  char *end;
  strtod(cell, &end);
  return end != cell && !*end;
}

// Whether a cell is more likely a damaged or missing number than a word of a title.
static bool stands_for_number(const char *cell) {
  static const char *const gaps[] = {"", "NA", "N/A", "#N/A", "<NA>", "null", "none", "-", "?", NULL};
  return find_name(gaps, cell) >= 0 || isdigit((unsigned char)cell[strspn(cell, "+-.($\xE2\x88\x92")]);
}

// pandas calls its index nothing, and its columns 0, 1, 2...
static bool is_numbered_header(const csv_reader *r) {
  return r->where.line == 1 && r->count > 1 && !*r->cells[0] && strcmp(r->cells[1], "0") == 0;
}

static bool is_data(const csv_reader *r, const layout *l) {
  for (int i = 0; r->count == l->columns && i < r->count; ++i)
    if (is_number(r->cells[i]))
      return !is_numbered_header(r);
  return false;
}

static bool is_full(const csv_reader *r, const layout *l) {
  for (int i = 0; i < r->count; ++i)
    if (!*r->cells[i])
      return false;
  return r->count == l->columns;
}

// Returns false if no line above the data has the name. Of several, the lowest is the header.
static bool find_named_column(csv_reader *r, const char *name, layout *l, text *names) {
  for (int line = 0; line < MOST_LEADING_LINES && csv_next(r); ++line) {
    int matches = 0;
    for (int i = 0; r->count >= l->columns && i < r->count; ++i)
      if (strcasecmp(r->cells[i], name) == 0 && !(is_number(name) && is_data(r, l))) {
        l->column = i;
        l->first_line = r->next_line;
        ++matches;
      }
    if (matches > 1)
      fail_at(r->where, "%d columns are named '%s'; give --column a number", matches, name);
    if (matches == 1 && l->columns > 1 && is_full(r, l))
      break;
    if (matches == 0 && is_data(r, l) && (l->first_line > 0 || names->length > 0))
      break;
    if (r->count == l->columns && !is_data(r, l)) {
      text_free(names);
      for (int i = 0; i < r->count; ++i)
        text_add(names, "%s '%.40s'", i ? "," : "", r->cells[i]);
    }
  }
  return l->first_line > 0;
}

// Without a name to go by, one line of the right shape may be a header. A line that stands for a number, or
// has numbers beside it, is more likely damaged data, so the data starts there and reading it says what is
// wrong.
static void find_first_number(csv_reader *r, layout *l) {
  origin above = {0};
  int cells_above = 0;
  bool below_header = l->columns == 1; // above one, an empty cell only pads a title
  for (int line = 0; line < MOST_LEADING_LINES && csv_next(r);
       ++line, above = r->where, cells_above = r->count, below_header |= is_full(r, l))
    if (l->column < r->count && !is_numbered_header(r) &&
        (is_data(r, l) ||
         ((below_header || *r->cells[l->column]) && stands_for_number(r->cells[l->column])))) {
      if (l->delimiter == ',' && cells_above > 0 && cells_above < l->columns)
        fail_at(
            above,
            "the line has %d cells, but the data has %d, so its commas could part columns or mark decimals; "
            "give each column a name, or write a decimal point",
            cells_above, l->columns);
      l->first_line = r->where.line;
      return;
    }
  fail("'%s' has no number in column %d of its first %d lines", r->where.file, l->column + 1,
       MOST_LEADING_LINES);
}

static layout find_layout(file_view file, const char *column) {
  layout l = find_delimiter(file);
  text names = {0};
  csv_reader r = csv_open(file, l.delimiter);
  const csv_reader start = r;
  if (!find_named_column(&r, column ? column : "\n", &l, &names)) {
    const char *known = names.chars          ? names.chars
                        : l.delimiter == ',' ? " no header; if the commas mark decimals, write points instead"
                                             : " no header";
    char *end = "";
    const long number = column ? strtol(column, &end, 10) : 1;
    if (!column && l.columns > 1)
      fail("'%s' has %d columns, parted by '%s'; choose one with --column, by name or by number (it has%s)",
           file.path, l.columns, l.delimiter == '\t' ? "\\t" : (char[]){l.delimiter, 0}, known);
    if (*end || number < 1 || number > l.columns)
      fail("'%s' has no column '%s'; it has %d, with%s", file.path, column, l.columns, known);
    l.column = (int)number - 1;
    r = start;
    find_first_number(&r, &l);
  }
  text_free(&names);
  csv_close(&r);
  return l;
}

// The next cell of the column, or null.
static const char *next_cell(csv_reader *r, const layout *l) {
  while (csv_next(r)) {
    if (r->where.line < l->first_line)
      continue;
    if (r->count != l->columns || l->column >= r->count)
      fail_at(r->where, "the line has %d cells, but the data has %d", r->count, l->columns);
    const char *cell = r->cells[l->column];
    if (strcasecmp(r->cells[0], "total") == 0 && l->column > 0 && r->next >= r->end)
      fail_at(r->where, "the last line looks like a total, not a key; remove or rename it");
    if (!*cell)
      fail_at(r->where, "column %d is empty; write nan, or remove the line", l->column + 1);
    if (!is_number(cell))
      fail_at(r->where, "'%.60s' is not a number%s", cell,
              stands_for_number(cell) && strchr(cell, ',')
                  ? ": a comma could mark decimals or thousands, so write a decimal point and no grouping"
                  : "");
    return cell;
  }
  return NULL;
}

// The first of i64, u64 and f64 that holds every cell exactly. Counts the cells too.
static sortlab_key survey(csv_reader *r, const layout *l, sortlab_key stated, int64_t *count) {
  bool fit_signed = true, fit_unsigned = true;
  origin beyond_doubles = {0};
  key_pattern key;
  for (const char *cell; (cell = next_cell(r, l)); ++*count) {
    fit_signed = fit_signed && key_parse(SORTLAB_I64, cell, &key, true);
    fit_unsigned = fit_unsigned && key_parse(SORTLAB_U64, cell, &key, true);
    if (!stated && !beyond_doubles.file && strlen(cell) > 15 && key_parse(SORTLAB_I128, cell, &key, true)) {
      const key_pattern magnitude = (__int128)key < 0 ? -key : key;
      beyond_doubles = (key_pattern)(double)magnitude != magnitude ? r->where : beyond_doubles;
    }
  }
  if (stated || fit_signed || fit_unsigned)
    return stated ? stated : fit_signed ? SORTLAB_I64 : SORTLAB_U64;
  if (beyond_doubles.file)
    fail_at(beyond_doubles,
            "f64 would round this integer, and the column fits neither i64 nor u64; choose with --key");
  return SORTLAB_F64;
}

npy_array text_column_parse(file_view file, data_options options) {
  const layout l = find_layout(file, options.column);
  csv_reader r = csv_open(file, l.delimiter);
  const csv_reader start = r;
  int64_t count = 0;
  const sortlab_key type = survey(&r, &l, options.key, &count);
  if (count == 0)
    fail("'%s' holds no numbers", file.path);
  const array keys = array_new(count, sortlab_key_bytes(type));
  r = start;
  for (int64_t i = 0; i < count; ++i) {
    const char *cell = next_cell(&r, &l);
    key_pattern key;
    if (!key_parse(type, cell, &key, true))
      fail_at(r.where, "'%.60s' does not fit the type %s", cell, KEY_NAMES[type]);
    memcpy(array_at(keys, i), &key, (size_t)keys.width);
  }
  csv_close(&r);
  note("read %" PRId64 " %s numbers from column %d of '%s', from line %d on", count, KEY_NAMES[type],
       l.column + 1, file.path, l.first_line);
  return (npy_array){keys, npy_kind_of(type), .rows = 1, .n = count};
}
