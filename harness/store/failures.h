// failures.csv: why each failed row of a run failed.
#ifndef STORE_FAILURES_H
#define STORE_FAILURES_H

#include "base/csv.h"

typedef struct stored_failure {
  const char *case_number, *variant, *status, *message, *replay;
  const char *shrunk; // lines of text; empty if it was not shrunk
} stored_failure;

table failures_read(const char *folder);
bool failures_have(const char *folder, const char *variant, const char *status);
void failures_add(const char *folder, stored_failure failure);

// Adds those of another run.
void failures_copy(const char *folder, const char *run);

#endif
