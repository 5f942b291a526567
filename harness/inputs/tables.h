// The tables of an order-by: generated, or the first rows of a user's. docs/tables.md describes the axes.
#ifndef INPUTS_TABLES_H
#define INPUTS_TABLES_H

#include "inputs/input.h"

// The columns follow from the case alone, so all its inputs have the same.
void tables_complete_problem(const test_case *c, sortlab_problem *p);
const char *tables_conflict(const test_case *c);
void tables_generate(const input_source *from, input *in);

static inline array column_part(const input *in, int column, sortlab_column_part part) {
  return in->arrays[sortlab_column_role(column, part)];
}

// Exchanges a row and the next one, in every column.
void table_swap_rows(input *in, int64_t row);

#endif
