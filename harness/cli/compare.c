// Comparing two runs, or two variants.
#include "cli/request.h"
#include "report/change_report.h"

#include <stdlib.h>
#include <string.h>

// Cuts up a list of V or V=W.
static int parse_choices(char *list, choice **choices) {
  int count = 0;
  for (char *item; (item = strsep(&list, ","));) {
    const char *before = trim(strsep(&item, "=")), *after = item ? trim(item) : before;
    if (!*before || !*after || strchr(after, '='))
      fail("--variant takes a name, or two as in warp_merge=block_radix@32x4");
    APPEND(*choices, count, (choice){{before, after}});
  }
  return count;
}

int command_compare(request *r) {
  text list = {0};
  for (int i = 0; i < r->compared.count; ++i)
    text_add(&list, "%s%s", i ? "," : "", r->compared.at[i]);
  choice *choices = NULL;
  const int choice_count = parse_choices(list.chars, &choices);
  stored_run runs[] = {stored_run_read(r->operands.at[0]), stored_run_read(r->operands.at[1])};
  const double margin = r->margin >= 0 ? r->margin / 100 : USUAL_MARGIN;
  const comparison c = compare_runs(runs, choices, choice_count, margin);
  bool regressed = false, overlap = false;
  for (const pairing *p = c.pairs; p < c.pairs + c.count; ++p) {
    regressed |= is_regression(p->change);
    overlap |= p->of[0].row >= 0 && p->of[1].row >= 0;
  }
  if (!overlap)
    fail("'%s' and '%s' have no case and variant in common; --variant V=W matches one variant with another",
         runs[0].path, runs[1].path);
  print_change_report(runs, &c, (report_options){margin, r->markdown, r->all});
  free(c.pairs);
  free(choices);
  text_free(&list);
  stored_run_free(&runs[0]);
  stored_run_free(&runs[1]);
  return regressed ? EXIT_VARIANT_FAILED : EXIT_VERIFIED;
}
