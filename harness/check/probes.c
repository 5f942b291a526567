// The parts of the contract that no valid input reaches.
#include "check/trial.h"

static bool expect_nothing_written(trial *t, const char *situation, sortlab_problem problem,
                                   sortlab_buffers buffers, sortlab_status expected) {
  trial_reset(t, 0, 0x5A, 1);
  const sortlab_result result = trial_call(t, problem, buffers, t->space->on->info.stream);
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
  const bool has_columns = t->problem.column_count > 0;
  const sortlab_role output = has_columns ? SORTLAB_VALUES_OUT : SORTLAB_KEYS_OUT;
  const region *in = &t->space->regions[has_columns ? SORTLAB_FIRST_COLUMN : SORTLAB_KEYS_IN];
  const int width = sortlab_describe(&t->problem, SORTLAB_TWO_OUTPUTS, output).width;
  if (!sortlab_get_buffer(&overlapping, output) || in->bytes < 2 * (size_t)width)
    return true;
  sortlab_set_buffer(&overlapping, output, region_data(in, 0) + width);
  sortlab_set_buffer(&missing, output, NULL);
  return expect_nothing_written(t, "an output that overlaps its input", t->problem, overlapping,
                                SORTLAB_BAD_BUFFERS) &&
         expect_nothing_written(t, "a null output", t->problem, missing, SORTLAB_BAD_BUFFERS);
}

typedef struct replica_run {
  trial *t;
  int replica;
} replica_run;

static void enqueue_replica(void *context, void *stream) {
  const replica_run *run = context;
  const sortlab_result result =
      trial_call(run->t, run->t->problem, trial_buffers(run->t, run->replica), stream);
  if (run->t->result.status == SORTLAB_OK)
    run->t->result = result;
}

int probe_replicas(const test_case *c, const device *on) {
  return on->api->run_concurrently && !on->info.bare && c->effort == EFFORT_FULL && case_items(c) <= 1 << 20
             ? CONCURRENT_STREAMS
             : 1;
}

// Runs the streams' other inputs one at a time, so that an ordinary fault on one is not blamed on
// concurrency.
static bool verify_further_inputs(trial *t) {
  enum { VERIFIED_INPUTS = 2 };
  for (int draw = VERIFIED_INPUTS; draw < CONCURRENT_STREAMS; ++draw) {
    trial_reset(t, draw, 0xFF, 1);
    trial_enqueue(t, t->space->on->info.stream);
    if (!trial_inspect(t))
      return trial_fail(t, t->status, "(on input %d of the case, after it was right on those before)",
                        draw + 1);
  }
  return true;
}

// The streams get different inputs, so that state which the calls share gives one the other's answer.
static bool probe_streams(trial *t) {
  if (t->space->replicas < CONCURRENT_STREAMS)
    return true;
  if (!verify_further_inputs(t))
    return false;
  replica_run runs[CONCURRENT_STREAMS];
  task tasks[CONCURRENT_STREAMS];
  trial_reset(t, 0, 0xFF, CONCURRENT_STREAMS);
  for (int i = 0; i < CONCURRENT_STREAMS; ++i) {
    runs[i] = (replica_run){t, i};
    tasks[i] = (task){enqueue_replica, &runs[i]};
  }
  t->space->on->api->run_concurrently(tasks);
  return trial_inspect(t) ||
         trial_fail(t, t->status, "(on %d streams at once; does it keep state outside its scratch?)",
                    CONCURRENT_STREAMS);
}

bool trial_probe(trial *t) {
  if (t->status != TRIAL_OK || sortlab_is_empty(&t->problem))
    return t->status == TRIAL_OK;
  return probe_streams(t) && probe_empty_ranges(t) && probe_scratch(t) && probe_buffers(t);
}
