// What `verify` says of each variant: its failures, how far it got, and what it could not check.
#ifndef RUN_VERDICT_H
#define RUN_VERDICT_H

#include "plan/plan.h"
#include "report/summary.h"
#include "search/explorer.h"

enum { MAX_SCORES = 1 << 14, MOST_REMARKS = 1 << 16 };

// One subject's.
typedef struct outcome {
  score score;
  findings found;
  int races; // failures whose output was right, after which the checks go on
  uint32_t habits;
  int skipped;          // cases of the suite, for want of effort
  int lines, lines_run; // of all the variant's configs, kept with the last of them
  bool is_done;
} outcome;

// A failure, or a line that never ran.
typedef struct remark {
  const outcome *of;
  trial_status status; // TRIAL_OK for a line
  char message[1024], replay[4096];
} remark;

// It lives in lasting memory.
typedef struct verdicts {
  outcome outcomes[MAX_SCORES]; // for each subject of each stage
  int remark_count;
  remark remarks[MOST_REMARKS];
} verdicts;

void verdict_add_failure(verdicts *v, const outcome *of, trial_status status, const char *message,
                         const char *replay);

// Notes the lines that have not run since this was last called.
void verdict_add_lines(verdicts *v, outcome *of, const device *on);

// Prints the verdicts, and writes them as JSON unless `json` is null. Returns the exit status.
int verdict_report(const verdicts *v, const plan *p, const device *on, double effort, const char *json);

#endif
