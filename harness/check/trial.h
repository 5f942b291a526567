// A trial: one subject on one case. Every run of it goes reset, enqueue, inspect.
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "check/subject.h"
#include "check/watch.h"
#include "check/workspace.h"

extern const char *const TRIAL_STATUS_NAMES[];

enum { NOT_COUNTED = -1 };
// The draw of a trial that failed while it was timed, on an input that the case alone cannot regenerate.
enum { TIMED_DRAW = INT32_MAX };

typedef struct trial {
  const subject *who;
  workspace *space;
  uint64_t key; // for the watch
  sortlab_problem problem;
  uint32_t promises; // the subject's, as they hold for this problem
  size_t scratch_bytes;
  trial_status status;
  text finding;          // why the status is not TRIAL_OK
  bool harmful;          // its failure may have damaged what other trials use
  sortlab_result result; // of the latest run
  uint8_t poison;        // what the latest reset put in outputs, scratch and guards
  bool keeps_scratch;    // a reset leaves the scratch as the last call did
  int replicas;          // how many of them it reset
  int draw;              // the input that it gave the first of them; the others got the next ones
  int rounds;            // of its timing, once that has started
  int64_t comparisons, padding_comparisons;
  char route[SORTLAB_ROUTE_BYTES]; // on the first input
  uint32_t habits;                 // those that the device has seen, as promises
  text race;                       // the first that has yet to be judged
  text lead;                       // what may explain a wrong output of the latest call
  uint64_t race_key;
  bool has_only_raced; // it failed, but its output was right
} trial;

// A trial that is TRIAL_OK so far, unless it is unsupported or an earlier worker has left a verdict on it. It
// gets its workspace later.
trial trial_new(const subject *who, sortlab_problem problem, const test_case *c);
void trial_free(trial *t);

// Ends a trial, and returns false.
bool trial_fail(trial *t, trial_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

static inline bool trial_has_failed(const trial *t) {
  return t->status != TRIAL_OK && t->status != TRIAL_UNSUPPORTED && t->status != TRIAL_LEFT_OUT;
}

// If the trial has failed harmfully, leaves the case to a new worker.
void trial_contain(const trial *t);

// From here on the watch keeps the trial under another key, so that a new worker can tell a verdict of the
// timed rounds from one of verification. If there is such a verdict, the trial ends.
void trial_start_timing(trial *t, int rounds);
// Notes that a trial's failure came in a timed round.
void trial_blame_timing(trial *t);

// Puts the variant under the watch until the next inspection.
void trial_watch(const trial *t);

// Gives the first replicas an input each, starting with `draw`, poisons everything else, and starts the
// watch.
void trial_reset(trial *t, int draw, uint8_t poison, int replicas);

sortlab_buffers trial_buffers(const trial *t, int replica);

// One call of the timed build.
sortlab_result trial_call(const trial *t, sortlab_problem problem, sortlab_buffers buffers, void *stream);

// Runs the timed build on each replica that was reset. The signature is that of a task.
void trial_enqueue(void *t, void *stream);

// Records the task as a graph. If that fails, so does the trial, and this returns null.
void *trial_capture(trial *t);

// Waits for the device, and checks the status, the outputs, the const inputs and the guards.
bool trial_inspect(trial *t);

// Fails the trial if its latest call did not return SORTLAB_OK, with CUDA's reason if there is one.
bool trial_check_status(trial *t);

// Waits for the device, ends the watch, and checks only that the device saw no fault.
bool trial_wait(trial *t);

// An inspection after a call that must have written nothing, except perhaps a zero count.
bool trial_inspect_untouched(trial *t, bool zero_count);

// A copy of an output of the latest run.
array trial_download(const trial *t, sortlab_role role, int replica);

// The checks, in rising order of cost. Each returns whether the trial is still TRIAL_OK.

// Runs on both inputs, with scratch full of ones and full of zeros; on the emulator under different
// schedules, and on a GPU also from a graph.
bool trial_verify(trial *t, const test_case *c);
// Runs the counting build on the first input. Its output is checked, and so is that its count is possible.
bool trial_count(trial *t);
// If the device chooses the way, runs the first input once more to learn which it takes.
bool trial_find_route(trial *t);
// Tries empty ranges, bad buffers and several streams against what the contract says of them.
bool trial_probe(trial *t);

// If the variant declares that it checks its input, spoils the input in a seeded way, and expects a report.
bool trial_probe_bad_input(trial *t, const test_case *c);

// All of them, as far as the case asks for them.
bool trial_check_fully(trial *t, const test_case *c);

// How many copies of the buffers the probes need.
int probe_replicas(const test_case *c, const device *on);

#endif
