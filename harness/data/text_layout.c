#include "data/text_layout.h"

#include "base/text.h"
#include "data/keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_LEADING_ROWS = 50, FIRST_YEAR = 1900, LAST_YEAR = 2100 };

bool is_number(const char *cell) {
  char *end;
  strtod(cell, &end);
  return end != cell && !*end;
}

bool is_spelled_as_integer(const char *cell) {
  const char *digits = cell + strspn(cell, "+-");
  return !strpbrk(digits, strncasecmp(digits, "0x", 2) == 0 ? ".pP" : ".eE");
}

bool is_beyond_doubles(const char *cell) {
  key_pattern key;
  if (!is_spelled_as_integer(cell) || !key_parse(SORTLAB_I128, cell, &key, true))
    return false;
  const key_pattern magnitude = (__int128)key < 0 ? -key : key;
  return (key_pattern)(double)magnitude != magnitude;
}

// In every language, a spreadsheet's error is a # and a word in capitals: #N/A, #NV, #DIV/0!, #¡VALOR!.
static bool is_error_cell(const char *cell) {
  return cell[0] == '#' && (isupper((unsigned char)cell[1]) || !isascii((unsigned char)cell[1])) &&
         !strpbrk(cell, " :abcdefghijklmnopqrstuvwxyz");
}

bool marks_gap(const char *cell) {
  static const char *const marks[] = {"", "NA", "N/A", "<NA>", "null", "none", "-", "?", NULL};
  return find_name(marks, cell) >= 0 || is_error_cell(cell);
}

bool stands_for_number(const char *cell) {
  static const char SIGNS[] = "+-.($\xE2\x88\x92"; // the last is the typographic minus
  return is_number(cell) || marks_gap(cell) || isdigit((unsigned char)cell[strspn(cell, SIGNS)]);
}

csv_reader text_open(file_view file, char delimiter) {
  csv_reader r = csv_open(file, delimiter);
  r.has_comments = true;
  return r;
}

bool text_is_comment(const csv_reader *r, const text_layout *l) {
  const char *first = r->cells[0];
  const bool is_label = l->has_labels && r->count == l->columns && !strchr("# ", first[1]);
  return r->after_hash && !is_label && !is_error_cell(first);
}

static int count_cells(const csv_reader *r, bool (*test)(const char *)) {
  int count = 0;
  for (int i = 0; i < r->count; ++i)
    count += test(r->cells[i]);
  return count;
}

static bool is_empty(const char *cell) { return !*cell; }

static bool has_decimal_comma(const char *cell) {
  return strchr(cell, ',') && !cell[strspn(cell, "+-0123456789.,")];
}

static bool is_year(const char *cell) {
  const long year = strlen(cell) == 4 && strspn(cell, "0123456789") == 4 ? strtol(cell, NULL, 10) : 0;
  return year >= FIRST_YEAR && year <= LAST_YEAR;
}

static const char *without_hash(const char *name) { return name + strspn(name, "# "); }

// The column that has this name, or -1.
static int column_named(const csv_reader *r, const char *name) {
  int column = -1;
  for (int i = 0; name && i < r->count; ++i)
    if (strcasecmp(without_hash(r->cells[i]), without_hash(name)) == 0) {
      if (column >= 0 && !is_number(name))
        fail_at(r->where, "2 columns are named '%s'; give --column a number", name);
      column = i;
    }
  return column;
}

bool text_next_row(csv_reader *r, const text_layout *l) {
  while (csv_next(r))
    if (!csv_is_empty_row(r) && !text_is_comment(r, l))
      return true;
  return false;
}

// A row, and the one below it, split at one delimiter. `below` has no cells at the end of the file.
typedef struct row_pair {
  csv_reader row, below;
} row_pair;

static bool read_pair(row_pair *p, const csv_reader *from, char delimiter) {
  csv_seek(&p->row, from, delimiter);
  if (!text_next_row(&p->row, &(text_layout){0}))
    return false;
  csv_seek(&p->below, &p->row, delimiter);
  if (!text_next_row(&p->below, &(text_layout){0}))
    p->below.count = 0;
  return true;
}

