// The parts of the contract that no valid input reaches.
#include "check/trial.h"

static bool expect_nothing_written(trial *t, const char *situation, sortlab_problem problem,
                                   sortlab_buffers buffers, sortlab_status expected) {
  trial_reset(t, 0x5A, 1);
  const sortlab_result result = t->who->variant->run(&problem, &buffers, t->space->on->info.stream);
  if (trial_inspect_untouched(t, expected == SORTLAB_OK) && result.status != expected)
    trial_fail(t, TRIAL_WRONG, "it returned status %d, not %d,", (int)result.status, (int)expected);
  return t->status == TRIAL_OK || trial_fail(t, t->status, "when given %s", situation);
}

static bool probe_empty_ranges(trial *t) {
  sortlab_problem negative_n = t->problem, negative_both = t->problem;
  negative_n.n = negative_both.n = -5;
  negative_both.rows = -1;
  return expect_nothing_written(t, "a negative n", negative_n, trial_buffers(t, 0), SORTLAB_OK) &&
         expect_nothing_written(t, "negative rows and n", negative_both, trial_buffers(t, 0), SORTLAB_OK);
}

static bool probe_scratch(trial *t) {
  if (t->scratch_bytes == 0)
    return true;
  sortlab_buffers too_short = trial_buffers(t, 0), missing = too_short;
  too_short.scratch_bytes--;
  missing.scratch = NULL;
  return expect_nothing_written(t, "scratch one byte short", t->problem, too_short, SORTLAB_BAD_SCRATCH) &&
         expect_nothing_written(t, "null scratch", t->problem, missing, SORTLAB_BAD_SCRATCH);
}

static bool probe_buffers(trial *t) {
  sortlab_buffers overlapping = trial_buffers(t, 0), missing = overlapping;
  const int width = sortlab_key_bytes(t->problem.key);
  if (!overlapping.keys_out || t->space->inputs[IN_KEYS].bytes < 2 * (size_t)width)
    return true;
  overlapping.keys_out = region_data(&t->space->inputs[IN_KEYS], 0) + width;
  missing.keys_out = NULL;
  return expect_nothing_written(t, "an output that overlaps its input", t->problem, overlapping,
                                SORTLAB_BAD_BUFFERS) &&
         expect_nothing_written(t, "a null output", t->problem, missing, SORTLAB_BAD_BUFFERS);
}

// The graph is captured while the buffers hold no input, so each replay meets data that is new to it.
static bool probe_capture(trial *t) {
  const device *on = t->space->on;
  if (!on->api->capture || !(t->who->promises & SORTLAB_CAPTURABLE))
    return true;
  const region *keys = &t->space->inputs[IN_KEYS];
  on->api->write_spans(&(span){.at = region_data(keys, 0), .bytes = keys->bytes}, 1, 1);
  t->replicas = 1;
  void *graph = on->api->capture((task){trial_enqueue, t});
  if (!graph)
    return trial_fail(t, TRIAL_WRONG, "it declares that it can be captured in a graph, but capturing failed");
  for (int replay = 0; replay < 2 && t->status == TRIAL_OK; ++replay) {
    trial_reset(t, replay ? 0x00 : 0xFF, 1);
    on->api->launch_graph(graph, on->info.stream);
    if (!trial_inspect(t))
      trial_fail(t, t->status, "(replayed from a graph)");
  }
  on->api->release_graph(graph);
  return t->status == TRIAL_OK;
}

bool trial_probe(trial *t) {
  if (t->status != TRIAL_OK || sortlab_items(&t->problem) == 0)
    return t->status == TRIAL_OK;
  return probe_empty_ranges(t) && probe_scratch(t) && probe_buffers(t) && probe_capture(t);
}
