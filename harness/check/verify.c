// The runs that a trial must pass before it is timed.
#include "check/trial.h"

#include <inttypes.h>

// What outputs, scratch and guards hold before a run. No variant may depend on it.
enum { POISON_ONES = 0xFF, POISON_ZEROS = 0x00, POISON_CAPTURE = 0x5A, POISON_COUNT = 0xA5 };

// Capturing runs nothing, so whatever has changed after it was done on another stream.
static bool verify_capture(trial *t) {
  const device *on = t->space->on;
  trial_reset(t, 0, POISON_CAPTURE, 1);
  void *graph = on->api->capture((task){trial_enqueue, t});
  on->api->drain();
  if (graph)
    on->api->release_graph(graph);
  return trial_inspect_untouched(t, false) ||
         trial_fail(t, t->status,
                    "while its stream was being captured, so it does its work on another stream");
}

// The graph is made and first run on the second input, so the first is new to it.
static bool verify_replay(trial *t) {
  const device *on = t->space->on;
  trial_reset(t, 1, POISON_ONES, 1);
  void *graph = trial_capture(t);
  if (!graph) {
    trial_wait(t);
    return false;
  }
  on->api->launch_graph(graph, on->info.stream);
  trial_reset(t, 0, POISON_ZEROS, 1);
  on->api->launch_graph(graph, on->info.stream);
  if (!trial_inspect(t))
    trial_fail(t, t->status, "(replayed from a graph on new data)");
  on->api->release_graph(graph);
  return t->status == TRIAL_OK;
}

static bool run_once(trial *t, int which, uint8_t poison, uint64_t schedule, const hindrance *conditions) {
  const device *on = t->space->on;
  if (on->api->schedule)
    on->api->schedule(schedule, t->who->promises & SORTLAB_ORDERED_BLOCKS);
  if (on->api->hinder && conditions)
    on->api->hinder(*conditions);
  if (on->api->delay && !(t->promises & SORTLAB_CAPTURABLE))
    on->api->delay();
  trial_reset(t, which, poison, 1);
  trial_enqueue(t, on->info.stream);
  return trial_inspect(t);
}

static int64_t number_of(const recipe_term *t, int64_t otherwise) { return t ? t->numbers[0] : otherwise; }

// In the state that the case's recipe asks for, if it has one.
static bool run_first(trial *t, const test_case *c, uint64_t schedule) {
  const recipe r = recipe_of(c->at[AXIS_DIST]);
  const recipe_term *junk = recipe_find(&r, STATE_JUNK);
  const uint8_t poison = (uint8_t)number_of(junk, POISON_ONES);
  const hindrance conditions = {junk != NULL, poison, number_of(recipe_find(&r, STATE_STARVE), 0),
                                number_of(recipe_find(&r, STATE_RESIDENT), 0)};
  if (recipe_find(&r, STATE_STALE) && t->scratch_bytes > 0) {
    if (!run_once(t, 1, poison, schedule + 1, NULL))
      return trial_fail(t, t->status, "(on the case's second input)");
    t->keeps_scratch = true;
  }
  const bool is_right = run_once(t, 0, poison, schedule, &conditions), was_stale = t->keeps_scratch;
  t->keeps_scratch = false;
  return is_right ||
         (was_stale && trial_fail(t, t->status, "(with the scratch as a call on another input left it)"));
}

static bool can_order_nans(trial *t) {
  const sortlab_float_order declared = t->who->variant->float_order;
  const bool is_ours =
      declared == SORTLAB_NANS_LAST || (declared == SORTLAB_NANS_ALWAYS_LAST && !t->problem.descending);
  if (declared == SORTLAB_NANS_UNSUPPORTED)
    return trial_fail(t, TRIAL_UNSUPPORTED, "it declares no order for NaNs, and the input has some");
  return is_ours || !OPERATIONS[t->problem.op]->takes_sorted ||
         trial_fail(t, TRIAL_UNSUPPORTED,
                    "the inputs have NaNs, and are not sorted in the order that it declares");
}

