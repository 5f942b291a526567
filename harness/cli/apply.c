// Running one variant once on a user's files. Its output is written only after it has been verified.
#include "base/files.h"
#include "check/trial.h"
#include "cli/request.h"
#include "inputs/user_input.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static test_case chosen_axes(const sweep *s) {
  test_case c = {0};
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    if (s->axes[a].count > 1)
      fail("apply runs once, so --%s takes one value", AXES[a].option);
    c.at[a] = s->axes[a].count ? s->axes[a].values[0] : NOT_APPLICABLE;
  }
  if (s->total.count > 0 || s->samples.count > 0 || s->baseline.name)
    fail("--total, --samples and --baseline apply to sweeps, not to apply");
  return c;
}

static void save(const char *folder, const char *name, const user_input *u, bool keys, array items) {
  if (items.width == 0)
    return;
  const npy_array file = {items, (char)(keys ? u->key_kind : u->value_kind), u->has_rows, u->in.problem.rows,
                          u->in.problem.n};
  npy_write(folder, name, file);
  printf("wrote %s/%s (%" PRId64 " items)\n", folder, name, items.count);
}

// Whatever the layout, the rejected items get a file of their own, in input order.
static void save_partition(const char *folder, const user_input *u, const trial *t, output_role role) {
  const bool keys = role == OUT_KEYS;
  const sortlab_layout layout = t->who->variant->layout;
  array front = trial_download(t, role, 0), count = trial_download(t, OUT_SELECTED_COUNT, 0);
  array rejected = trial_download(t, keys ? OUT_REJECTED_KEYS : OUT_REJECTED_VALUES, 0), selected = front;
  if (layout != SORTLAB_TWO_OUTPUTS && front.width > 0) {
    selected.count = *(const int64_t *)count.data;
    rejected = array_copy(array_view(front, selected.count, front.count));
    if (layout == SORTLAB_REVERSED_REAR)
      array_reverse(rejected);
  }
  save(folder, keys ? "selected.npy" : "selected_values.npy", u, keys, selected);
  save(folder, keys ? "rejected.npy" : "rejected_values.npy", u, keys, rejected);
  array_free(&front);
  array_free(&rejected);
  array_free(&count);
}

static void save_outputs(const char *folder, const user_input *u, const trial *t) {
  make_folders(folder);
  for (output_role role = OUT_KEYS; role <= OUT_VALUES; ++role)
    if (t->problem.op == SORTLAB_PARTITION) {
      save_partition(folder, u, t, role);
    } else {
      array items = trial_download(t, role, 0);
      save(folder, role == OUT_KEYS ? "keys.npy" : "values.npy", u, role == OUT_KEYS, items);
      array_free(&items);
    }
}

int command_apply(request *r) {
  if (!r->out)
    fail("apply needs --out, the folder to write to");
  require_unused_folder(r->out);
  if (r->values.count > 2)
    fail("--values is given more than twice");
  bool *planned = lasting_memory(sizeof *planned);
  device on = start_worker(r, &r->sweep, 1, NULL, planned);
  *planned = true;
  if (r->sweep.variant_count == 0)
    sweep_set(&r->sweep, "variant", "auto", (origin){0});
  infer_op(&r->sweep, on.api);
  const test_case chosen = chosen_axes(&r->sweep);
  subject_list subjects = choose_subjects(&r->sweep, on.api, false);
  if (subjects.absent.length > 0)
    fail("only the cuda backend can run %s", subjects.absent.chars);
  if (subjects.count != 1)
    fail("apply runs one variant, and --variant selects %d", subjects.count);

  const dataset *data = &r->sweep.data;
  const user_files files = {
      {data->paths[0], data->paths[1]},
      {r->values.count > 0 ? r->values.at[0] : NULL, r->values.count > 1 ? r->values.at[1] : NULL},
      r->flags,
      r->threshold,
      data->options,
      data->shuffle};
  user_input u = user_input_load(files, chosen);
  trial t = trial_new(&subjects.subjects[0], u.in.problem, &u.as_case);
  workspace w = workspace_new(&on, &u.in, t.scratch_bytes, 1, (int)case_value(&chosen, AXIS_MISALIGN));
  t.space = &w;
  const bool verified = trial_verify(&t, (uint64_t)case_value(&chosen, AXIS_SEED));
  if (t.status == TRIAL_UNSUPPORTED)
    fail("%s cannot run on this input: %s", t.who->label, t.finding.chars);
  if (verified) {
    printf("%s (path %s): verified\n", t.who->label, t.result.path);
    save_outputs(r->out, &u, &t);
  } else {
    fprintf(stderr, "%s: %s: %s\nnothing was written\n", t.who->label, TRIAL_STATUS_NAMES[t.status],
            t.finding.chars);
  }
  trial_free(&t);
  workspace_free(&w);
  input_free(&u.in);
  subjects_free(&subjects);
  device_close(&on);
  return verified ? EXIT_VERIFIED : EXIT_VARIANT_FAILED;
}
