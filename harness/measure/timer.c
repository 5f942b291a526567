#include "measure/timer.h"

#include "base/random.h"
#include "measure/stats.h"
#include "measure/throttle.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A contender this many times slower than the fastest stops after the fewest rounds that give an interval.
enum { OUTCLASSED_FACTOR = 8 };

typedef struct floor_copy {
  const backend *api;
  char *memory;
  size_t bytes, stride;
  int replicas;
} floor_copy;

typedef struct contender {
  trial *trial; // null for the floor
  task work;
  void *graph;
  timing *timing;
  bool *has_seen; // the present inputs; shared by the configs of one variant, since they could share a cache
} contender;

int timing_replicas(const test_case *c) {
  enum { MANY_LAUNCHES = 33, FEW_LAUNCHES = 5, MANY_UP_TO = 1 << 20 };
  if (c->at[AXIS_MODE] != MODE_GRAPH)
    return 1;
  return case_items(c) <= MANY_UP_TO ? MANY_LAUNCHES : FEW_LAUNCHES;
}

// A table is left out, since the comparisons may read little of it.
size_t floor_bytes(const workspace *w) {
  const operation *op = OPERATIONS[w->problem.op];
  size_t read = 0, written = 0;
  for (sortlab_role role = 0; role < SORTLAB_ROLE_COUNT; ++role)
    if (role >= SORTLAB_FIRST_OUTPUT)
      written += w->regions[role].bytes;
    else if (role != SORTLAB_TABLE)
      read += w->regions[role].bytes;
  return (op->read_bytes ? op->read_bytes(&w->draws[0].in) : read) +
         (op->written_bytes ? op->written_bytes(&w->problem, &w->draws[0].expectations[0].host) : written);
}

static void enqueue_floor(void *context, void *stream) {
  const floor_copy *copy = context;
  for (int replica = 0; replica < copy->replicas; ++replica) {
    char *from = copy->memory + 2 * (size_t)replica * copy->stride;
    copy->api->copy(from + copy->stride, from, copy->bytes, stream);
  }
}

static bool is_running(const contender *c) { return !c->trial || c->trial->status == TRIAL_OK; }

static void capture(const workspace *w, contender *c) {
  if (c->trial) {
    c->trial->replicas = w->replicas;
    if (!(c->trial->promises & SORTLAB_CAPTURABLE))
      trial_fail(c->trial, TRIAL_UNSUPPORTED, "it cannot be captured in a graph");
  }
  if (!is_running(c))
    return;
  if (c->trial)
    trial_watch(c->trial);
  c->graph = c->trial ? trial_capture(c->trial) : w->on->api->capture(c->work);
  watch_end();
  c->work = (task){w->on->api->launch_graph, c->graph};
}

// The contenders of a case, with the floor last.
typedef struct contest {
  workspace *w;
  contender *all;
  bool *have_seen; // for each trial
  int trials;
} contest;

// Variants share the inputs of a round. They are renewed when one would otherwise meet them again.
static void give_unseen_inputs(const contest *field, const contender *c, uint8_t poison) {
  if (*c->has_seen) {
    for (int replica = 0; replica < field->w->replicas; ++replica)
      workspace_renew(field->w, 1 + replica);
    memset(field->have_seen, false, (size_t)field->trials);
  }
  *c->has_seen = true;
  trial_reset(c->trial, 1, poison, field->w->replicas);
}

static sample take_sample(const contest *field, const contender *c, uint8_t poison) {
  const workspace *w = field->w;
  if (c->trial)
    give_unseen_inputs(field, c, poison);
  const sample taken = w->on->api->time_cold(c->work, c->trial ? c->trial->promises : SORTLAB_CAPTURABLE);
  if (c->trial && !trial_inspect(c->trial)) {
    trial_contain(c->trial);
    trial_blame_timing(c->trial);
  }
  return (sample){taken.gpu_us / w->replicas, taken.wall_us / w->replicas, taken.sm_mhz};
}

