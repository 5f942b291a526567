#include "check/trial.h"

#include <stdarg.h>
#include <stdio.h>

const char *const TRIAL_STATUS_NAMES[] = {"ok", "wrong", "crashed", "timeout", "unsupported"};

trial trial_new(const subject *who, sortlab_problem problem) {
  trial t = {.who = who,
             .problem = subject_problem(who, problem),
             .comparisons = NOT_COUNTED,
             .padding_comparisons = NOT_COUNTED};
  if (subject_supports(who, problem))
    t.scratch_bytes = who->variant->scratch_bytes(&t.problem);
  else
    trial_fail(&t, TRIAL_UNSUPPORTED, "it serves %s", who->variant->serves);
  return t;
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

bool trial_verify(trial *t, uint64_t seed) {
  static const uint8_t poisons[] = {0xFF, 0x00};
  const device *on = t->space->on;
  if (t->status == TRIAL_OK && t->space->has_nan && t->who->variant->float_order == SORTLAB_NANS_UNSUPPORTED)
    trial_fail(t, TRIAL_UNSUPPORTED, "it declares no order for NaNs, and the input has some");
  for (int i = 0; t->status == TRIAL_OK && i < COUNT_OF(poisons); ++i) {
    if (on->api->schedule)
      on->api->schedule(2 * seed + (uint64_t)i, t->who->promises & SORTLAB_ORDERED_BLOCKS);
    trial_reset(t, poisons[i], 1);
    trial_enqueue(t, on->info.stream);
    trial_inspect(t);
  }
  return t->status == TRIAL_OK;
}

bool trial_count(trial *t) {
  if (t->status != TRIAL_OK || !(t->who->promises & SORTLAB_COMPARES) ||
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
