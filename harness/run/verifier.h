// Verifying without a record: each subject's cases, and after a suite the ladder and the search.
#ifndef RUN_VERIFIER_H
#define RUN_VERIFIER_H

#include "run/verdict.h"

// All that a new worker must know to carry on. It lives in lasting memory.
typedef struct verification {
  bool planned; // so the notes on the plan have been printed
  int64_t cases_done;
  bool any_failed;
  verdicts said;
} verification;

typedef struct verify_options {
  const sweep *pinned;
  double effort; // 0 for the listed cases alone
  bool fail_fast, lists_lines;
} verify_options;

// Each trial is verified, counted, probed and scored, and a subject's first failure is shrunk.
void verify_plan(plan *p, const device *on, verify_options options, verification *state);

// Prints the failure that a search has found, shrunk, and returns the shrunk case.
test_case report_search_failure(const device *on, const subject *who, outcome *own, verdicts *said);

#endif
