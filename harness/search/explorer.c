#include "search/explorer.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

kept_case case_keep(const test_case *c) {
  return (kept_case){true, *c, recipe_of(c->at[AXIS_DIST]), recipe_of(c->at[AXIS_SEGMENTS])};
}

test_case case_restore(const kept_case *kept) {
  recipe_value(&kept->keys);
  recipe_value(&kept->lengths);
  return kept->c;
}

void findings_add_size(findings *found, const test_case *c) {
  const int64_t sizes[] = {c->at[AXIS_N], c->at[AXIS_ROWS], case_problem(c).segments};
  for (int i = 0; i < COUNT_OF(sizes); ++i)
    found->largest[i] = sizes[i] > found->largest[i] ? sizes[i] : found->largest[i];
}

int weight_class(int64_t weight) {
  const int own = (63 - __builtin_clzll((uint64_t)weight | 1)) / 2;
  return own < WEIGHT_CLASSES ? own : WEIGHT_CLASSES - 1;
}

static trace take_trace(const explorer *e, uint64_t next_limit) {
  return e->in.on->api->take_trace ? e->in.on->api->take_trace(next_limit) : (trace){0};
}

explorer explorer_new(const device *on, const subject *who, const sweep *pinned, const case_list *seeds,
                      findings *found) {
  const value_list *seed = &pinned->axes[AXIS_SEED];
  const test_case *shortest = seeds->cases;
  for (const test_case *c = seeds->cases; c < seeds->cases + seeds->count; ++c)
    shortest = shortest->at[AXIS_N] == 0 || (c->at[AXIS_N] > 0 && c->at[AXIS_N] < shortest->at[AXIS_N])
                   ? c
                   : shortest;
  explorer e = {space_new(on, who, pinned, seed->count > 0 ? (uint64_t)seed->values[0] : 1, shortest),
                .found = found};
  take_trace(&e, 0);
  return e;
}

void explorer_free(explorer *e) {
  feedback_free(&e->learnt);
  free(e->parents);
}

void explorer_adopt(explorer *e, const case_list *seeds) {
  for (int i = e->parent_count > 0 ? seeds->count : 0; i < seeds->count; ++i) {
    test_case c = seeds->cases[i];
    c.at[AXIS_N] = c.at[AXIS_N] > 0 ? c.at[AXIS_N] : e->in.size_unit;
    if (space_fit(&e->in, &c) && case_items(&c) > 0)
      APPEND(e->parents, e->parent_count, (parent){c, weight_class(case_weight(&c))});
  }
}

uint64_t explorer_expects(const explorer *e, int64_t weight) {
  for (int own = weight_class(weight), known = own; known >= 0; --known)
    if (e->classes[known].cases > 0)
      return e->classes[known].work / e->classes[known].cases << 2 * (own - known);
  return 0;
}

// Making the input and the answer, poisoning the scratch, and for code that is not traced, a guess at running
// it.
static uint64_t work_of_harness(const explorer *e, const test_case *c, const trace *done) {
  enum {
    OF_A_CASE = 60000,
    OF_AN_ITEM = 90,
    OF_A_SITE = 100,
    UNTRACED_ITEM = 500,
    GPU_CASE = 1000000,
    GPU_ITEM = 6
  };
  const uint64_t weight = (uint64_t)case_weight(c);
  if (e->in.on->api->is_gpu)
    return GPU_CASE + GPU_ITEM * weight;
  return OF_A_CASE + subject_scratch(e->in.who, case_problem(c)) +
         (OF_AN_ITEM + (e->is_traced ? 0 : UNTRACED_ITEM)) * weight + OF_A_SITE * (uint64_t)done->site_count;
}

static uint64_t learn(explorer *e, const test_case *c, const trace *done, const char *path, double ratio) {
  enum { WITHOUT_FEEDBACK_ONE_IN = 16 };
  e->is_traced |= done->site_count > 0;
  const uint64_t work = done->work + work_of_harness(e, c, done);
  const int own = weight_class(case_weight(c));
  const novelty news = feedback_add(&e->learnt, done, path, case_items(c));
  const bool is_slowest = ratio > e->classes[own].best_ratio;
  e->work += work;
  e->work_at_new_code = news == NEW_CODE ? e->work : e->work_at_new_code;
  e->classes[own].work += work;
  e->classes[own].cases++;
  e->classes[own].best_ratio = is_slowest ? ratio : e->classes[own].best_ratio;
  if (case_items(c) > 0 && (news != NOTHING_NEW || is_slowest ||
                            (!e->is_traced && e->classes[own].cases % WITHOUT_FEEDBACK_ONE_IN == 0)))
    APPEND(e->parents, e->parent_count, (parent){*c, own, ratio});
  return work;
}

