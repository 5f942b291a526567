// Reads the file twice: to learn each column's type and size, and then to fill its arrays. A column that
// could be numbers or strings is an error, since the two have different orders.
#include "data/table_file.h"

#include "data/keys.h"
#include "data/offsets_file.h"
#include "data/text_layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LEADING_ROWS = 50, LONGEST_NUMBER = 400 };

// One term of --order-by, and what the first reading finds in its column.
typedef struct wanted_column {
  const char *name;
  sortlab_column *as;
  int place; // in a record
  int64_t numbers, dressed, words, nulls;
  bool misses_signed, misses_unsigned;
  origin beyond_doubles, doubtful; // the second is a cell that is no number
  char doubtful_cell[64];
} wanted_column;

static bool apply_modifier(sortlab_column *column, const char *word) {
  static const char *const names[] = {"asc", "desc", "nulls_last", "nulls_first", "string", NULL};
  const int found = find_name(names, word), type = find_name(KEY_NAMES, word);
  if (found == 0 || found == 1)
    column->descending = found == 1;
  else if (found == 2 || found == 3)
    column->nulls_first = found == 3;
  else if (found == 4 || (type >= SORTLAB_I8 && type <= SORTLAB_F64))
    column->key = found == 4 ? SORTLAB_STRING : (sortlab_key)type;
  else
    return false;
  return true;
}

// A name may hold colons, so modifiers are taken off its end. The names point into `terms`.
static void parse_terms(char *terms, table_file *t, wanted_column *wanted) {
  for (char *term; (term = strsep(&terms, ",")); ++t->count) {
    if (t->count == SORTLAB_MOST_COLUMNS)
      fail("--order-by names more than the limit of %d columns", SORTLAB_MOST_COLUMNS);
    for (char *colon; (colon = strrchr(term, ':')) && apply_modifier(&t->columns[t->count], trim(colon + 1));)
      *colon = '\0';
    wanted[t->count] = (wanted_column){trim(term), &t->columns[t->count]};
    if (!*wanted[t->count].name)
      fail("--order-by has a term without a name; write it as city,price:desc:nulls_first");
  }
}

// By its exact name, by its name in any case, or by its number from 1; or else -1.
static int place_of(const csv_reader *top, const char *name, bool is_header, bool takes_numbers) {
  for (int is_exact = 1; is_header && is_exact >= 0; --is_exact) {
    int place = -1;
    for (int i = 0; i < top->count; ++i) {
      const char *own =
          trim(top->cells[i] + (i == 0 && strncmp(top->cells[i], "# ", 2) == 0 && *name != '#'));
      if ((is_exact ? strcmp : strcasecmp)(own, name) != 0)
        continue;
      if (place >= 0)
        fail_at(top->where, "two columns are named '%s'; give --order-by the number of one", name);
      place = i;
    }
    if (place >= 0)
      return place;
  }
  const long number = takes_numbers && !name[strspn(name, "0123456789")] ? strtol(name, NULL, 10) : 0;
  return number >= 1 && number <= top->count ? (int)number - 1 : -1;
}

static bool is_blank(const csv_reader *r) {
  return r->count == 1 && csv_cell_length(r, 0) == 0 && !r->starts_quoted;
}

// Splits the next record at whichever delimiter gives it the most cells.
static bool read_widest(csv_reader *r) {
  const csv_reader start = *r;
  char best = ',';
  int most = 0;
  for (const char *delimiter = ",\t;|"; *delimiter; ++delimiter) {
    csv_seek(r, &start, *delimiter);
    if (csv_next(r) && r->count > most) {
      most = r->count;
      best = *delimiter;
    }
  }
  csv_seek(r, &start, best);
  return csv_next(r);
}

static _Noreturn void fail_for_name(csv_reader *r, const char *name) {
  text names = {0};
  for (int i = 0; i < r->count; ++i)
    text_add(&names, "%s '%.40s'", i ? "," : "", trim(r->cells[i]));
  fail_at(r->where, "there is no column '%s'; the line has%s%s", name, names.chars,
          strchr(name, ':')
              ? ". After a colon may come asc, desc, nulls_first, nulls_last, string or a key type"
              : "");
}

