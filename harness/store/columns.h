// The columns of results.csv.
#ifndef STORE_COLUMNS_H
#define STORE_COLUMNS_H

#include "store/row.h"

// In order, and ended by null.
const char *const *column_names(void);

// The columns that together say what a row's case is. The axes come first, and the input's hash last.
enum { CASE_COLUMNS = AXIS_COUNT + 5 };
const char *case_column(int i);

// Adds one line of CSV.
void columns_add_row(text *to, const result_row *r, const char *backend_name);

#endif
