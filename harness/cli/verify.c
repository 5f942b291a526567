#include "base/files.h"
#include "cli/request.h"
#include "run/verifier.h"

int command_verify(request *r) {
  if (r->quick && r->effort > 0)
    fail("--quick runs a short suite alone, so it takes no --effort");
  if (r->json)
    require_writable(r->json);
  verification *state = lasting_memory(sizeof *state);
  device on = start_worker(&r->worker, &r->sweep, 1, NULL, &state->planned);
  sweep_load_data(&r->sweep);
  if (r->nvtx && !on.api->enqueue_in_range)
    fail("--nvtx is for a profiler on the GPU, and the backend is %s", on.api->name);
  on.marks_calls = r->nvtx;
  const bool is_suite = r->sweep.axes[AXIS_N].count == 0;
  if (is_suite && r->sweep.total.count > 0)
    fail("--total needs --n");
  if (!is_suite && r->effort > 0)
    fail("with --n or --input, verify runs just those cases; `sortlab hunt` searches at given sizes");
  if (is_suite && on.timeout < 0 && on.api->abandon_slow_launches)
    on.api->abandon_slow_launches();
  if (r->quick && !is_suite)
    sweep_make_quick(&r->sweep);
  plan p = is_suite ? plan_conformance(&r->sweep, &on, r->quick) : plan_sweeps(&r->sweep, 1, &on, MAX_ITEMS);
  const double effort = r->effort >= 0 ? r->effort : !r->quick && !r->nvtx;
  verify_plan(&p, &on, (verify_options){&r->sweep, effort, r->fail_fast, effort > 0 || r->json}, state);
  const int status = verdict_report(&state->said, &p, &on, effort, r->json);
  plan_free(&p);
  device_close(&on);
  return status;
}
