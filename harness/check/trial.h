// A trial: one subject on one case. Every run of it goes reset, enqueue, inspect.
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "check/workspace.h"
#include "plan/subjects.h"

typedef enum trial_status {
  TRIAL_OK,
  TRIAL_WRONG,
  TRIAL_CRASHED,
  TRIAL_TIMEOUT,
  TRIAL_UNSUPPORTED
} trial_status;

extern const char *const TRIAL_STATUS_NAMES[];

enum { NOT_COUNTED = -1 };

typedef struct trial {
  const subject *who;
  workspace *space;
  sortlab_problem problem;
  size_t scratch_bytes;
  trial_status status;
  text finding;          // why the status is not TRIAL_OK
  sortlab_result result; // of the latest run
  uint8_t poison;        // what the latest reset put in outputs, scratch and guards
  int replicas;          // how many of them it reset
  char *accepted[2];     // an unstable variant's own keys and values, once the CPU has passed them
  int64_t comparisons, padding_comparisons;
} trial;

// A trial that is TRIAL_OK so far, or TRIAL_UNSUPPORTED. It gets its workspace later.
trial trial_new(const subject *who, sortlab_problem problem);
void trial_free(trial *t);

// Ends a trial, and returns false.
bool trial_fail(trial *t, trial_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

// Restores the inputs of the first replicas, and poisons everything else.
void trial_reset(trial *t, uint8_t poison, int replicas);

sortlab_buffers trial_buffers(const trial *t, int replica);

// Runs the timed build on each replica that was reset. The signature is that of a task.
void trial_enqueue(void *t, void *stream);

// Waits for the device, and checks the status, the outputs, the const inputs and the guards.
bool trial_inspect(trial *t);

// The same after a call that must have written nothing, except perhaps a zero count.
bool trial_inspect_untouched(trial *t, bool zero_count);

// A copy of an output of the latest run.
array trial_download(const trial *t, output_role role, int replica);

// The checks, in rising order of cost. Each returns whether the trial is still TRIAL_OK.

// Runs on scratch full of ones, then full of zeros, and on the emulator under two schedules.
bool trial_verify(trial *t, uint64_t seed);
// Runs the counting build, whose output is checked as well.
bool trial_count(trial *t);
// Tries empty ranges, bad buffers and graph capture against what the contract says of them.
bool trial_probe(trial *t);

#endif
