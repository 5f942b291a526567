// The last words of a command: what was verified, and the exit status that follows from it.
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include <stdbool.h>

typedef struct score {
  int verified, failed, unsupported, left_out;
  bool timed_out;
} score;

// Prints the totals. Fails if nothing could run, unless that `may_be_so`, as in one shard of many.
int conclude(score total, bool may_be_so);

// Prints the tables of a finished run, and concludes.
int summarise_run(const char *folder, bool is_shard);

#endif
