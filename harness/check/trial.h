// A trial: one subject on one case. Every run of it goes reset, enqueue, inspect.
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "check/watch.h"
#include "check/workspace.h"
#include "plan/subjects.h"

extern const char *const TRIAL_STATUS_NAMES[];

enum { NOT_COUNTED = -1 };

typedef struct trial {
  const subject *who;
  workspace *space;
  uint64_t key; // for the watch
  sortlab_problem problem;
  size_t scratch_bytes;
  trial_status status;
  text finding;          // why the status is not TRIAL_OK
  bool harmful;          // its failure may have damaged what other trials use
  sortlab_result result; // of the latest run
  uint8_t poison;        // what the latest reset put in outputs, scratch and guards
  int replicas;          // how many of them it reset
  char *accepted[2];     // an unstable variant's own keys and values, once the CPU has passed them
  int64_t comparisons, padding_comparisons;
} trial;

// A trial that is TRIAL_OK so far, unless it is unsupported or an earlier worker has left a verdict on it. It
// gets its workspace later.
trial trial_new(const subject *who, sortlab_problem problem, const test_case *c);
void trial_free(trial *t);

// Ends a trial, and returns false.
bool trial_fail(trial *t, trial_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

static inline bool trial_has_failed(const trial *t) {
  return t->status != TRIAL_OK && t->status != TRIAL_UNSUPPORTED;
}

// If the trial has failed harmfully, leaves the case to a new worker.
void trial_contain(const trial *t);

// Puts the variant under the watch until the next inspection.
void trial_watch(const trial *t);

// Restores the inputs of the first replicas, poisons everything else, and starts the watch.
void trial_reset(trial *t, uint8_t poison, int replicas);

// Changes the keys of a replica to a decoy: the real ones moved down one place, so that the first is lost and
// the last doubled. That is a valid input wherever the real one is, and needs no reference of its own.
void trial_plant_decoy(const trial *t, int replica);

sortlab_buffers trial_buffers(const trial *t, int replica);

// Runs the timed build on each replica that was reset. The signature is that of a task.
void trial_enqueue(void *t, void *stream);

// Waits for the device, and checks the status, the outputs, the const inputs and the guards.
bool trial_inspect(trial *t);

// The same after a replica's run on the decoy, whose output must differ from the real answer.
bool trial_inspect_decoy(trial *t, int replica);

// Waits for the device, ends the watch, and checks only that the device saw no fault.
bool trial_wait(trial *t);

// An inspection after a call that must have written nothing, except perhaps a zero count.
bool trial_inspect_untouched(trial *t, bool zero_count);

// A copy of an output of the latest run.
array trial_download(const trial *t, output_role role, int replica);

// The checks, in rising order of cost. Each returns whether the trial is still TRIAL_OK.

// Runs on scratch full of ones, on the decoy, and on scratch full of zeros; on the emulator under different
// schedules, and on a GPU also from a graph.
bool trial_verify(trial *t, uint64_t seed);
// Runs the counting build, whose output is checked as well.
bool trial_count(trial *t);
// Tries empty ranges, bad buffers and several streams against what the contract says of them.
bool trial_probe(trial *t);

// How many copies of the buffers the probes need.
int probe_replicas(const test_case *c, const device *on);

#endif
