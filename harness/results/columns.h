// The columns of results.csv.
#ifndef RESULTS_COLUMNS_H
#define RESULTS_COLUMNS_H

#include "results/row.h"

// In order, and ended by null.
const char *const *column_names(void);

// Adds one line of CSV.
void columns_add_row(text *to, const row *r, const char *backend_name);

#endif
