#include "run/verifier.h"

#include "base/hash.h"
#include "check/conduct.h"
#include "report/progress.h"
#include "run/failure.h"
#include "run/shrink.h"

#include <stdio.h>
#include <stdlib.h>

enum { FAILURES_SHOWN = 3 }; // of one subject's suite; more would scroll the shrunk one away

// Seconds of work for one variant at --effort 1. The search goes on while it keeps reaching new code.
enum {
  SUITE_SECONDS = 50,
  FIRST_LOOK_SECONDS = 2,
  LADDER_SECONDS = 25,
  PATIENCE_SECONDS = 23,
  SEARCH_SECONDS = 60
};
static const double SHARE_ON_PTX = 0.4, SHARE_ON_GPU = 0.4, SHARE_OF_CONFIGS = 0.3;

typedef struct verifier {
  const plan *p;
  const device *on;
  verify_options options;
  verification *state;
  progress bar;
  int64_t cases_met;
} verifier;

// Shrinking can cost a worker, so nothing is printed or noted until all of it is done.
static test_case describe(text *to, const device *on, const trial *t, const test_case *c, bool is_shrunk,
                          text *message) {
  failure_describe(to, on, t, c);
  text_add(message, "%s", t->finding.chars);
  return is_shrunk && t->status != TRIAL_TIMEOUT ? shrink_and_describe(to, on, t, c, message) : *c;
}

static void note_failure(verdicts *said, outcome *own, const device *on, const trial *t, const test_case *c,
                         const char *message) {
  text replay = {0};
  failure_add_command(&replay, on, t->who, c, "verify");
  verdict_add_failure(said, own, t->status, message, replay.chars);
  text_free(&replay);
}

test_case report_search_failure(const device *on, const subject *who, outcome *own, verdicts *said) {
  const test_case c = case_restore(&own->found.failed);
  trial t = {.who = who, .draw = own->found.failed_draw};
  text report = {0}, message = {0};
  trial_fail(&t, own->found.status, "%s", own->found.finding);
  const test_case shrunk = describe(&report, on, &t, &c, true, &message);
  fputs(report.chars, stderr);
  note_failure(said, own, on, &t, &shrunk, message.chars);
  own->score.failed++;
  text_free(&report);
  text_free(&message);
  trial_free(&t);
  return shrunk;
}

static void report(verifier *v, const stage *s, outcome *outcomes, const test_case *c, const trial *trials,
                   int count) {
  text printed = {0}, *messages = allocate_zeroed((size_t)count, sizeof(text));
  test_case *shrunk = allocate_zeroed((size_t)count, sizeof(test_case));
  for (int i = 0; i < count; ++i) {
    const outcome *own = &outcomes[trials[i].who - s->subjects.subjects];
    const int earlier = trials[i].has_only_raced ? own->races : own->score.failed - own->races;
    if (trials[i].status == TRIAL_LEFT_OUT)
      failure_describe(&printed, v->on, &trials[i], c);
    else if (trial_has_failed(&trials[i]) && !(v->p->is_suite && earlier >= FAILURES_SHOWN))
      shrunk[i] = describe(&printed, v->on, &trials[i], c, earlier == 0, &messages[i]);
  }
  if (printed.length > 0) {
    progress_clear(&v->bar);
    fputs(printed.chars, stderr);
  }
  for (const trial *t = trials; t < trials + count; ++t) {
    outcome *own = &outcomes[t->who - s->subjects.subjects];
    own->score.verified += t->status == TRIAL_OK;
    own->score.failed += trial_has_failed(t);
    own->races += t->has_only_raced;
    own->habits |= t->habits;
    if (t->has_only_raced)
      conduct_mute_race(t);
    own->score.unsupported += t->status == TRIAL_UNSUPPORTED;
    own->score.left_out += t->status == TRIAL_LEFT_OUT;
    own->score.timed_out |= t->status == TRIAL_TIMEOUT;
    v->state->any_failed |= trial_has_failed(t);
    if (t->status == TRIAL_OK)
      findings_add_size(&own->found, c);
    if (messages[t - trials].chars)
      note_failure(&v->state->said, own, v->on, t, &shrunk[t - trials], messages[t - trials].chars);
    text_free(&messages[t - trials]);
  }
  text_free(&printed);
  free(messages);
  free(shrunk);
}

static bool verify_in_range(trial *t, const test_case *c) {
  const device *on = t->space->on;
  if (!trial_verify(t, c))
    return false;
  trial_reset(t, 0, 0, 1);
  on->api->enqueue_in_range((task){trial_enqueue, t}, on->info.stream);
  return trial_inspect(t);
}

static void run_case(verifier *v, const stage *s, outcome *outcomes, const test_case *c, explorer *e) {
  trial *trials = allocate_zeroed((size_t)s->subjects.count, sizeof(trial));
  const input in = input_generate(c);
  workspace w =
      workspace_new(v->on, in, c, true, most_scratch(&s->subjects, in.problem), probe_replicas(c, v->on));
  int count = 0;
  for (const subject *who = s->subjects.subjects; who < s->subjects.subjects + s->subjects.count; ++who)
    if (who->variant->op == in.problem.op) {
      trial *t = &trials[count++];
      *t = trial_new(who, in.problem, c);
      t->space = &w;
      (v->on->marks_calls ? verify_in_range : trial_check_fully)(t, c);
      trial_contain(t);
      if (e)
        explorer_learn(e, c, t->status == TRIAL_OK ? t->result.path : NULL);
    }
  report(v, s, outcomes, c, trials, count);
  for (int i = 0; i < count; ++i)
    trial_free(&trials[i]);
  free(trials);
  workspace_free(&w);
}

