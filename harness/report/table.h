// Tables for people.
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "base/csv.h"
#include "base/text.h"

// Prints tab-separated lines with their columns aligned. Columns that are empty below the header are dropped.
void print_aligned(const char *lines);

// Adds the same as a Markdown table.
void add_markdown_table(text *to, const char *lines);

// Adds a cell and a tab. Large powers of two are written as such.
void add_cell(text *to, const char *cell);

// Prints the results sweep by sweep. A long sweep is cut down to the leading variant of some of its cases.
void print_results(const table *results);

#endif
