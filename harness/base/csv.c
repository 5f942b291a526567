#include "base/csv.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

csv_reader csv_open(file_view file, char delimiter) {
  const bool marked = file.bytes >= 3 && memcmp(file.at, "\xEF\xBB\xBF", 3) == 0;
  return (csv_reader){.next = file.at + (marked ? 3 : 0),
                      .end = file.at + file.bytes,
                      .delimiter = delimiter,
                      .next_line = 1,
                      .where = {file.path},
                      .cells = array_new(MAX_CELLS + 1, sizeof(char *)).data,
                      .chars = array_new(MAX_LINE_BYTES + 2, 1).data};
}

csv_reader csv_open_exact(file_view file, char delimiter) {
  csv_reader r = csv_open(file, delimiter);
  free(r.chars);
  r.chars = allocate_zeroed(file.bytes + 2, 1);
  r.is_exact = true;
  return r;
}

// The next character, with each kind of line end as \n and a no-break space as a space.
static char take(csv_reader *r) {
  const char c = *r->next++;
  const bool more = r->next < r->end;
  if (c == '\0' && (!r->is_exact || r->next_line == 1))
    fail_at(r->where, "this is not UTF-8 text: it holds NUL bytes, as UTF-16 and binary files do");
  if (c == '\xC2' && !r->is_exact && more && *r->next == '\xA0') {
    ++r->next;
    return ' ';
  }
  if (c != '\r' && c != '\n')
    return c;
  r->next += c == '\r' && more && *r->next == '\n';
  r->next_line += r->next_line < INT_MAX;
  return '\n';
}

static char *end_cell(csv_reader *r, char *start, char *to) {
  if (r->count == MAX_CELLS)
    fail_at(r->where, "the line has more than the limit of %d cells", MAX_CELLS);
  *to = '\0';
  start = r->is_exact ? start : trim(start);
  if (*start || r->delimiter != ' ')
    r->cells[r->count++] = start;
  return r->cells[r->count] = to + 1;
}

// Returns whether the record is one quoted cell, which is how a lone empty cell differs from a blank line.
static bool read_record(csv_reader *r) {
  char *start = r->chars, *to = start;
  bool quoted = false, blank = true, is_closed = false;
  r->where.line = r->next_line;
  r->count = 0;
  r->terminated = r->after_hash = r->starts_quoted = r->has_stray_quote = false;
  while (r->next < r->end && !r->terminated) {
    if (to - r->chars > MAX_LINE_BYTES && !r->is_exact)
      fail_at(r->where, "the line is longer than the limit of %d bytes%s", MAX_LINE_BYTES,
              quoted ? "; is a quote left open?" : "");
    const char c = take(r);
    r->after_hash |= r->has_comments && c == '#' && blank && r->count == 0;
    if (c == '"' && quoted && r->next < r->end && *r->next == '"') {
      *to++ = take(r);
    } else if (c == '"' && (quoted || blank)) {
      is_closed = quoted;
      quoted = !quoted;
      to = quoted && r->is_exact ? start : to;
      r->starts_quoted |= r->count == 0;
      blank = false;
    } else if (c == '\n' && (!quoted || r->after_hash)) {
      r->terminated = true;
    } else if (!quoted && c == r->delimiter) {
      start = to = end_cell(r, start, to);
      blank = true;
      is_closed = false;
    } else {
      r->has_stray_quote |= is_closed && c != ' ';
      *to++ = c;
      blank &= c == ' ';
    }
  }
  r->has_stray_quote |= quoted;
  end_cell(r, start, to);
  return r->count == 1 && !blank && !*r->cells[0] && to == start;
}

bool csv_next(csv_reader *r) {
  while (r->next < r->end)
    if (read_record(r) || r->is_exact || r->count > 1 || (r->count == 1 && *r->cells[0]))
      return true;
  return false;
}

bool csv_is_empty_row(const csv_reader *r) {
  for (int i = 0; i < r->count; ++i)
    if (*r->cells[i])
      return false;
  return r->count > 1;
}

void csv_seek(csv_reader *r, const csv_reader *from, char delimiter) {
  r->next = from->next;
  r->next_line = from->next_line;
  r->delimiter = delimiter;
}

void csv_close(csv_reader *r) {
  free(r->cells);
  free(r->chars);
}

table table_parse(file_view file, bool may_be_torn) {
  csv_reader r = csv_open(file, ',');
  table t = {.chars = array_new((int64_t)file.bytes + 1, 1).data};
  char *to = t.chars;
  size_t cells = 0, records = 0;
  while (csv_next(&r) && (r.terminated || !may_be_torn)) {
    if (csv_is_empty_row(&r))
      continue;
    if (records == 0)
      t.columns = r.count;
    if (r.count != t.columns)
      fail_at(r.where,
              "the row has %d cells, and the first line %d; the file must be comma-separated, header first",
              r.count, t.columns);
    for (int i = 0; i < r.count; ++i) {
      APPEND(t.cells, cells, to);
      to = stpcpy(to, r.cells[i] + (*r.cells[i] == '\'')) + 1; // undoes text_add_csv's guard
    }
    APPEND(t.ends, records, (size_t)(r.next - file.at));
  }
  t.rows = records > 0 ? (int64_t)records - 1 : 0;
  csv_close(&r);
  return t;
}

int table_column(const table *t, const char *name) {
  for (int i = 0; i < t->columns; ++i)
    if (strcasecmp(t->cells[i], name) == 0)
      return i;
  return -1;
}

void table_free(table *t) {
  free(t->cells);
  free(t->chars);
  free(t->ends);
}
