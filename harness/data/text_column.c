// Reads the keys in one column of a text file. Whatever could be read in two ways is an error.
#include "base/text.h"
#include "data/keys.h"
#include "data/text_layout.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool has_row_below(csv_reader r, const text_layout *l) { return text_next_row(&r, l); }

// The next cell of the column, or null.
static const char *next_cell(csv_reader *r, const text_layout *l) {
  while (csv_next(r)) {
    if (r->where.line < l->first_line || text_is_comment(r, l))
      continue;
    if (csv_is_empty_row(r)) {
      if (has_row_below(*r, l))
        fail_at(r->where, "column %d is empty; write nan, or remove the line", l->column + 1);
      return NULL;
    }
    if (r->count != l->columns)
      fail_at(r->where, "the line has %d cells, but the data has %d", r->count, l->columns);
    const char *cell = r->cells[l->column];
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
static sortlab_key survey(csv_reader *r, const text_layout *l, sortlab_key stated, int64_t *count) {
  bool fit_signed = true, fit_unsigned = true;
  origin beyond_doubles = {0}, total = {0};
  key_pattern key;
  for (const char *cell; (cell = next_cell(r, l)); ++*count) {
    total = l->column > 0 && strcasecmp(r->cells[0], "total") == 0 ? r->where : (origin){0};
    const bool is_integer = is_spelled_as_integer(cell);
    fit_signed = fit_signed && is_integer && key_parse(SORTLAB_I64, cell, &key, true);
    fit_unsigned = fit_unsigned && is_integer && key_parse(SORTLAB_U64, cell, &key, true);
    beyond_doubles = !beyond_doubles.file && is_beyond_doubles(cell) ? r->where : beyond_doubles;
  }
  if (total.file)
    fail_at(total, "the last line looks like a total, not a key; remove or rename it");
  if (stated || fit_signed || fit_unsigned)
    return stated ? stated : fit_signed ? SORTLAB_I64 : SORTLAB_U64;
  if (beyond_doubles.file)
    fail_at(beyond_doubles,
            "f64 would round this integer, and the column fits neither i64 nor u64; choose with --key");
  return SORTLAB_F64;
}

npy_array text_column_parse(file_view file, data_options options) {
  const text_layout l = text_layout_find(file, options);
  csv_reader r = text_open(file, l.delimiter);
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
  note("read %" PRId64 " %s numbers from column %d of '%s', from line %d on%s", count, KEY_NAMES[type],
       l.column + 1, file.path, l.first_line,
       l.first_line == 1 && options.header == HEADER_AUTO ? "; if that line is a header, give --header yes"
                                                          : "");
  return (npy_array){keys, npy_kind_of(type), .rows = 1, .n = count};
}
