// One line on a terminal that shows how far a run is, and how long it has to go.
#ifndef REPORT_PROGRESS_H
#define REPORT_PROGRESS_H

#include "plan/plan.h"

typedef struct progress {
  bool shown;
  int cases, cases_done;
  double work, work_done;
  double started, last_drawn;
} progress;

progress progress_start(const plan *p, int64_t last_done);

// Announces the next case.
void progress_next(progress *bar, const stage *s, const test_case *c);

// The same for a search, whose length is not known.
void progress_of_search(progress *bar, const char *name, int cases, const test_case *c);

// Wipes the line, so that something else can be printed.
void progress_clear(const progress *bar);

#endif
