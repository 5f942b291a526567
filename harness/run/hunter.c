#include "run/hunter.h"

#include "base/clock.h"
#include "base/files.h"
#include "plan/conformance.h"
#include "report/progress.h"
#include "run/failure.h"
#include "run/verifier.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hunt *hunt_new(double seconds) {
  hunt *state = lasting_memory(sizeof *state);
  state->seconds = seconds;
  return state;
}

// As the files that `apply` reads, or as a table's arrays.
static void save_input(const char *out, const test_case *c) {
  static const char *const names[SORTLAB_FIRST_COLUMN] = {"keys.npy",         "values.npy", "right_keys.npy",
                                                          "right_values.npy", "flags.npy",  "table.npy",
                                                          "offsets.npy"};
  input in = input_generate(c);
  make_folders(out);
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role) {
    const sortlab_array items = sortlab_describe(&in.problem, SORTLAB_TWO_OUTPUTS, role);
    const char kind = (char)(items.key                                  ? npy_kind_of(items.key)
                             : in.problem.value == SORTLAB_VALUE_RECORD ? 'V'
                                                                        : 'u');
    const row_shape of_rows = {sortlab_rows_of(&in.problem, role) > 1, {in.problem.rows}};
    const int nth = (int)role - SORTLAB_FIRST_COLUMN;
    char *name = nth < 0 ? copy_string(names[role])
                         : formatted("column_%d%s.npy", nth / SORTLAB_COLUMN_PARTS,
                                     strchr(sortlab_about(role)->field, '.'));
    if (items.width > 0) {
      npy_write(draft_open(out, name), (npy_array){in.arrays[role], kind, of_rows, .n = in.problem.n});
      printf("wrote %s/%s\n", out, name);
    }
    free(name);
  }
  drafts_commit();
  input_free(&in);
}

static void report_slowest(const explorer *e, const char *out) {
  const backend *api = e->in.on->api;
  const char *unit = api->time_cold ? "us" : api->start_profile ? "instructions" : "comparisons";
  if (!e->found->slowest.is_set)
    fail("no case had a cost to maximise; on the emulator, a variant must count its comparisons");
  const test_case c = case_restore(&e->found->slowest);
  printf("the slowest of %d cases takes %s %.6g %s: ", e->found->verified, e->in.who->label, e->found->cost,
         unit);
  if (e->in.rival)
    printf("%.3g times as much as %s\n", e->found->ratio, e->in.rival->label);
  else
    printf("%.4g for each of its %" PRId64 " items\n", e->found->ratio, case_items(&c));
  text replay = {0};
  failure_add_command(&replay, e->in.on, e->in.who, &c, api->start_profile ? "profile" : "run");
  if (e->in.rival) {
    text_add(&replay, " --baseline ");
    text_add_shell(&replay, e->in.rival->label);
  }
  printf("  replay: %s\n", replay.chars);
  text_free(&replay);
  save_input(out, &c);
}

// A cost for each item is only fair among cases of one type. So that hunt starts from one parent, with the
// default on every axis that allows it.
static void keep_plainest_parent(explorer *e) {
  test_case *c = &e->parents[0].c;
  for (axis a = AXIS_COUNT - 1; a > AXIS_OP; --a) {
    test_case plainer = *c;
    plainer.at[a] = a == AXIS_N ? c->at[a] : AXES[a].fallback;
    *c = space_fit(&e->in, &plainer) ? plainer : *c;
  }
  e->parent_count = 1;
}

static void show_hunt(void *bar, const explorer *e, const test_case *c) {
  progress_of_search(bar, e->in.who->label, e->found->verified, c);
}

static void pursue(explorer *e, double seconds) {
  const uint64_t work = (uint64_t)(seconds * (double)SECOND);
  progress bar = progress_start(&(plan){0}, 0);
  e->show = show_hunt;
  e->viewer = &bar;
  if (e->found->running.is_set) // it killed the last worker, which has left a verdict
    explorer_try(e, (test_case[]){case_restore(&e->found->running)}, 0);
  if (!e->seeks_slow && !space_is_pinned(&e->in, AXIS_N)) {
    // The ladder also stops after a third of the time, since under the race checker its work takes longer.
    const double deadline = e->deadline;
    e->deadline -= seconds * 2 / 3;
    climb_ladders(e, work / 3);
    e->deadline = deadline;
  }
  while (!explorer_must_stop(e))
    search(e, work / 2 + 1, work / 2 + 1);
  progress_clear(&bar);
}

int hunt_run(hunt *state, const device *on, sweep *asked, bool seeks_slow, const char *out) {
  infer_op(asked, on->api);
  subject_list subjects = choose_subjects(asked, on->api, false);
  if (subjects.absent.length > 0)
    fail("hunt was given %s, which %s", subjects.absent.chars, why_absent(&subjects, on));
  if (subjects.count != 1 + (asked->baseline.name != NULL))
    fail("hunt takes one variant of one operation, and perhaps another as --baseline; give --op");
  const int own = subjects.subjects[0].is_baseline;
  state->planned = true;
  state->deadline = state->deadline > 0 ? state->deadline : seconds_now() + state->seconds;

  sweep of_any_size = *asked;
  text unused = {0};
  of_any_size.axes[AXIS_N].count = 0;
  case_list seeds = conformance_cases(&subjects.subjects[own], &of_any_size, true, on->api->is_gpu, &unused);
  if (seeds.count == 0)
    fail("the request selects no runnable case: it serves %s", subjects.subjects[own].variant->serves);
  outcome *result = &state->said.outcomes[0];
  explorer e = explorer_new(on, &subjects.subjects[own], asked, &seeds, &result->found);
  e.in.rival = subjects.count > 1 ? &subjects.subjects[!own] : NULL;
  e.seeks_slow = seeks_slow;
  e.deadline = state->deadline;
  explorer_adopt(&e, &seeds);
  if (e.parent_count == 0 && e.in.rival) { // the baseline serves none of them, so start from its own
    free(seeds.cases);
    seeds = conformance_cases(e.in.rival, &of_any_size, true, on->api->is_gpu, &unused);
    explorer_adopt(&e, &seeds);
  }

  const subject *narrower = e.in.rival ? e.in.rival : e.in.who;
  if (e.parent_count == 0)

    fail("the request selects no runnable case: %s serves %s", narrower->label, narrower->variant->serves);

  if (seeks_slow && !e.in.rival)
    keep_plainest_parent(&e);
  pursue(&e, state->seconds);

  if (result->found.failed.is_set)
    save_input(out, (test_case[]){report_search_failure(on, e.in.who, result, &state->said)});
  else if (seeks_slow)
    report_slowest(&e, out);
  else
    printf("%s was right on all %d cases, with n up to %" PRId64 "\n", e.in.who->label,
           result->found.verified, result->found.largest[0]);
  explorer_free(&e);
  free(seeds.cases);
  text_free(&unused);
  subjects_free(&subjects);
  return result->found.failed.is_set ? EXIT_VARIANT_FAILED : EXIT_VERIFIED;
}
