// Reading a run back from its folder.
#ifndef RESULTS_STORED_RUN_H
#define RESULTS_STORED_RUN_H

#include "base/csv.h"
#include "results/description.h"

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

void stored_run_free(stored_run *run);

#endif
