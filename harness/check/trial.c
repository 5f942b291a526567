#include "check/trial.h"

#include <stdarg.h>
#include <stdio.h>

const char *const TRIAL_STATUS_NAMES[] = {"ok", "wrong", "crashed", "timeout", "unsupported"};

trial trial_new(const subject *who, sortlab_problem problem, const test_case *c) {
  const uint64_t question = subject_key(who, &problem);
  trial t = {.who = who,
             .key = case_digest(question, c),
             .problem = subject_problem(who, problem),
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
  return t;
}

void trial_contain(const trial *t) {
  if (t->harmful)
    watch_give_up(t->key, t->status, t->finding.chars);
}

void trial_watch(const trial *t) {
  watch_begin(t->key, device_time_limit(t->space->on, sortlab_items(&t->problem)));
}

void trial_free(trial *t) {
  for (int i = 0; t->space && i < COUNT_OF(t->accepted); ++i)
    t->space->on->api->release(t->accepted[i]);
  text_free(&t->finding);
}

bool trial_fail(trial *t, trial_status status, const char *format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  text_add(&t->finding, "%s%s", t->finding.length ? " " : "", message);
  t->status = status;
  return false;
}

sortlab_buffers trial_buffers(const trial *t, int replica) {
  return workspace_buffers(t->space, t->who->variant->layout, t->scratch_bytes, replica);
}

void trial_enqueue(void *context, void *stream) {
  trial *t = context;
  for (int replica = 0; replica < t->replicas; ++replica) {
    const sortlab_buffers buffers = trial_buffers(t, replica);
    t->result = t->who->variant->run(&t->problem, &buffers, stream);
    if (t->result.status != SORTLAB_OK)
      return;
  }
}

// Capturing runs nothing, so whatever has changed after it was done on another stream.
static bool verify_capture(trial *t) {
  const device *on = t->space->on;
  trial_reset(t, 0x5A, 1);
  void *graph = on->api->capture((task){trial_enqueue, t});
  on->api->drain();
  if (!trial_inspect_untouched(t, false))
    trial_fail(t, t->status, "while its stream was being captured, so it does its work on another stream");
  else if (!graph)
    trial_fail(
        t, TRIAL_WRONG,
        "it declares that it can be captured in a graph, but capturing failed; does it wait or allocate?");
  if (graph)
    on->api->release_graph(graph);
  return t->status == TRIAL_OK;
}

// The graph is made and first run on the decoy, so the real input is new to it.
static bool verify_replay(trial *t) {
  const device *on = t->space->on;
  trial_reset(t, 0xFF, 1);
  trial_plant_decoy(t, 0);
  void *graph = on->api->capture((task){trial_enqueue, t});
  if (!graph)
    return trial_wait(t) && trial_fail(t, TRIAL_WRONG, "it could be captured in a graph once, but not again");
  on->api->launch_graph(graph, on->info.stream);
  trial_reset(t, 0x00, 1);
  on->api->launch_graph(graph, on->info.stream);
  if (!trial_inspect(t))
    trial_fail(t, t->status, "(replayed from a graph on new data)");
  on->api->release_graph(graph);
  return t->status == TRIAL_OK;
}

static bool run_once(trial *t, uint8_t poison, uint64_t schedule, bool decoy) {
  const device *on = t->space->on;
  if (on->api->schedule)
    on->api->schedule(schedule, t->who->promises & SORTLAB_ORDERED_BLOCKS);
  if (on->api->delay && !(t->who->promises & SORTLAB_CAPTURABLE))
    on->api->delay();
  trial_reset(t, poison, 1);
  if (decoy)
    trial_plant_decoy(t, 0);
  trial_enqueue(t, on->info.stream);
  return decoy ? trial_inspect_decoy(t, 0) : trial_inspect(t);
}

bool trial_verify(trial *t, uint64_t seed) {
  enum { EMULATED_DECOY_ITEMS = 1024 }; // a third run of every large case would cost the emulator too much
  const device *on = t->space->on;
  const int64_t items = sortlab_items(&t->problem);
  const bool graphs =
      on->api->capture && t->who->promises & SORTLAB_CAPTURABLE && items > 0 && !on->info.bare;
  const bool decoy = items > 1 && !on->info.bare && (device_keeps_time(on) || items <= EMULATED_DECOY_ITEMS);
  if (t->status == TRIAL_OK && t->space->has_nan && t->who->variant->float_order == SORTLAB_NANS_UNSUPPORTED)
    trial_fail(t, TRIAL_UNSUPPORTED, "it declares no order for NaNs, and the input has some");
  if (t->status != TRIAL_OK || (graphs && !verify_capture(t)) || !run_once(t, 0xFF, 2 * seed, false) ||
      (decoy && !run_once(t, 0xFF, 2 * seed, true)))
    return false;
  if (!on->info.bare && !run_once(t, 0x00, 2 * seed + 1, false))
    return trial_fail(t, t->status, "(though its first call on this input was right)");
  return !graphs || verify_replay(t);
}

bool trial_count(trial *t) {
  if (t->status != TRIAL_OK || !(t->who->promises & SORTLAB_COMPARES) || !t->who->counting ||
      t->result.notes & SORTLAB_NO_COMPARATOR)
    return t->status == TRIAL_OK;
  const device *on = t->space->on;
  sortlab_tally tallies[SORTLAB_TALLY_SLOTS] = {0};
  sortlab_buffers buffers = trial_buffers(t, 0);
  buffers.tally = (sortlab_tally *)device_allocate(on, sizeof tallies);
  on->api->transfer(buffers.tally, tallies, sizeof tallies);
  trial_reset(t, 0xA5, 1);
  t->result = t->who->counting->run(&t->problem, &buffers, on->info.stream);
  if (trial_inspect(t)) {
    on->api->transfer(tallies, buffers.tally, sizeof tallies);
    t->comparisons = t->padding_comparisons = 0;
    for (int i = 0; i < SORTLAB_TALLY_SLOTS; ++i) {
      t->comparisons += (int64_t)tallies[i].comparisons;
      t->padding_comparisons += (int64_t)tallies[i].padding_comparisons;
    }
    if (t->result.notes & SORTLAB_PADDING_UNCOUNTED)
      t->padding_comparisons = NOT_COUNTED;
  } else {
    trial_fail(t, t->status, "(in the counting build)");
  }
  on->api->release(buffers.tally);
  return t->status == TRIAL_OK;
}