static sample take_unthrottled_sample(const contest *field, const contender *c, uint8_t poison) {
  static throttle_guard guard;
  for (;; ++c->timing->throttled) {
    const sample taken = take_sample(field, c, poison);
    if (!is_running(c) || throttle_accepts(&guard, taken.sm_mhz))
      return taken;
    usleep(1000U << guard.refusals); // lets the GPU cool
  }
}

static bool is_outclassed(const contender *c, const contender *all, int trials) {
  for (const contender *other = all; other < all + trials; ++other)
    if (is_running(other) && c->timing->gpu_us[0] > OUTCLASSED_FACTOR * other->timing->gpu_us[0])
      return true;
  return false;
}

// Round -1 warms up, and is not kept.
static void run_rounds(const contest *field, int rounds, uint64_t seed) {
  const contender *all = field->all;
  const int trials = field->trials;
  random_stream random = {seed};
  int *order = allocate_zeroed((size_t)trials + 1, sizeof(int));
  for (int round = -1; round < rounds; ++round) {
    random_permutation(&random, order, trials + 1);
    for (int i = 0; i <= trials; ++i) {
      const contender *c = &all[order[i]];
      const bool stopped = c->timing->count < round;
      if (!is_running(c) || stopped || (round == FEWEST_SAMPLES && c->trial && is_outclassed(c, all, trials)))
        continue;
      const sample taken =
          (round < 0 ? take_sample : take_unthrottled_sample)(field, c, (uint8_t)random_word(&random));
      if (round >= 0) {
        c->timing->gpu_us[round] = taken.gpu_us;
        c->timing->sm_mhz[round] = taken.sm_mhz;
        c->timing->wall_us[c->timing->count++] = taken.wall_us;
      }
    }
  }
  free(order);
}

static int first_of_variant(const trial *trials, int i) {
  int first = 0;
  while (trials[first].who->variant != trials[i].who->variant)
    ++first;
  return first;
}

void time_trials(trial *trials, int count, workspace *w, const test_case *c, int rounds, timing *timings) {
  floor_copy floor = {w->on->api, .bytes = floor_bytes(w) / 2, .replicas = w->replicas};
  floor.stride = floor.bytes / 256 * 256 + 256;
  floor.memory = device_allocate(w->on, 2 * floor.stride * (size_t)w->replicas);

  workspace_start_timing(w);
  bool *have_seen = memset(allocate_zeroed((size_t)count, sizeof(bool)), true, (size_t)count); // in verifying
  contender *all = allocate_zeroed((size_t)count + 1, sizeof(contender));
  for (int i = 0; i <= count; ++i) {
    timings[i] = (timing){allocate_zeroed((size_t)rounds, sizeof(double)),
                          allocate_zeroed((size_t)rounds, sizeof(double)),
                          allocate_zeroed((size_t)rounds, sizeof(double))};
    all[i] = i < count ? (contender){.trial = &trials[i],
                                     .work = {trial_enqueue, &trials[i]},
                                     .timing = &timings[i],
                                     .has_seen = &have_seen[first_of_variant(trials, i)]}
                       : (contender){.work = {enqueue_floor, &floor}, .timing = &timings[i]};
    if (i < count && is_running(&all[i]))
      trial_start_timing(&trials[i], rounds);
    if (c->at[AXIS_MODE] == MODE_GRAPH && is_running(&all[i]))
      capture(w, &all[i]);
  }
  run_rounds(&(contest){w, all, have_seen, count}, rounds, (uint64_t)c->at[AXIS_SEED]);
  for (int i = 0; i <= count; ++i) {
    if (!is_running(&all[i]))
      timings[i].count = 0;
    if (all[i].graph)
      w->on->api->release_graph(all[i].graph);
  }
  free(all);
  free(have_seen);
  w->on->api->release(floor.memory);
}

void timing_free(timing *t) {
  free(t->gpu_us);
  free(t->wall_us);
  free(t->sm_mhz);
}