bool trial_verify(trial *t, const test_case *c) {
  enum { EMULATED_REPEAT_ITEMS = 1024 }; // a third run of every large case would cost the emulator too much
  const device *on = t->space->on;
  const int64_t items = sortlab_items(&t->problem);
  const uint64_t schedule = 2 * (uint64_t)case_value(c, AXIS_SEED);
  if (t->status != TRIAL_OK || (t->space->has_nan && !can_order_nans(t)))
    return false;
  if (on->info.bare || c->effort == EFFORT_ONE_RUN)
    return run_first(t, c, schedule);

  const bool graphs = on->api->capture && t->promises & SORTLAB_CAPTURABLE && !sortlab_is_empty(&t->problem);
  if ((graphs && !verify_capture(t)) || !run_first(t, c, schedule))
    return false;
  if ((on->api->is_gpu || items <= EMULATED_REPEAT_ITEMS) &&
      !run_once(t, 0, POISON_ZEROS, schedule + 1, NULL))
    return trial_fail(t, t->status, "(though its first call on this input was right)");
  if (!run_once(t, 1, POISON_ZEROS, schedule + 1, NULL))
    return trial_fail(t, t->status, "(on the case's second input, after it was right on the first)");
  return !graphs || verify_replay(t);
}

static bool is_count_possible(trial *t) {
  if (t->comparisons >= sortlab_items(&t->problem))
    return true;
  const answer *right = &workspace_expectation(t->space, 0, t->who->variant)->host;
  const int64_t fewest = OPERATIONS[t->problem.op]->fewest_comparisons(&t->space->draws[0].in, right);
  return t->comparisons >= fewest ||
         trial_fail(t, TRIAL_WRONG,
                    "it counted %" PRId64 " comparisons, but no correct algorithm takes fewer than %" PRId64
                    " here; count each one, or report SORTLAB_NO_COMPARATOR",
                    t->comparisons, fewest);
}

bool trial_count(trial *t) {
  const sortlab_variant *counting = t->who->entry.counting;
  if (t->status != TRIAL_OK || !(t->who->promises & SORTLAB_COMPARES) || !counting ||
      t->result.notes & SORTLAB_NO_COMPARATOR)
    return t->status == TRIAL_OK;
  const device *on = t->space->on;
  sortlab_tally tallies[SORTLAB_TALLY_SLOTS] = {0};
  sortlab_buffers buffers = trial_buffers(t, 0);
  buffers.tally = (sortlab_tally *)device_allocate(on, sizeof tallies);
  on->api->transfer(buffers.tally, tallies, sizeof tallies);
  trial_reset(t, 0, POISON_COUNT, 1);
  t->result = call_run(on, &t->who->entry, counting, t->problem, buffers, on->info.stream);
  if (trial_inspect(t)) {
    on->api->transfer(tallies, buffers.tally, sizeof tallies);
    t->comparisons = t->padding_comparisons = 0;
    for (int i = 0; i < SORTLAB_TALLY_SLOTS; ++i) {
      t->comparisons += (int64_t)tallies[i].comparisons;
      t->padding_comparisons += (int64_t)tallies[i].padding_comparisons;
    }
    if (t->result.notes & SORTLAB_PADDING_UNCOUNTED)
      t->padding_comparisons = NOT_COUNTED;
    is_count_possible(t);
  } else {
    trial_fail(t, t->status, "(in the counting build)");
  }
  on->api->release(buffers.tally);
  return t->status == TRIAL_OK;
}

bool trial_find_route(trial *t) {
  if (!(t->result.notes & SORTLAB_HAS_ROUTE))
    return true;
  const device *on = t->space->on;
  sortlab_buffers buffers = trial_buffers(t, 0);
  buffers.route = device_allocate(on, sizeof t->route);
  on->api->transfer(buffers.route, (char[sizeof t->route]){0}, sizeof t->route);
  trial_reset(t, 0, POISON_COUNT, 1);
  t->result = trial_call(t, t->problem, buffers, on->info.stream);
  if (trial_inspect(t))
    on->api->transfer(t->route, buffers.route, sizeof t->route - 1);
  else
    trial_fail(t, t->status, "(when it was asked for its route)");
  on->api->release(buffers.route);
  return t->status == TRIAL_OK;
}

bool trial_check_fully(trial *t, const test_case *c) {
  return trial_verify(t, c) && (c->effort == EFFORT_ONE_RUN || trial_probe_bad_input(t, c)) &&
         (c->effort != EFFORT_FULL || t->space->on->info.bare ||
          (trial_count(t) && trial_find_route(t) && trial_probe(t)));
}
