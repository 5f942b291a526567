#include "report/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

// A case costs something for its items and something for being a case.
static double work_of(const test_case *c, bool on_gpu) {
  return (double)case_items(c) + (on_gpu ? 2e6 : 200);
}

progress progress_start(const plan *p, int64_t last_done) {
  progress bar = {.shown = isatty(STDERR_FILENO), .cases = p->case_count, .started = seconds_now()};
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (int i = 0; i < s->cases.count; ++i)
      if (s->cases.cases[i].number > last_done)
        bar.work += work_of(&s->cases.cases[i], s->on_gpu);
      else
        bar.cases_done++;
  return bar;
}

void progress_next(progress *bar, const stage *s, const test_case *c) {
  const double now = seconds_now();
  bar->cases_done++;
  if (bar->shown && now - bar->last_drawn > 0.1) {
    bar->last_drawn = now;
    fprintf(stderr, "\r\033[K%d/%d  %.28s %s n=%" PRId64, bar->cases_done, bar->cases, s->name,
            axis_name(AXIS_KEY, case_value(c, AXIS_KEY)), c->at[AXIS_N]);
    if (bar->work_done > 0) {
      const long left = (long)((now - bar->started) * (bar->work / bar->work_done - 1));
      fprintf(stderr, "  %ld:%02ld left", left / 60, left % 60);
    }
  }
  bar->work_done += work_of(c, s->on_gpu);
}

void progress_of_search(progress *bar, const char *name, int cases, const test_case *c) {
  const double now = seconds_now();
  if (bar->shown && now - bar->last_drawn > 0.1) {
    bar->last_drawn = now;
    fprintf(stderr, "\r\033[Ksearching %.28s: %d cases passed; %s n=%" PRId64 " rows=%" PRId64, name, cases,
            axis_name(AXIS_KEY, case_value(c, AXIS_KEY)), c->at[AXIS_N], c->at[AXIS_ROWS]);
  }
}

void progress_clear(const progress *bar) {
  if (bar->shown)
    fputs("\r\033[K", stderr);
}
