#include "run/runner.h"

#include "results/progress.h"
#include "run/failure.h"

#include <stdlib.h>

typedef struct runner {
  const device *on;
  run_folder *folder;
  progress bar;
  outcome outcome;
} runner;

static row row_of(const stage *s, const test_case *c, const trial *t, const timing *own,
                  const timing *floor) {
  const bool ok = t->status == TRIAL_OK;
  row r = {.sweep = s->name,
           .c = c,
           .who = t->who,
           .path = t->status == TRIAL_UNSUPPORTED ? NULL : t->result.path,
           .status = t->status,
           .comparisons = ok ? t->comparisons : NOT_COUNTED,
           .padding_comparisons = ok ? t->padding_comparisons : NOT_COUNTED,
           .scratch_bytes = t->scratch_bytes,
           .samples = own->count};
  if (own->count > 0) {
    r.time_us = estimate_median(own->gpu_us, own->count);
    r.wall_us = estimate_median(own->wall_us, own->count).median;
    r.floor_us = estimate_median(floor->gpu_us, floor->count).median;
  }
  return r;
}

// The baseline is the one that the sweep names, or else the fastest peer.
static void add_speedups(row *rows, const timing *timings, int count) {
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
static void warn_if_too_fast(runner *run, const row *r, const workspace *w) {
  enum { CACHED_BYTES = 64 << 20 };
  if (r->samples > 0 && r->c->at[AXIS_N] > 1 &&
      (double)floor_bytes(w) - CACHED_BYTES > r->time_us.median * run->on->info.peak_bytes_per_us) {
    progress_clear(&run->bar);
    fprintf(stderr, "warning: %s moved its bytes faster than the memory's peak; distrust its time\n",
            r->who->label);
  }
}

static void check_trials(runner *run, trial *trials, int count, const test_case *c) {
  for (trial *t = trials; t < trials + count && !run->outcome.device_lost; ++t) {
    failure_watch(run->on, t->who, c);
    if (trial_verify(t, (uint64_t)c->at[AXIS_SEED]))
      (run->folder ? trial_count : trial_probe)(t);
    failure_watch(NULL, NULL, NULL);
    run->outcome.device_lost = t->status == TRIAL_CRASHED && run->on->api->finish();
  }
}

// Keeps the rows of trials[0..count), and prints their failures.
static void record(runner *run, const stage *s, const test_case *c, const trial *trials,
                   const timing *timings, int count, const workspace *w) {
  outcome *o = &run->outcome;
  for (int i = 0; i < count; ++i) {
    const trial *t = &trials[i];
    APPEND(o->rows, o->row_count, row_of(s, c, t, &timings[i], &timings[count]));
    warn_if_too_fast(run, &o->rows[o->row_count - 1], w);
    ++*(t->status == TRIAL_OK ? &o->verified : t->status == TRIAL_UNSUPPORTED ? &o->unsupported : &o->failed);
    if (t->status != TRIAL_OK && t->status != TRIAL_UNSUPPORTED) {
      progress_clear(&run->bar);
      failure_print(run->on, t, c);
    }
  }
  row *rows = o->rows + o->row_count - count;
  add_speedups(rows, timings, count);
  if (run->folder)
    run_folder_add(run->folder, rows, timings, count);
}

// Once the device is lost, no trial of the case can be completed. Those that had failed by then are kept.
static void record_lost_device(runner *run, const stage *s, const test_case *c, const trial *trials,
                               int count, const workspace *w) {
  for (const trial *t = trials; t < trials + count; ++t)
    if (t->status == TRIAL_CRASHED || t->status == TRIAL_WRONG)
      record(run, s, c, t, (timing[2]){0}, 1, w);
}

static void run_case(runner *run, const stage *s, const test_case *c) {
  trial *trials = allocate_zeroed((size_t)s->subjects.count, sizeof(trial));
  timing *timings = allocate_zeroed((size_t)s->subjects.count + 1, sizeof(timing));
  const bool timed = run->folder && device_keeps_time(run->on) && case_items(c) > 0;
  input in = input_generate(c);
  workspace w = workspace_new(run->on, &in, most_scratch(&s->subjects, in.problem),
                              timed ? timing_replicas(c) : 1, (int)c->at[AXIS_MISALIGN]);
  int count = 0;
  for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count; ++who)
    if (who->variant->op == in.problem.op) {
      trials[count] = trial_new(who, in.problem);
      trials[count++].space = &w;
    }

  check_trials(run, trials, count, c);
  bool any_verified = false;
  for (int i = 0; i < count; ++i)
    any_verified |= trials[i].status == TRIAL_OK;
  if (timed && any_verified && !run->outcome.device_lost)
    run->outcome.device_lost = !time_trials(trials, count, &w, c, s->samples, timings);
  if (run->outcome.device_lost)
    record_lost_device(run, s, c, trials, count, &w);
  else if (count > 0)
    record(run, s, c, trials, timings, count, &w);

  for (int i = 0; i < count; ++i)
    trial_free(&trials[i]);
  for (int i = 0; i <= count; ++i)
    timing_free(&timings[i]);
  free(trials);
  free(timings);
  workspace_free(&w);
  input_free(&in);
}

outcome run_plan(const plan *p, const device *on, run_folder *folder) {
  runner run = {on, folder, progress_start(p)};
  for (const stage *s = p->stages; s < p->stages + p->stage_count; ++s)
    for (int i = 0; i < s->cases.count && !run.outcome.device_lost; ++i) {
      progress_next(&run.bar, s, &s->cases.cases[i]);
      run_case(&run, s, &s->cases.cases[i]);
    }
  progress_clear(&run.bar);
  if (run.outcome.device_lost)
    fputs("the crash left the GPU unusable for this process, so the run stops here\n", stderr);
  return run.outcome;
}
