#include "run/applier.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"
#include "check/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static test_case chosen_axes(const sweep *s) {
  test_case c = {.offsets = s->offsets.path ? &s->offsets : NULL};
  for (axis a = 0; a < AXIS_COUNT; ++a) {
    if (s->axes[a].count > 1)
      fail("apply runs once, so --%s takes one value", AXES[a].option);
    c.at[a] = s->axes[a].count ? s->axes[a].values[0] : NOT_APPLICABLE;
  }
  if (s->total.count > 0 || s->samples.count > 0 || s->baseline.name)
    fail("--total, --samples and --baseline apply to sweeps, not to apply");
  if (s->data.shuffle)
    fail("--shuffle applies to sweeps; apply keeps the order of the file, to which its indices and rows "
         "refer");
  return c;
}

// The variant writes nothing outside the segments. In the files, those items are as the reference left them.
static void restore_unwritten(array output, const answer *a, sortlab_role role) {
  const size_t front = (size_t)(a->unwritten_front * output.width);
  const size_t back = (size_t)(a->unwritten_back * output.width), end = array_bytes(output) - back;
  if (front + back == 0)
    return;
  copy_bytes(output.data, a->arrays[role].data, front);
  copy_bytes((char *)output.data + end, (const char *)a->arrays[role].data + end, back);
}

// The files get their names only once all of them are whole.
static void save_outputs(const char *folder, const user_input *u, const trial *t) {
  array outputs[SORTLAB_ROLE_COUNT] = {0};
  const answer *right = &workspace_expectation(t->space, 0, t->who->variant)->host;
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role) {
    outputs[role] = trial_download(t, role, 0);
    restore_unwritten(outputs[role], right, role);
  }
  if (right->unwritten_front + right->unwritten_back > 0)
    note("%" PRId64 " items lie outside the segments, and keep their places",
         right->unwritten_front + right->unwritten_back);
  const bool is_ragged = sortlab_is_segmented(&t->problem);
  output_file files[MOST_OUTPUT_FILES];
  const int count = OPERATIONS[t->problem.op]->output_files(outputs, t->who->variant->layout, files);
  make_folders(folder);
  for (const output_file *file = files; file < files + count; ++file) {
    const npy_array contents = {.items = file->items,
                                .kind = (char)(file->holds_keys ? u->key_kind : u->value_kind),
                                .of_rows = is_ragged && sortlab_rows_of(&t->problem, SORTLAB_KEYS_OUT) >= 0
                                               ? (row_shape){1, {t->problem.segments}}
                                               : u->of_rows,
                                .n = right->slots};
    if (file->items.width > 0)
      npy_write(draft_open(folder, file->name), contents);
  }
  drafts_commit();
  for (const output_file *file = files; file < files + count; ++file)
    if (file->items.width > 0)
      printf("wrote %s/%s (%" PRId64 " items)\n", folder, file->name, file->items.count);
  for (sortlab_role role = SORTLAB_FIRST_OUTPUT; role < SORTLAB_ROLE_COUNT; ++role)
    array_free(&outputs[role]);
}

// The output of a run on the user's own input, after the variant has passed its checks.
static bool verify_and_run(trial *t, const test_case *c) {
  if (!trial_verify(t, c))
    return false;
  trial_reset(t, 0, 0, 1);
  trial_enqueue(t, t->space->on->info.stream);
  return trial_inspect(t);
}

// A table is read as a sweep reads it.
static user_input table_input(sweep *asked, user_files files) {
  if (!files.keys[0] || files.values[0] || files.flags || files.threshold || asked->axes[AXIS_N].count > 0)
    fail("an order_by takes one --input, whole, and no --values, --flags or --threshold");
  sweep_load_data(asked);
  const case_list only = sweep_cases(asked);
  const user_input u = {input_generate(only.cases), only.cases[0], .value_kind = 'u'};
  free(only.cases);
  return u;
}

int apply_to_files(const device *on, sweep *asked, user_files files, const char *out) {
  if (asked->variant_count == 0)
    sweep_set(asked, "variant", "auto", (origin){0});
  infer_op(asked, on->api);
  sweep_load_offsets(asked);
  const test_case chosen = chosen_axes(asked);
  subject_list subjects = choose_subjects(asked, on->api, false);
  if (subjects.absent.length > 0)
    fail("apply was given %s, which %s", subjects.absent.chars, why_absent(&subjects, on));
  if (subjects.count != 1)
    fail("apply runs one variant, and --variant selects %d", subjects.count);

  const bool has_table = case_operation(&chosen)->takes_table || files.options.order_by;
  const user_input u = has_table ? table_input(asked, files) : user_input_load(files, chosen);
  trial t = trial_new(&subjects.subjects[0], u.in.problem, &u.as_case);
  workspace w = workspace_new(on, u.in, &chosen, false, t.scratch_bytes, 1);
  t.space = &w;
  const bool verified = verify_and_run(&t, &u.as_case);
  if (t.status == TRIAL_UNSUPPORTED)
    fail("%s cannot run on this input: %s", t.who->label, t.finding.chars);
  if (verified) {
    printf("%s (path %s): verified\n", t.who->label, t.result.path);
    save_outputs(out, &u, &t);
  } else {
    fprintf(stderr, "%s: %s: %s\nnothing was written\n", t.who->label, TRIAL_STATUS_NAMES[t.status],
            t.finding.chars);
  }
  trial_free(&t);
  workspace_free(&w);
  subjects_free(&subjects);
  return verified ? EXIT_VERIFIED : EXIT_VARIANT_FAILED;
}