// Splits at the first of the delimiters that the row holds.
static bool read_pair_by_own_delimiter(row_pair *p, const csv_reader *from) {
  for (const char *delimiter = "\t;, "; *delimiter; ++delimiter) {
    if (!read_pair(p, from, *delimiter))
      return false;
    if (p->row.count > 1)
      break;
  }
  return true;
}

// Empty cells below a row that has them too only pad a title.
static bool has_data_below(const row_pair *p) {
  return p->below.count == 0 || count_cells(&p->below, is_number) > 0 ||
         (p->row.delimiter != ',' && count_cells(&p->below, has_decimal_comma) > 0) ||
         (count_cells(&p->below, marks_gap) > 0 && count_cells(&p->row, is_empty) == 0 &&
          p->below.count == p->row.count);
}

static bool starts_table(const row_pair *p) {
  return has_data_below(p) && (p->below.count == 0 || p->below.count == p->row.count);
}

// R writes a label before each row, and no name above those.
static bool has_row_names(const row_pair *p) {
  return p->below.count == p->row.count + 1 && count_cells(&p->row, stands_for_number) == 0 &&
         (p->below.starts_quoted || !stands_for_number(p->below.cells[0]));
}

// Reads the table's top row: the header that has the wanted name, or else the first row that starts a table.
static void find_top_row(row_pair *p, csv_reader at, const char *name) {
  const bool by_name = name && !is_number(name);
  csv_reader top = {0};
  bool found = false;
  for (int rows = 0; rows < MOST_LEADING_ROWS && read_pair_by_own_delimiter(p, &at); ++rows, at = p->row) {
    const bool may_be_header = starts_table(p) || (p->row.count > 1 && has_row_names(p)) ||
                               (strchr("\t;,", p->row.delimiter) && has_data_below(p));
    const bool has_name = by_name && may_be_header && column_named(&p->row, name) >= 0;
    if (!found || has_name)
      top = at;
    // Below a header of other names, the wanted one could only be a cell of the data.
    if (has_name || (starts_table(p) && (!by_name || count_cells(&p->row, is_number) == 0)))
      break;
    found |= starts_table(p);
  }
  if (!top.next)
    fail("'%s' holds no numbers", at.where.file);
  const bool fits_semicolons = read_pair(p, &top, ';') && p->row.count > 1 && starts_table(p);
  read_pair_by_own_delimiter(p, &top);
  if (fits_semicolons && p->row.delimiter == '\t')
    fail_at(p->row.where, "the line has both tabs and semicolons, so either could part its columns");
  if (p->row.count == 1) // so that a title with spaces in it is one cell
    read_pair(p, &top, '\n');
}

// pandas numbers its columns from 0, perhaps after an index with no name. Statistics have a column for each
// year.
static bool has_numbers_for_names(const row_pair *p) {
  const csv_reader *r = &p->row;
  const int numbers = count_cells(r, is_number), first = !*r->cells[0];
  bool counts_up = r->count > 1;
  for (int i = first; counts_up && i < r->count; ++i)
    counts_up = !r->cells[i][strspn(r->cells[i], "0123456789")] && is_number(r->cells[i]) &&
                strtol(r->cells[i], NULL, 10) == i - first;
  return (counts_up && (first || p->below.count > 0)) ||
         (numbers > 1 && count_cells(r, is_year) == numbers && p->below.count > 0 &&
          count_cells(&p->below, is_year) < numbers);
}

static bool has_word_above_number(const row_pair *p) {
  for (int i = 0; i < p->row.count && i < p->below.count; ++i)
    if (!stands_for_number(p->row.cells[i]) && is_number(p->below.cells[i]))
      return true;
  return false;
}

// Looks above the top row for a comment with a word for each column, as NumPy writes a header. Returns
// whether there is one, and sets the column if one has the name.
static bool find_comment_header(csv_reader r, int top_line, const char *name, text_layout *l) {
  bool found = false;
  if (r.delimiter == '\n')
    r.delimiter = ' ';
  while (csv_next(&r) && r.where.line < top_line) {
    csv_reader words = r;
    if (r.delimiter == ' ' && !*without_hash(r.cells[0])) {
      ++words.cells;
      --words.count;
    }
    if (r.after_hash && words.count == l->columns) {
      found = true;
      l->column = column_named(&words, name) >= 0 ? column_named(&words, name) : l->column;
    }
  }
  return found;
}