uint64_t explorer_learn(explorer *e, const test_case *c, const char *path) {
  const trace done = take_trace(e, 0);
  return learn(e, c, &done, path, 0);
}

// A verified trial's time on a GPU, its instructions on ptx, and its comparisons on the emulator. 0 if it
// fails.
static double cost_of(trial *t) {
  enum { TIMINGS = 3 };
  const backend *api = t->space->on->api;
  double cost = api->time_cold ? INFINITY : 0;
  for (int i = 0; api->time_cold && i < TIMINGS && t->status == TRIAL_OK; ++i) {
    trial_reset(t, 0, 0, 1);
    cost = fmin(cost, api->time_cold((task){trial_enqueue, t}, t->promises).gpu_us);
    trial_inspect(t);
  }
  if (!api->time_cold && api->start_profile) {
    int count;
    trial_reset(t, 0, 0, 1);
    api->start_profile(true);
    trial_enqueue(t, t->space->on->info.stream);
    for (const kernel_report *kernel = api->end_profile(&count); count > 0; --count)
      cost += (double)kernel++->instructions;
    trial_inspect(t);
  } else if (!api->time_cold && trial_count(t)) {
    cost = fmax(0, (double)t->comparisons);
  }
  return t->status == TRIAL_OK ? cost : 0;
}

// The subject's cost over the rival's, or for each item. The slowest case is noted.
static double ratio_of(explorer *e, trial *t, const test_case *c) {
  const double cost = cost_of(t);
  double base = (double)case_items(c);
  if (e->in.rival) {
    trial rival = trial_new(e->in.rival, t->space->problem, c);
    rival.space = t->space;
    base = trial_verify(&rival, c) ? cost_of(&rival) : 0;
    trial_contain(&rival);
    trial_free(&rival);
  }
  const double ratio = base > 0 ? cost / base : 0;
  if (ratio > e->found->ratio) {
    e->found->slowest = case_keep(c);
    e->found->cost = cost;
    e->found->ratio = ratio;
  }
  return ratio;
}

static void note_outcome(explorer *e, const trial *t, const test_case *c) {
  findings *found = e->found;
  if (t->status == TRIAL_OK) {
    found->verified++;
    findings_add_size(found, c);
  } else if (t->status == TRIAL_LEFT_OUT) {
    found->cut_off++;
    e->cut_off =
        !e->cut_off.is_set || case_weight(c) < case_weight(&e->cut_off.c) ? case_keep(c) : e->cut_off;
  } else if (trial_has_failed(t)) {
    snprintf(found->finding, sizeof found->finding, "%s", t->finding.chars);
    found->status = t->status;
    found->failed_draw = t->draw;
    found->failed = case_keep(c);
  }
  found->running.is_set = false;
}

uint64_t explorer_try(explorer *e, const test_case *c, uint64_t limit) {
  if (e->show)
    e->show(e->viewer, e, c);
  e->found->running = case_keep(c);
  const input in = input_generate(c);
  trial t = trial_new(e->in.who, in.problem, c);
  const size_t of_rival = e->in.rival ? subject_scratch(e->in.rival, in.problem) : 0;
  workspace w =
      workspace_new(e->in.on, in, c, true, t.scratch_bytes > of_rival ? t.scratch_bytes : of_rival, 1);
  t.space = &w;
  take_trace(e, limit);
  const double ratio = trial_check_fully(&t, c) && e->seeks_slow ? ratio_of(e, &t, c) : 0;
  const trace done = take_trace(e, 0);
  note_outcome(e, &t, c);
  trial_contain(&t);
  const uint64_t work = learn(e, c, &done, t.status == TRIAL_OK ? t.result.path : NULL, ratio);
  trial_free(&t);
  workspace_free(&w);
  return work;
}

bool explorer_must_stop(const explorer *e) {
  return e->found->failed.is_set || (e->deadline > 0 && seconds_now() > e->deadline);
}
