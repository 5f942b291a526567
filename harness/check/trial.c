#include "check/trial.h"

#include <stdarg.h>

const char *const TRIAL_STATUS_NAMES[] = {"ok", "wrong", "crashed", "timeout", "unsupported", "left out"};

static uint32_t promises_for(uint32_t promises, const sortlab_problem *p) {
  if (promises & SORTLAB_WAITS_FOR_STRINGS && sortlab_has_strings(p))
    return (promises & ~(uint32_t)(SORTLAB_CAPTURABLE | SORTLAB_NEVER_WAITS)) | SORTLAB_WAITS;
  return p->unordered ? promises | SORTLAB_UNORDERED : promises;
}

trial trial_new(const subject *who, sortlab_problem problem, const test_case *c) {
  const uint64_t question = subject_key(who, &problem);
  trial t = {.who = who,
             .key = case_digest(question, c),
             .problem = subject_problem(who, problem),
             .promises = promises_for(who->promises, &problem),
             .scratch_bytes = subject_scratch(who, problem),
             .comparisons = NOT_COUNTED,
             .padding_comparisons = NOT_COUNTED};
  const verdict *asking = watch_verdict(question), *running = watch_verdict(t.key);
  if (asking)
    trial_fail(&t, asking->status, "%s (in supports or scratch_bytes)", asking->finding);
  else if (running)
    trial_fail(&t, running->status, "%s", running->finding);
  else if (!subject_supports(who, problem))
    trial_fail(&t, TRIAL_UNSUPPORTED, "it serves %s", who->variant->serves);
  else if (!subject_can_align(who, c))
    trial_fail(&t, TRIAL_UNSUPPORTED, "it needs arrays that are aligned to %u bytes",
               who->variant->alignment);
  return t;
}

void trial_contain(const trial *t) {
  if (t->harmful)
    watch_give_up(t->key, t->status, t->finding.chars);
}

void trial_start_timing(trial *t, int rounds) {
  t->key = ~t->key;
  t->rounds = rounds;
  const verdict *earlier = watch_verdict(t->key);
  if (earlier) {
    trial_fail(t, earlier->status, "%s", earlier->finding);
    trial_blame_timing(t);
  }
}

void trial_blame_timing(trial *t) {
  trial_fail(t, t->status, "(in a timed run)");
  t->draw = TIMED_DRAW;
}

void trial_watch(const trial *t) {
  watch_begin(t->key, device_time_limit(t->space->on, sortlab_items(&t->problem) + t->problem.segments));
}

void trial_free(trial *t) {
  text_free(&t->finding);
  text_free(&t->race);
  text_free(&t->lead);
}

bool trial_fail(trial *t, trial_status status, const char *format, ...) {
  va_list arguments;
  text_add(&t->finding, "%s", t->finding.length ? " " : "");
  va_start(arguments, format);
  text_add_list(&t->finding, format, arguments);
  va_end(arguments);
  t->status = status;
  return false;
}

sortlab_buffers trial_buffers(const trial *t, int replica) {
  return workspace_buffers(t->space, t->who->variant->layout, t->scratch_bytes, replica);
}

sortlab_result trial_call(const trial *t, sortlab_problem problem, sortlab_buffers buffers, void *stream) {
  return call_run(t->space->on, &t->who->entry, t->who->variant, problem, buffers, stream);
}

void trial_enqueue(void *context, void *stream) {
  trial *t = context;
  for (int replica = 0; replica < t->replicas; ++replica) {
    t->result = trial_call(t, t->problem, trial_buffers(t, replica), stream);
    if (t->result.status != SORTLAB_OK)
      return;
  }
}

bool trial_check_status(trial *t) {
  static const char *const statuses[] = {"OK", "UNSUPPORTED", "BAD_BUFFERS", "BAD_SCRATCH"};
  const sortlab_result r = t->result;
  if (r.status == SORTLAB_OK)
    return true;
  t->result.path = "none";
  if (r.status != SORTLAB_LAUNCH_FAILED)
    return trial_fail(t, TRIAL_WRONG, "it returned SORTLAB_%s for a problem that it supports",
                      (unsigned)r.status < COUNT_OF(statuses) ? statuses[r.status] : "?");
  if (t->who->entry.script)
    return trial_fail(t, TRIAL_CRASHED, "Python raised an exception: %s", r.path);
  const bool has_reason = r.path && sortlab_cuda_error(r) != 0;
  trial_fail(t, TRIAL_CRASHED, "it returned SORTLAB_LAUNCH_FAILED: %s",
             has_reason ? r.path : "it gave no reason");
  return sortlab_cuda_error(r) != 0 && trial_fail(t, TRIAL_CRASHED, "(CUDA error %d)", sortlab_cuda_error(r));
}

void *trial_capture(trial *t) {
  const backend *api = t->space->on->api;
  void *graph = api->capture((task){trial_enqueue, t});
  if (!trial_check_status(t))
    trial_fail(t, t->status, "while it was being captured in a graph");
  else if (!graph)
    trial_fail(
        t, TRIAL_WRONG,
        "it declares that it can be captured in a graph, but capturing failed; does it wait or allocate?");
  if (graph && t->status != TRIAL_OK)
    api->release_graph(graph);
  return t->status == TRIAL_OK ? graph : NULL;
}
