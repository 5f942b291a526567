// Isolation. Variants run in a worker process, which a supervisor watches. If one kills the worker or passes
// its time limit, the supervisor notes a verdict and starts another worker. That one redoes the case at hand,
// finds the verdict, and goes on without the culprit.
#ifndef CHECK_WATCH_H
#define CHECK_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum trial_status {
  TRIAL_OK,
  TRIAL_WRONG,
  TRIAL_CRASHED,
  TRIAL_TIMEOUT,
  TRIAL_UNSUPPORTED,
  TRIAL_LEFT_OUT // only in a suite: the backend is too slow for the case
} trial_status;

enum { FINDING_BYTES = 480 };

typedef struct verdict {
  uint64_t key;
  trial_status status;
  char finding[FINDING_BYTES];
} verdict;

// Zeroed memory that every worker shares. Take it before `supervise`. Pages cost nothing until they are used.
void *lasting_memory(size_t bytes);

// Returns in each worker. The supervisor ends as the last worker does, and prints `advice`, unless it is
// null, if that was cut short. Call it before the device is opened or a thread is started: neither survives a
// fork.
void supervise(const char *advice);

// Brackets a variant's code. `key` names the variant and what it was asked, the same in every worker. A limit
// of 0 seconds is none.
void watch_begin(uint64_t key, double seconds);
void watch_end(void);

// What an earlier worker found under this key, or null.
const verdict *watch_verdict(uint64_t key);

// Notes a verdict and ends this worker, whose memory or device can no longer be trusted.
_Noreturn void watch_give_up(uint64_t key, trial_status status, const char *finding);

#endif
