// A comparison of two runs in words and tables, for a terminal or a pull request.
#ifndef REPORT_CHANGE_REPORT_H
#define REPORT_CHANGE_REPORT_H

#include "report/comparison.h"

typedef struct report_options {
  double margin;
  bool markdown;
  bool all_rows; // or Markdown has only the rows that changed, and only as many as fit in a GitHub comment
} report_options;

void print_change_report(const stored_run runs[2], const comparison *c, report_options options);

#endif
