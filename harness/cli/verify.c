#include "cli/request.h"
#include "results/table.h"
#include "run/runner.h"

#include <stdio.h>

static score print_scores(const plan *p, const score *scores) {
  score total = {0};
  text lines = {0};
  text_add(&lines, "op\tvariant\tverified\tfailed\tnote\n");
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count;
         ++who, ++scores) {
      if (scores->verified + scores->failed + scores->unsupported > 0)
        text_add(&lines, "%s\t%s\t%d\t%d\t%s\n", axis_name(AXIS_OP, who->variant->op), who->label,
                 scores->verified, scores->failed,
                 p->is_suite && scores->timed_out ? "its suite stopped at the timeout" : "");
      total.verified += scores->verified;
      total.failed += scores->failed;
      total.unsupported += scores->unsupported;
      total.left_out += scores->left_out;
    }
  print_aligned(lines.chars);
  text_free(&lines);
  return total;
}

// Configs share most of their code with their variant, so they are described only when no default is.
static void print_coverage(const plan *p) {
  bool has_default = false;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    has_default |= s->coverage.length > 0 && s->subjects.subjects[0].config == 0;
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    if (s->coverage.length > 0 && (s->subjects.subjects[0].config == 0 || !has_default))
      printf("%s\n", s->coverage.chars);
}

int command_verify(request *r) {
  bookmark *mark = lasting_memory(sizeof *mark);
  device on = start_worker(r, &r->sweep, 1, NULL, &mark->planned);
  sweep_load_data(&r->sweep);
  if (r->nvtx && !on.api->enqueue_in_range)
    fail("--nvtx is for a profiler on the GPU, and the backend is %s", on.api->name);
  on.marks_calls = r->nvtx;
  const bool suite = r->sweep.axes[AXIS_N].count == 0;
  if (suite && r->sweep.total.count > 0)
    fail("--total needs --n");
  if (suite && on.timeout < 0 && on.api->abandon_slow_launches)
    on.api->abandon_slow_launches();
  if (r->quick && !suite)
    sweep_make_quick(&r->sweep);
  plan p = suite ? plan_conformance(&r->sweep, &on, r->quick) : plan_sweeps(&r->sweep, 1, &on, MAX_ITEMS);
  run_plan(&p, &on, NULL, mark, r->fail_fast);
  print_coverage(&p);
  const int status = conclude(print_scores(&p, mark->scores), false);
  plan_free(&p);
  device_close(&on);
  return status;
}
