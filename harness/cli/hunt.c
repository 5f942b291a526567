#include "base/files.h"
#include "cli/request.h"
#include "run/hunter.h"

int command_hunt(request *r) {
  enum { USUAL_SECONDS = 60 };
  static const char *const kinds[] = {"wrong", "slow", NULL};
  if (!r->sought || !r->out || r->sweep.variant_count != 1)
    fail("hunt needs one --variant, --for wrong or --for slow, and --out, the folder to write to");
  if (find_name(kinds, r->sought) < 0)
    fail_unknown((origin){0}, "--for", r->sought, kinds);
  const bool seeks_slow = find_name(kinds, r->sought) == 1;
  if (r->sweep.data.file_count > 0 || r->sweep.offsets.path || r->sweep.total.count > 0 ||
      r->sweep.samples.count > 0)
    fail("hunt makes its own inputs, so it takes no --input, --offsets, --total or --samples");
  if (r->sweep.baseline.name && !seeks_slow)
    fail("--baseline applies to --for slow");
  require_unused_folder(r->out);
  hunt *state = hunt_new(r->seconds < 0 ? USUAL_SECONDS : r->seconds);
  device on = start_worker(&r->worker, &r->sweep, 1, NULL, &state->planned);
  const int status = hunt_run(state, &on, &r->sweep, seeks_slow, r->out);
  device_close(&on);
  return status;
}
