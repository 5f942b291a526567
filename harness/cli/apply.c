#include "check/watch.h"
#include "cli/request.h"
#include "run/applier.h"

int command_apply(request *r) {
  if (!r->out)
    fail("apply needs --out, the folder to write to");
  require_unused_folder(r->out);
  if (r->values.count > 2)
    fail("--values is given more than twice");
  bool *planned = lasting_memory(sizeof *planned);
  device on = start_worker(&r->worker, &r->sweep, 1, NULL, planned);
  *planned = true;
  const dataset *data = &r->sweep.data;
  const user_files files = {
      {data->paths[0], data->paths[1]},
      {r->values.count > 0 ? r->values.at[0] : NULL, r->values.count > 1 ? r->values.at[1] : NULL},
      r->flags,
      r->threshold,
      data->options};
  const int status = apply_to_files(&on, &r->sweep, files, r->out);
  device_close(&on);
  return status;
}
