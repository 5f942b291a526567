// Tables for people.
#ifndef RESULTS_TABLE_H
#define RESULTS_TABLE_H

#include "results/row.h"

// Prints tab-separated lines with their columns aligned. Columns that are empty below the header are dropped.
void print_aligned(const char *lines);

// Prints the rows of one sweep. A long sweep is cut down to the leading variant of some of its cases.
void print_rows(const row *rows, int count);

#endif