// Leaves the reader before the first row, and returns the number of cells in a row. The header is the first
// line that has all the names; titles may stand above it.
static int find_columns(csv_reader *r, wanted_column *wanted, int count, header_choice header) {
  csv_reader best = {0};
  int most_found = -1, cells_of_best = 0;
  for (int line = 0; line < MOST_LEADING_ROWS && (most_found < count || cells_of_best == 1); ++line) {
    const csv_reader before = *r;
    if (!read_widest(r))
      break;
    int found = 0;
    for (int i = 0; i < count; ++i)
      found += (wanted[i].place = place_of(r, wanted[i].name, header != HEADER_NO, true)) >= 0;
    // A line of data must not pass for the header, so a later line counts only if it has more cells than the
    // title.
    if (!is_blank(r) && (found > most_found ? most_found < 0 || r->count > cells_of_best || cells_of_best == 1
                                            : found == most_found && r->count > cells_of_best)) {
      best = before;
      most_found = found;
      cells_of_best = r->count;
      for (int i = r->count - 1; i > 0 && csv_cell_length(r, i) == 0; --i)
        --cells_of_best;
    }
  }
  if (most_found < 0)
    fail("'%s' is empty", r->where.file);
  csv_seek(r, &best, ',');
  read_widest(r);
  for (int i = 0; i < count; ++i) {
    if ((wanted[i].place = place_of(r, wanted[i].name, header != HEADER_NO, true)) < 0)
      fail_for_name(r, wanted[i].name);
    if (header == HEADER_AUTO && place_of(r, wanted[i].name, true, false) < 0)
      fail_at(
          r->where,
          "'%s' is the number of a column, so the line could be a header or data; give --header yes or no",
          wanted[i].name);
  }
  const int cells = r->count;
  if (header == HEADER_NO)
    csv_seek(r, &best, r->delimiter);
  return cells;
}

// A blank line is a null if a row has one cell, unless only such lines follow it.
static bool next_row(csv_reader *r, int cells) {
  while (csv_next(r)) {
    if (r->has_stray_quote)
      fail_at(r->where,
              "a quote is left open, or closed in the middle of a cell; within quotes, write a quote twice");
    const char *rest = r->next;
    while (is_blank(r) && cells == 1 && rest < r->end && (*rest == '\n' || *rest == '\r'))
      ++rest;
    if (cells > 1 ? r->count == 1 && !*trim(r->cells[0]) : is_blank(r) && rest == r->end)
      continue;
    if (r->count != cells)
      fail_at(r->where, "the line has %d cells, but the table has %d columns", r->count, cells);
    return true;
  }
  return false;
}

// The cell without the spaces around it, in `room`; or null if it cannot be a number.
static const char *as_number(const csv_reader *r, int place, char room[LONGEST_NUMBER + 1]) {
  const size_t length = csv_cell_length(r, place);
  return length <= LONGEST_NUMBER && strlen(r->cells[place]) == length ? trim(strcpy(room, r->cells[place]))
                                                                       : NULL; // NOLINT: it fits
}

// Such as 1,5 or $1 200 or 12%: a number to people. A date is none, and as text it is in order if the year is
// first.
static bool is_dressed_number(const char *cell) {
  // The bytes of the currency signs, of the typographic minus and of the narrow spaces.
#define SYMBOLS "$\xC2\xA0\xA3\xA5\xE2\x80\x82\x88\x89\x92\xAC\xAF\xB9"
  const char *body = cell + strspn(cell, "+-" SYMBOLS),
             *end = body + strspn(body, "0123456789.,' %()" SYMBOLS);
#undef SYMBOLS
  const bool has_exponent = (*end == 'E' || *end == 'e') && is_number(end + 1);
  return strcspn(body, "0123456789") < (size_t)(end - body) &&
         (!*end || has_exponent || strcmp(end, "-") == 0);
}

static void survey_cell(wanted_column *c, const csv_reader *r) {
  char room[LONGEST_NUMBER + 1];
  const char *cell = as_number(r, c->place, room);
  key_pattern key;
  c->as->bytes += (int64_t)csv_cell_length(r, c->place);
  if (cell && !*cell) {
    ++c->nulls;
  } else if (c->as->key) {
    return; // the rest only finds the type
  } else if (cell && is_number(cell)) {
    ++c->numbers;
    c->misses_signed |= !is_spelled_as_integer(cell) || !key_parse(SORTLAB_I64, cell, &key, true);
    c->misses_unsigned |= !is_spelled_as_integer(cell) || !key_parse(SORTLAB_U64, cell, &key, true);
    c->beyond_doubles = is_beyond_doubles(cell) ? r->where : c->beyond_doubles;
  } else {
    const bool is_gap = cell && marks_gap(cell), is_dressed = cell && is_dressed_number(cell);
    c->dressed += is_dressed;
    c->words += !is_gap && !is_dressed;
    if (!c->doubtful.file || (!is_gap && marks_gap(c->doubtful_cell))) {
      c->doubtful = r->where;
      snprintf(c->doubtful_cell, sizeof c->doubtful_cell, "%s", r->cells[c->place]);
    }
  }
}

static sortlab_key type_of(const wanted_column *c) {
  if (c->as->key)
    return c->as->key;
  if (c->doubtful.file && c->numbers + c->dressed > c->words)
    fail_at(c->doubtful,
            "column '%s' looks like numbers, but '%s' is none. Write plain numbers with a decimal point, and "
            "leave "
            "a null's cell empty; or order it as text, by %s:string",
            c->name, c->doubtful_cell, c->name);
  if (c->doubtful.file || c->numbers == 0)
    return SORTLAB_STRING;
  if (c->misses_signed && c->misses_unsigned && c->beyond_doubles.file)
    fail_at(c->beyond_doubles,
            "f64 would round this integer, and column '%s' fits neither i64 nor u64; choose a type, as in "
            "%s:i128",
            c->name, c->name);
  return !c->misses_signed ? SORTLAB_I64 : !c->misses_unsigned ? SORTLAB_U64 : SORTLAB_F64;
}

