// Reading delimited text, as programs and spreadsheets write it.
#ifndef BASE_CSV_H
#define BASE_CSV_H

#include "base/fail.h"
#include "base/files.h"

enum { MAX_LINE_BYTES = 1 << 20, MAX_CELLS = 1 << 14 };

typedef struct csv_reader {
  const char *next, *end;
  char delimiter;    // a space stands for any run of spaces
  bool has_comments; // a record that starts with # then ends with its line, whatever quotes it holds
  bool is_exact;     // see csv_open_exact
  int next_line;
  // The latest record.
  origin where;
  char **cells, *chars;
  int count;
  bool terminated; // false if the file ended first
  bool starts_quoted;
  bool has_stray_quote; // one is left open, or text follows the one that closes a cell
  bool after_hash;      // whether it starts with a # outside quotes, if `has_comments`
} csv_reader;

// Skips a byte-order mark. The file must outlive the reader.
csv_reader csv_open(file_view file, char delimiter);

// For cells whose every byte counts. They keep their spaces, may hold zero bytes and have any length, and a
// blank line is a record. csv_cell_length gives the length of each.
csv_reader csv_open_exact(file_view file, char delimiter);

static inline size_t csv_cell_length(const csv_reader *reader, int cell) {
  return (size_t)(reader->cells[cell + 1] - reader->cells[cell] - 1);
}

// Reads the next record, passing over blank lines. Cells come unquoted, and without the spaces around them.
bool csv_next(csv_reader *reader);

// Whether the latest record is only delimiters, as a spreadsheet saves an empty row.
bool csv_is_empty_row(const csv_reader *reader);

// Makes `reader` go on from where `from` stands in the same file.
void csv_seek(csv_reader *reader, const csv_reader *from, char delimiter);

void csv_close(csv_reader *reader);

// A whole comma-separated file of ours, header first.
typedef struct table {
  const char **cells; // the header's, then each row's
  char *chars;
  int columns;
  int64_t rows;
  size_t *ends; // ends[k]: the bytes that the header and the first k rows take in the file
} table;

// With `may_be_torn`, a last record that has no line end is one that was being written, and is dropped.
table table_parse(file_view file, bool may_be_torn);

// The place of a column, or -1.
int table_column(const table *t, const char *name);

// Empty for the column -1.
static inline const char *table_at(const table *t, int64_t row, int column) {
  return column < 0 ? "" : t->cells[(row + 1) * t->columns + column];
}

static inline const char *table_cell(const table *t, int64_t row, const char *column) {
  return table_at(t, row, table_column(t, column));
}

void table_free(table *t);

#endif
