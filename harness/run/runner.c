#include "run/runner.h"

#include "profile/kernel_costs.h"
#include "report/progress.h"
#include "run/failure.h"
#include "run/shrink.h"
#include "store/failures.h"
#include "store/machine_code.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct runner {
  const device *on;
  run_folder *folder;
  progress bar;
} runner;

static result_row row_of(const stage *s, const test_case *c, const trial *t, const timing *own,
                         const timing *floor) {
  const bool ok = t->status == TRIAL_OK;
  result_row r = {.sweep = s->name,
                  .family = s->family,
                  .c = c,
                  .who = t->who,
                  .path = t->status == TRIAL_UNSUPPORTED ? NULL : t->result.path,
                  .route = t->route,
                  .habits = t->habits | t->promises,
                  .status = t->status,
                  .comparisons = ok ? t->comparisons : NOT_COUNTED,
                  .padding_comparisons = ok ? t->padding_comparisons : NOT_COUNTED,
                  .scratch_bytes = t->scratch_bytes,
                  .samples = own->count,
                  .throttled = own->throttled};
  if (r.comparisons >= 0 && case_operation(c)->comparison_bound)
    r.comparison_bound = case_operation(c)->comparison_bound(&t->space->draws[0].in);
  if (own->count > 0) {
    r.time_us = estimate_median(own->gpu_us, own->count);
    r.wall_us = estimate_median(own->wall_us, own->count).median;
    r.sm_mhz = estimate_median(own->sm_mhz, own->count).median;
    r.floor_us = estimate_median(floor->gpu_us, floor->count).median;
  }
  return r;
}

// The baseline is the one that the sweep names, or else the fastest peer.
static void add_speedups(result_row *rows, const timing *timings, int count) {
  bool named = false;
  for (int i = 0; i < count; ++i)
    named |= rows[i].who->is_baseline;
  int best = -1;
  for (int i = 0; i < count; ++i)
    if (rows[i].samples > 0 && (named ? rows[i].who->is_baseline : rows[i].who->promises & SORTLAB_PEER) &&
        (best < 0 || rows[i].time_us.median < rows[best].time_us.median))
      best = i;
  for (int i = 0; best >= 0 && i < count; ++i) {
    const int rounds = rows[i].samples < rows[best].samples ? rows[i].samples : rows[best].samples;
    if (rounds > 0) {
      rows[i].baseline = rows[best].who;
      rows[i].speedup = estimate_ratio(timings[best].gpu_us, timings[i].gpu_us, rounds);
    }
  }
}

// L2 can absorb the last writes of a run, so only a rate well above the peak is suspect.
static void warn_if_too_fast(runner *run, const result_row *r, const workspace *w) {
  enum { CACHED_BYTES = 64 << 20 };
  if (r->samples > 0 && r->c->at[AXIS_N] > 1 &&
      (double)floor_bytes(w) - CACHED_BYTES > r->time_us.median * run->on->info.peak_bytes_per_us) {
    progress_clear(&run->bar);
    fprintf(stderr, "warning: %s moved its bytes faster than the memory's peak; distrust its time\n",
            r->who->label);
  }
}

static void write_rows(runner *run, const stage *s, const test_case *c, const trial *trials,
                       const timing *timings, int count, const workspace *w) {
  result_row *rows = allocate_zeroed((size_t)count, sizeof(result_row));
  for (int i = 0; i < count; ++i) {
    rows[i] = row_of(s, c, &trials[i], &timings[i], &timings[count]);
    warn_if_too_fast(run, &rows[i], w);
  }
  add_speedups(rows, timings, count);
  run_folder_add(run->folder, rows, timings, count);
  free(rows);
}

// Only a variant's first wrong answer is shrunk. Each attempt at a crash would cost a worker, and the next
// one would have to redo the whole case.
static void record_failure(runner *run, const test_case *c, const trial *t) {
  text replay = {0}, shrunk = {0}, message = {0};
  char *number = formatted("%" PRId64, c->number);
  failure_add_replay(&replay, run->on, t, c);
  if (t->status == TRIAL_WRONG &&
      !failures_have(run->folder->path, t->who->label, TRIAL_STATUS_NAMES[t->status]))
    shrink_and_describe(&shrunk, run->on, t, c, &message);
  failures_add(run->folder->path,
               (stored_failure){number, t->who->label, TRIAL_STATUS_NAMES[t->status], t->finding.chars,
                                replay.chars, shrunk.chars ? shrunk.chars : ""});
  text_free(&replay);
  text_free(&shrunk);
  text_free(&message);
  free(number);
}

