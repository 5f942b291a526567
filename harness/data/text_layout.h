// Where the keys of a text file are: its delimiter, its header and the chosen column. docs/data.md lists the
// rules.
#ifndef DATA_TEXT_LAYOUT_H
#define DATA_TEXT_LAYOUT_H

#include "base/csv.h"
#include "data/data_file.h"

typedef struct text_layout {
  char delimiter;
  int columns, column; // `column` counts from 0
  int first_line;      // of the data
  bool has_header;     // other than a comment
  bool has_labels;     // whether the first column is text, which may start with #
} text_layout;

text_layout text_layout_find(file_view file, data_options options);

csv_reader text_open(file_view file, char delimiter);
bool text_is_comment(const csv_reader *record, const text_layout *layout);
// Reads the next record that is neither a comment nor an empty row.
bool text_next_row(csv_reader *reader, const text_layout *layout);

bool is_number(const char *cell);
bool is_spelled_as_integer(const char *cell);
// Whether a cell is an integer that a double would round.
bool is_beyond_doubles(const char *cell);
// Whether a cell is empty, or a mark such as NA for a missing number.
bool marks_gap(const char *cell);
// Whether a cell is a number, or a damaged or missing one, and so is not a word of a title.
bool stands_for_number(const char *cell);

#endif
