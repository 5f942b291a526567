// The commands that carry out a plan: verify, run and experiment.
#include "cli/request.h"
#include "results/table.h"
#include "run/runner.h"

#include <stdlib.h>
#include <time.h>

// What an experiment leaves to the emulator, which takes about a second for this many items.
enum { EMULATED_ITEMS = 1 << 16 };

static int conclude(outcome *o) {
  printf("\n%d verified, %d failed, %d unsupported\n", o->verified, o->failed, o->unsupported);
  free(o->rows);
  if (o->verified + o->failed == 0)
    fail("the request selects no runnable case: its inputs hold NaNs, or its mode needs graph capture, and "
         "these variants declare neither (see `sortlab list`)");
  return o->failed > 0 ? EXIT_VARIANT_FAILED : EXIT_VERIFIED;
}

static void print_verdicts(const outcome *o) {
  text lines = {0};
  text_add(&lines, "op\tvariant\tverified\tfailed\n");
  bool *printed = allocate_zeroed((size_t)o->row_count, sizeof(bool));
  for (int first = 0; first < o->row_count; ++first) {
    if (printed[first])
      continue;
    const subject *who = o->rows[first].who;
    int verified = 0, failed = 0;
    for (int i = first; i < o->row_count; ++i)
      if (o->rows[i].who == who) {
        printed[i] = true;
        verified += o->rows[i].status == TRIAL_OK;
        failed += o->rows[i].status != TRIAL_OK && o->rows[i].status != TRIAL_UNSUPPORTED;
      }
    text_add(&lines, "%s\t%s\t%d\t%d\n", axis_name(AXIS_OP, who->variant->op), who->label, verified, failed);
  }
  print_aligned(lines.chars);
  free(printed);
  text_free(&lines);
}

int command_verify(request *r) {
  const device on = device_open(r->backend);
  const bool suite = r->sweep.axes[AXIS_N].count == 0;
  if (suite && r->sweep.total.count > 0)
    fail("--total needs --n");
  if (r->quick && !suite)
    sweep_make_quick(&r->sweep);
  plan p = suite ? plan_conformance(&r->sweep, &on, r->quick) : plan_sweeps(&r->sweep, 1, &on, MAX_ITEMS);
  outcome o = run_plan(&p, &on, NULL);
  print_verdicts(&o);
  const int status = conclude(&o);
  plan_free(&p);
  return status;
}

// The folder that the user named, or else a new one under results/.
static char *output_folder(const request *r, const char *name) {
  if (r->out) {
    require_unused_folder(r->out);
    return copy_string(r->out);
  }
  char stamp[32];
  const time_t now = time(NULL);
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
  char *path = formatted("results/%s-%s", name, stamp);
  for (int attempt = 2; path_exists(path); ++attempt) {
    free(path);
    path = formatted("results/%s-%s-%d", name, stamp, attempt);
  }
  return path;
}

// Runs the sweeps of an experiment, or the one sweep of the request if `e` is null.
static int record(request *r, experiment *e, const char *out) {
  sweep *sweeps = e ? e->sweeps : &r->sweep;
  const int count = e ? e->sweep_count : 1;
  for (int i = 0; r->quick && i < count; ++i)
    sweep_make_quick(&sweeps[i]);
  const device on = device_open(r->backend);
  plan p = plan_sweeps(sweeps, count, &on, e && !device_keeps_time(&on) ? EMULATED_ITEMS : MAX_ITEMS);

  run_folder folder = run_folder_open(out, &on, &p, e ? e->name : NULL, r->arguments);
  if (e)
    write_file(out, "experiment.ini", e->source);
  outcome o = run_plan(&p, &on, &folder);
  run_folder_close(&folder, !o.device_lost);
  for (int first = 0, end = 0; first < o.row_count; first = end) {
    while (end < o.row_count && o.rows[end].sweep == o.rows[first].sweep)
      ++end;
    print_rows(o.rows + first, end - first);
  }
  const int status = conclude(&o);
  printf("results: %s/results.csv\n", out);
  plan_free(&p);
  return status;
}

int command_run(request *r) {
  char *out = output_folder(r, "run");
  const int status = record(r, NULL, out);
  free(out);
  return status;
}

int command_experiment(request *r) {
  experiment e = experiment_load(r->operand);
  char *out = output_folder(r, e.name);
  const int status = record(r, &e, out);
  if (e.figure_count > 0 && (r->no_figures || !draw_figures(&e, out, NULL))) {
    text command = {0};
    text_add_shell(&command, out);
    printf("no figures were drawn, and the results are kept; draw them later with: make figures RUN=%s\n",
           command.chars);
    text_free(&command);
  }
  experiment_free(&e);
  free(out);
  return status;
}