static void report(runner *run, const test_case *c, const trial *trials, int count) {
  text failures = {0};
  for (const trial *t = trials; t < trials + count; ++t)
    if (trial_has_failed(t)) {
      record_failure(run, c, t);
      failure_describe(&failures, run->on, t, c);
    }
  if (failures.length > 0) {
    progress_clear(&run->bar);
    fputs(failures.chars, stderr);
  }
  text_free(&failures);
}

// Where the backend can tell, also notes the code that the variant ran.
static bool verify_and_count(runner *run, trial *t, const test_case *c) {
  const device *on = run->on;
  int count = 0;
  if (on->api->start_profile)
    on->api->start_profile(false);
  const bool verified = trial_verify(t, c);
  const kernel_report *kernels = on->api->end_profile ? on->api->end_profile(&count) : NULL;
  if (verified && on->api->list_kernels && t->promises & SORTLAB_CAPTURABLE) {
    trial_watch(t);
    kernels = on->api->list_kernels((task){trial_enqueue, t}, on->build_files, on->build_file_count, &count);
    watch_end();
  }
  if (count > 0)
    machine_code_add(run->folder->path, axis_name(AXIS_OP, t->problem.op), t->who->label, kernels, count);
  return verified && trial_count(t) && trial_find_route(t);
}

static const kernel_report *report_kernels(trial *t, int draw, int *count) {
  const device *on = t->space->on;
  trial_reset(t, draw, 0, 1);
  if (on->api->trace_cold)
    return on->api->trace_cold((task){trial_enqueue, t}, t->promises, count);
  on->api->start_profile(true);
  trial_enqueue(t, on->info.stream);
  return on->api->end_profile(count);
}

// On a GPU, a first call warms the tracing up.
static void profile(trial *t, const test_case *c, text *rows) {
  int count;
  if (t->space->on->api->trace_cold) {
    report_kernels(t, 1, &count);
    if (!trial_inspect(t))
      return;
  }
  const kernel_report *kernels = report_kernels(t, 0, &count);
  if (trial_inspect(t))
    kernel_costs_add(rows, c, t->who->label, kernels, count);
}

static void run_case(runner *run, const stage *s, const test_case *c) {
  trial *trials = allocate_zeroed((size_t)s->subjects.count, sizeof(trial));
  timing *timings = allocate_zeroed((size_t)s->subjects.count + 1, sizeof(timing));
  const bool timed = device_keeps_time(run->on) && case_items(c) > 0;
  const input in = input_generate(c);
  workspace w = workspace_new(run->on, in, c, true, most_scratch(&s->subjects, in.problem),
                              timed ? timing_replicas(c) : 1);
  int count = 0;
  bool any_verified = false;
  text costs = {0};
  for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count; ++who)
    if (who->variant->op == in.problem.op) {
      trial *t = &trials[count++];
      *t = trial_new(who, in.problem, c);
      t->space = &w;
      any_verified |= verify_and_count(run, t, c);
      if (run->folder->is_profile && t->status == TRIAL_OK)
        profile(t, c, &costs);
      trial_contain(t);
    }
  if (timed && any_verified)
    time_trials(trials, count, &w, c, s->samples, timings);
  report(run, c, trials, count);
  if (count > 0)
    write_rows(run, s, c, trials, timings, count, &w);
  if (costs.length > 0)
    kernel_costs_write(run->folder->path, &costs);

  text_free(&costs);
  for (int i = 0; i < count; ++i)
    trial_free(&trials[i]);
  for (int i = 0; i <= count; ++i)
    timing_free(&timings[i]);
  free(trials);
  free(timings);
  workspace_free(&w);
}

void run_plan(const plan *p, const device *on, run_folder *folder, bookmark *mark) {
  runner run = {on, folder, progress_start(p, mark->files.last_case)};
  mark->planned = true;
  mute_notes(false);
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (const test_case *c = s->cases.cases; c < s->cases.cases + s->cases.count; ++c)
      if (c->number > mark->files.last_case) {
        progress_next(&run.bar, s, c);
        run_case(&run, s, c);
        mark->files.last_case = c->number;
      }
  progress_clear(&run.bar);
}