static _Noreturn void fail_for_column(const csv_reader *top, const char *wanted, const text_layout *l) {
  text names = {0};
  for (int i = 0; l->has_header && i < top->count; ++i)
    text_add(&names, "%s '%.40s'", i ? "," : "", top->cells[i]);
  if (!l->has_header)
    text_add(&names, " no names%s",
             l->delimiter == ',' ? "; if the commas mark decimals, write points instead" : "");
  if (wanted)
    fail("'%s' has no column '%s'; it has %d, with%s", top->where.file, wanted, l->columns, names.chars);
  fail("'%s' has %d columns, parted by '%s'; choose one with --column, by name or by number (it has%s)",
       top->where.file, l->columns, l->delimiter == '\t' ? "\\t" : (char[]){l->delimiter, 0}, names.chars);
}

// A row above the top one is a title, unless it has a number in the column: then it is damaged data, so the
// data starts there, and reading it says what is wrong.
static int first_line_of_data(csv_reader r, const csv_reader *top, const text_layout *l,
                              header_choice header) {
  origin above = {0};
  int cells_above = l->columns;
  while (text_next_row(&r, l) && r.where.line < top->where.line) {
    const char *cell = l->column < r.count ? r.cells[l->column] : "";
    if (header == HEADER_NO || (header == HEADER_AUTO && *cell && stands_for_number(cell)))
      return r.where.line;
    above = r.where;
    cells_above = r.count;
  }
  if (l->delimiter == ',' && !l->has_header && cells_above < l->columns)
    fail_at(above,
            "the line has %d cells, but the data has %d, so its commas could part columns or mark decimals; "
            "give each column a name, or write a decimal point",
            cells_above, l->columns);
  return l->has_header ? top->next_line : top->where.line;
}

text_layout text_layout_find(file_view file, data_options options) {
  const char *wanted = options.column;
  csv_reader start = text_open(file, ',');
  row_pair p = {text_open(file, ','), text_open(file, ',')};
  const csv_reader *top = &p.row;
  find_top_row(&p, start, options.header == HEADER_NO ? NULL : wanted);
  start.delimiter = top->delimiter;
  const csv_reader *data = p.below.count > 0 ? &p.below : top;
  text_layout l = {.delimiter = top->delimiter,
                   .columns = data->count < top->count ? data->count : top->count,
                   .column = -1,
                   .has_labels = top->count > 1 && !is_number(data->cells[0])};
  const long position = !wanted ? l.columns == 1 : is_number(wanted) ? strtol(wanted, NULL, 10) : 0;
  const bool is_position = position >= 1 && position <= l.columns;

  const int numbers = count_cells(top, is_number), named = column_named(top, wanted);
  const bool is_named = named >= 0 && named < l.columns;
  if (options.header != HEADER_NO) {
    const bool in_comment = find_comment_header(start, top->where.line, is_position ? NULL : wanted, &l);
    const bool has_words_only = numbers == 0 && !(is_position && stands_for_number(top->cells[position - 1]));
    l.has_header = has_words_only ||
                   (numbers < top->count && (has_numbers_for_names(&p) || (is_named && !is_position))) ||
                   (options.header == HEADER_YES && !in_comment);
    if (!l.has_header && !in_comment && numbers > 0 &&
        (has_word_above_number(&p) || has_numbers_for_names(&p)))
      fail_at(top->where, "the line could be a header or data; say which with --header yes or --header no");
  }

  if (l.has_header && is_named) {
    l.has_labels |= has_row_names(&p);
    l.columns += has_row_names(&p);
    l.column = named + has_row_names(&p);
    l.first_line = top->next_line;
  } else {
    l.column = is_position ? (int)position - 1 : l.column;
    if (l.column < 0)
      fail_for_column(top, wanted, &l);
    l.first_line = first_line_of_data(start, top, &l, options.header);
  }
  csv_close(&start);
  csv_close(&p.row);
  csv_close(&p.below);
  return l;
}