static void allocate_column(const wanted_column *c, int64_t rows, array *parts) {
  sortlab_column *as = c->as;
  as->key = type_of(c);
  as->has_validity = c->nulls > 0;
  as->bytes = as->key == SORTLAB_STRING ? as->bytes : 0;
  as->wide_offsets = as->bytes > INT32_MAX;
  parts[SORTLAB_COLUMN_DATA] =
      as->key == SORTLAB_STRING ? array_new(as->bytes, 1) : array_new(rows, sortlab_key_bytes(as->key));
  if (as->key == SORTLAB_STRING)
    key_store(parts[SORTLAB_COLUMN_OFFSETS] = array_new(rows + 1, as->wide_offsets ? 8 : 4), 0, 0);
  if (as->has_validity)
    memset((parts[SORTLAB_COLUMN_VALIDITY] = array_new((rows + 7) / 8, 1)).data, 0, (size_t)(rows + 7) / 8);
}

static void store_cell(const wanted_column *c, const csv_reader *r, int64_t row, const array *parts) {
  const size_t length = csv_cell_length(r, c->place);
  bool is_null = length == 0;
  if (c->as->key == SORTLAB_STRING) {
    const int64_t start = offset_at(parts[SORTLAB_COLUMN_OFFSETS], row);
    memcpy(array_at(parts[SORTLAB_COLUMN_DATA], start), r->cells[c->place], length);
    key_store(parts[SORTLAB_COLUMN_OFFSETS], row + 1, (key_pattern)start + length);
  } else {
    char room[LONGEST_NUMBER + 1];
    const char *cell = as_number(r, c->place, room);
    key_pattern key = 0;
    is_null = cell && !*cell;
    if (!is_null && !(cell && key_parse(c->as->key, cell, &key, true)))
      fail_at(r->where, "'%.60s' in column '%s' does not fit the type %s", r->cells[c->place], c->name,
              KEY_NAMES[c->as->key]);
    key_store(parts[SORTLAB_COLUMN_DATA], row, key);
  }
  if (c->as->has_validity)
    ((uint8_t *)parts[SORTLAB_COLUMN_VALIDITY].data)[row / 8] |= (uint8_t)(!is_null << row % 8);
}

table_file table_file_parse(file_view file, data_options options) {
  if (is_npy(file) || (options.format != FORMAT_AUTO && options.format < FORMAT_TEXT))
    fail("--order-by reads a table of delimited text, such as CSV, and '%s' is none", file.path);
  refuse_container(file);
  table_file t = {0};
  wanted_column wanted[SORTLAB_MOST_COLUMNS];
  char *terms = copy_string(options.order_by);
  parse_terms(terms, &t, wanted);
  csv_reader r = csv_open_exact(file, ',');
  const int cells = find_columns(&r, wanted, t.count, options.header);
  const csv_reader start = r;
  origin total = {0};
  int64_t empty_rows = 0;
  for (; next_row(&r, cells); ++t.rows) {
    static const char *const TOTALS[] = {"total", "total:", "totals", "grand total", NULL};
    if (!csv_is_empty_row(&r))
      total = cells > 1 && find_name(TOTALS, r.cells[0]) >= 0 ? r.where : (origin){0};
    empty_rows += csv_is_empty_row(&r);
    for (int i = 0; i < t.count; ++i)
      survey_cell(&wanted[i], &r);
  }
  if (total.file)
    fail_at(total, "the last line looks like a total, not a row; remove or rename it");
  if (empty_rows > 0)
    note("%" PRId64 " lines have only empty cells, and count as rows of nulls", empty_rows);

  text types = {0};
  for (int i = 0; i < t.count; ++i) {
    allocate_column(&wanted[i], t.rows, t.arrays + (size_t)i * SORTLAB_COLUMN_PARTS);
    text_add(&types, "%s '%s' as %s", i ? "," : "", wanted[i].name,
             t.columns[i].key == SORTLAB_STRING ? "strings" : KEY_NAMES[t.columns[i].key]);
  }
  r = start;
  for (int64_t row = 0; next_row(&r, cells); ++row)
    for (int i = 0; i < t.count; ++i)
      store_cell(&wanted[i], &r, row, t.arrays + (size_t)i * SORTLAB_COLUMN_PARTS);
  note("read %" PRId64 " rows of '%s', from line %d on:%s", t.rows, file.path, start.next_line, types.chars);
  text_free(&types);
  csv_close(&r);
  free(terms);
  return t;
}

void table_file_free(table_file *t) {
  for (int i = 0; i < COUNT_OF(t->arrays); ++i)
    array_free(&t->arrays[i]);
}
