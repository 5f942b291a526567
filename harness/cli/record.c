// The commands that leave a run on disk: run, profile and experiment.
#include "base/home.h"
#include "cli/request.h"
#include "experiment/drawing.h"
#include "profile/kernel_costs.h"
#include "profile/ncu.h"
#include "report/page.h"
#include "report/summary.h"
#include "run/runner.h"
#include "store/folder_choice.h"
#include "store/provenance.h"
#include "store/sources.h"

#include <stdlib.h>

// What an experiment leaves to the emulator, which takes about a second for this many items.
enum { EMULATED_ITEMS = 1 << 16 };

static void describe_request(description *about, const request *r, bool is_experiment) {
  text part = {0}, joined = {0};
  if (r->shard.count > 0)
    text_add(&part, "%d/%d", r->shard.index, r->shard.count);
  for (int i = 0; is_experiment && i < r->sweep.variant_count; ++i)
    text_add(&joined, "%s%s", i ? " " : "", r->sweep.variants[i].name);
  description_set_json(about, "quick", "%s", r->quick ? "true" : "false");
  description_set_string(about, "shard", part.chars);
  description_set_string(about, "joined_variants", joined.chars);
  text_free(&part);
  text_free(&joined);
}

// Runs the sweeps of an experiment, or the one sweep of the request if `e` is null.
static int record(request *r, experiment *e, const char *out, bool is_profile) {
  sweep *sweeps = e ? e->sweeps : &r->sweep;
  const int count = e ? e->sweep_count : 1;
  text advice = {0};
  text_add(&advice, "the rows so far are kept; to go on, repeat the command with --resume and --out ");
  text_add_shell(&advice, out);
  bookmark *mark = lasting_memory(sizeof *mark);
  device on = start_worker(&r->worker, sweeps, count, is_profile ? NULL : advice.chars, &mark->planned);
  text_free(&advice);
  if (is_profile && !on.api->start_profile && !on.api->trace_cold)
    fail("the %s backend cannot profile; use --backend ptx or cuda", on.api->name);
  if (e)
    join_variants(sweeps, count, &r->sweep, on.api);
  for (sweep *s = sweeps; s < sweeps + count; ++s) {
    if (e && r->sweep.data.file_count > 0)
      sweep_replace_input(s, &r->sweep);
    sweep_load_data(s);
    if (r->quick)
      sweep_make_quick(s);
  }
  plan p = plan_sweeps(sweeps, count, &on, e && !on.api->is_gpu ? EMULATED_ITEMS : MAX_ITEMS);
  description about = describe_run(&on, &p, e ? e->name : NULL, r->worker.arguments);
  describe_request(&about, r, e != NULL);
  if (r->shard.count > 0)
    plan_keep_shard(&p, r->shard);

  run_folder folder = run_folder_open(out, about, &p, r->resume, &mark->files);
  folder.is_profile = is_profile;
  if (e)
    experiment_save(e, out);
  sources_keep(out, on.loads);
  run_plan(&p, &on, &folder, mark);
  run_folder_close(&folder);
  plan_free(&p);
  device_close(&on);
  return summarise_run(out, r->shard.count > 0);
}

int command_run(request *r) {
  char *out = choose_run_folder(r->out, "run", r->resume);
  const int status = record(r, NULL, out, false);
  free(out);
  return status;
}

// Asking CUDA would initialise it, which must wait for the worker.
static bool has_usable_gpu(void) {
  return file_exists(program_folder(), "libsortlab_cuda.so") &&
         (path_exists("/dev/nvidiactl") || path_exists("/dev/dxg"));
}

int command_profile(request *r) {
  r->worker.backend = r->worker.backend == BACKEND_AUTO && (r->worker.architecture > 0 || !has_usable_gpu())
                          ? BACKEND_PTX
                          : r->worker.backend;
  char *out = choose_run_folder(r->out, "profile", r->resume);
  const int status = record(r, NULL, out, true);
  const bool on_gpu = kernel_costs_are_timed(out);
  if (on_gpu && !r->no_counters)
    add_counters(r->worker.arguments + 1, out);
  kernel_costs_print(out);
  if (on_gpu)
    print_ncu_command(r->worker.loads, out);
  if (!r->no_figures && file_exists(out, "kernels.csv"))
    draw_figures(&(experiment){0}, (paths){&(const char *){out}, 1}, NULL);
  free(out);
  return status;
}

int command_experiment(request *r) {
  if (r->sweep.data.file_count == 0 && r->sweep.axes[AXIS_KEY].count > 0 && !sweep_has_user_key(&r->sweep))
    fail("an experiment takes --key only as `user`, or to state the type of an --input");
  if (r->sweep.data.file_count == 0)
    sweep_load_data(&r->sweep); // refuses the options that need an input
  experiment e = experiment_load(r->operands.at[0]);
  if (e.sweep_count == 0)
    fail("'%s' has no sweep to run; draw its figures with: sortlab plot DIR --experiment FILE", e.path);
  if (sweep_has_user_key(&r->sweep))
    experiment_take_user_key(&e);
  char *out = choose_run_folder(r->out, e.name, r->resume);
  const int status = record(r, &e, out, false);
  if (r->shard.count == 0)
    draw_or_advise(&e, out, r->no_figures);
  if (r->shard.count == 0 && !r->no_figures)
    page_write_or_advise(out);
  experiment_free(&e);
  free(out);
  return status;
}
