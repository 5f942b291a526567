// Reading a run back from its folder.
#ifndef STORE_STORED_RUN_H
#define STORE_STORED_RUN_H

#include "base/csv.h"
#include "base/text.h"
#include "measure/stats.h"
#include "store/description.h"

#define MAX_RESULTS_BYTES ((size_t)1 << 34)

typedef struct stored_run {
  const char *path;
  description about;
  table results, samples;
} stored_run;

// One of a run's tables; empty if the file is missing.
table stored_table(const char *folder, const char *name, bool may_be_torn);

// Fails if the folder is not a run. An unfinished run gives the rows that it has.
stored_run stored_run_read(const char *path);

static inline bool stored_run_is_complete(const stored_run *run) {
  return description_is(&run->about, "complete", "true");
}

// The number in a cell, or `otherwise` if it is empty. Anything else is an error.
double stored_number(const stored_run *run, int64_t row, const char *column, double otherwise);

bool stored_status_is(const stored_run *run, int64_t row, const char *status);

// Whether a cell of a case column is empty or at the axis's default, as in a run from before the axis was
// added.
bool is_default_cell(int column, const char *cell);

// Adds text that is the same for two rows just if their cases are. A file counts by its hash, and not by its
// name, and the name of the sweep does not count.
void stored_add_case_key(text *key, const stored_run *run, int64_t row);

// A new list with each row's GPU times, as text; null for the rows that have none.
const char **stored_samples(const stored_run *run);

// Reads such a text, which may be null, and returns the number of samples.
int parse_samples(const char *samples, double times_us[MOST_SAMPLES]);

void stored_run_free(stored_run *run);

#endif