// Light cases mostly come first, so that a fault shows soon, and the heavy ones are those left if work runs
// out.
static double turn_of(const test_case *c) {
  enum { WEIGHT_OF_A_CASE = 200, LOTS = 1024 };
  return (double)(WEIGHT_OF_A_CASE + case_weight(c)) * (double)(1 + case_digest(0, c) % LOTS);
}

static int compare_turns(const void *a, const void *b) {
  return (turn_of(a) > turn_of(b)) - (turn_of(a) < turn_of(b));
}

// With an explorer, the stage is one subject's suite, and gets so much work.
static void run_cases(verifier *v, const stage *s, outcome *outcomes, explorer *e, uint64_t work) {
  for (const test_case *c = s->cases.cases; c < s->cases.cases + s->cases.count; ++c) {
    if (++v->cases_met <= v->state->cases_done)
      continue;
    // A suite of hundreds of cases that each take the whole time limit would help nobody.
    const bool is_over = (v->options.fail_fast && v->state->any_failed) ||
                         (v->p->is_suite && outcomes->score.timed_out) ||
                         (e && outcomes->score.failed > outcomes->races);
    if (!is_over && e && e->work + explorer_expects(e, case_weight(c)) > work) {
      outcomes->skipped++;
    } else if (!is_over) {
      progress_next(&v->bar, s, c);
      run_case(v, s, outcomes, c, e);
    }
    v->state->cases_done = v->cases_met;
  }
}

// A case that was cut off may never end. The lightest gets the usual time limit, if that is not too long.
static void explore(explorer *e, double second) {
  enum { HEAVIEST_RETRIED = 1 << 18 };
  if (e->found->running.is_set) // it killed the last worker, which has left a verdict
    explorer_try(e, (test_case[]){case_restore(&e->found->running)}, 0);
  search(e, (uint64_t)(FIRST_LOOK_SECONDS * second), (uint64_t)(FIRST_LOOK_SECONDS * second));
  climb_ladders(e, (uint64_t)(LADDER_SECONDS * second));
  search(e, (uint64_t)(PATIENCE_SECONDS * second), (uint64_t)(SEARCH_SECONDS * second));
  if (!explorer_must_stop(e) && e->cut_off.is_set && case_weight(&e->cut_off.c) <= HEAVIEST_RETRIED) {
    e->found->cut_off--;
    explorer_try(e, &e->cut_off.c, 0);
  }
}

// The configs of a variant share a smaller part of the effort, unless they are all that was asked for.
static double second_for(const verifier *v, const subject *who) {
  int configs = 0, defaults = 0;
  for (const stage *s = v->p->stages; s < v->p->stages + v->p->stage_count; ++s)
    if (s->subjects.subjects[0].variant == who->variant)
      ++*(s->subjects.subjects[0].config ? &configs : &defaults);
  const double of_backend = v->on->api->is_gpu ? SHARE_ON_GPU : v->on->api->runs_cuda ? SHARE_ON_PTX : 1;
  return v->options.effort * of_backend * (double)SECOND *
         (who->config == 0 ? 1 : (defaults ? SHARE_OF_CONFIGS : 1) / configs);
}

static void show_search(void *bar, const explorer *e, const test_case *c) {
  progress_of_search(bar, e->in.who->label, e->found->verified, c);
}

static void examine(verifier *v, stage *s, outcome *own) {
  const subject *who = &s->subjects.subjects[0];
  const double second = second_for(v, who);
  qsort(s->cases.cases, (size_t)s->cases.count, sizeof(test_case), compare_turns);
  explorer e = explorer_new(v->on, who, v->options.pinned, &s->cases, &own->found);
  e.show = show_search;
  e.viewer = &v->bar;
  run_cases(v, s, own, &e, (uint64_t)(SUITE_SECONDS * second));
  if (own->score.failed == own->races && !(v->options.fail_fast && v->state->any_failed)) {
    explorer_adopt(&e, &s->cases);
    explore(&e, second);
    progress_clear(&v->bar);
    if (own->found.failed.is_set)
      report_search_failure(v->on, who, own, &v->state->said);
    v->state->any_failed |= own->found.failed.is_set;
  }
  explorer_free(&e);
}

void verify_plan(plan *p, const device *on, verify_options options, verification *state) {
  verifier v = {p, on, options, state, progress_start(p, state->cases_done)};
  outcome *outcomes = state->said.outcomes;
  state->planned = true;
  mute_notes(false);
  bool is_whole = true; // this worker has run all of the variant so far, and it has not failed
  for (stage *s = p->stages; s < p->stages + p->stage_count; outcomes += s++->subjects.count) {
    if (outcomes + s->subjects.count > state->said.outcomes + MAX_SCORES)
      fail("verify takes up to %d variants and configs", MAX_SCORES);
    if (s->subjects.count == 0)
      continue;
    const sortlab_variant *variant = s->subjects.subjects[0].variant;
    if (on->api->list_lines &&
        (s == p->stages || !p->is_suite || s[-1].subjects.subjects[0].variant != variant)) {
      on->api->list_lines(NULL, NULL);
      is_whole = true;
    }
    is_whole &= v.cases_met >= state->cases_done && !outcomes->is_done;
    if (p->is_suite && options.effort > 0 && s->cases.count > 0 && !outcomes->is_done)
      examine(&v, s, outcomes);
    else
      run_cases(&v, s, outcomes, NULL, 0);
    is_whole &= outcomes->score.failed == 0;
    if ((p->is_suite || s->subjects.count == 1) && options.lists_lines && is_whole &&
        (s + 1 == p->stages + p->stage_count || s[1].subjects.subjects[0].variant != variant))
      verdict_add_lines(&state->said, outcomes, on);
    outcomes->is_done = true;
  }
  progress_clear(&v.bar);
}
