#include "check/watch.h"

#include "base/fail.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VERDICT_SLOTS = 1 << 20, TICKS_A_SECOND = 20 };

static struct {
  atomic_uint_fast64_t phase; // odd while a variant's code runs
  uint64_t key;
  double seconds;
  bool gave_up;
  int verdict_count;
  verdict verdicts[VERDICT_SLOTS];
} * shared;

void *lasting_memory(size_t bytes) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    fail("out of host memory: could not get %zu bytes", bytes);
  return memory;
}

static verdict *slot_of(uint64_t key) {
  uint64_t i = key % VERDICT_SLOTS;
  while (shared->verdicts[i].status != TRIAL_OK && shared->verdicts[i].key != key)
    i = (i + 1) % VERDICT_SLOTS;
  return &shared->verdicts[i];
}

const verdict *watch_verdict(uint64_t key) {
  const verdict *found = shared && shared->verdict_count > 0 ? slot_of(key) : NULL;
  return found && found->status != TRIAL_OK ? found : NULL;
}

static void convict(uint64_t key, trial_status status, const char *finding) {
  if (watch_verdict(key) || ++shared->verdict_count > VERDICT_SLOTS / 2)
    fail("workers keep dying, the last because %s", finding);
  verdict *slot = slot_of(key);
  *slot = (verdict){key, status};
  snprintf(slot->finding, sizeof slot->finding, "%s", finding);
}

void watch_begin(uint64_t key, double seconds) {
  if (!shared)
    return;
  watch_end();
  shared->key = key;
  shared->seconds = seconds;
  ++shared->phase;
}

void watch_end(void) {
  if (shared && shared->phase % 2 == 1)
    ++shared->phase;
}

void watch_give_up(uint64_t key, trial_status status, const char *finding) {
  watch_end();
  convict(key, status, finding);
  shared->gave_up = true;
  fflush(NULL);
  _exit(EXIT_VARIANT_FAILED);
}

static _Noreturn void die_of(int number, const char *advice) {
  sigset_t none;
  if (advice && number != SIGPIPE)
    fprintf(stderr, "\n%s\n", advice);
  sigemptyset(&none);
  signal(number, SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, NULL);
  raise(number);
  _exit(128 + number);
}

// How long the worker has been ready to run while other programs had the cores.
static double seconds_queued(pid_t worker) {
  char path[64], line[128] = "";
  snprintf(path, sizeof path, "/proc/%d/schedstat", (int)worker);
  FILE *file = fopen(path, "r");
  const char *second_field = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
  if (file)
    fclose(file);
  return second_field ? strtod(second_field, NULL) * 1e-9 : 0;
}

// Time is counted in ticks of this process, less the worker's wait for a core, so that a job does not time
// out because it was suspended or the machine is busy.
// Returns false if it had to kill the worker.
static bool wait_for(pid_t worker, const sigset_t *signals, const char *advice, int *status) {
  uint64_t phase = 0;
  for (double seconds = 0, queued_before = 0; waitpid(worker, status, WNOHANG) != worker;) {
    const int number =
        sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = 1000000000 / TICKS_A_SECOND});
    const uint64_t now = shared->phase;
    const double queued = seconds_queued(worker);
    const double passed = (number < 0) * 1.0 / TICKS_A_SECOND - (queued - queued_before);
    seconds = now == phase && now % 2 == 1 ? seconds + passed : 0;
    phase = now;
    queued_before = queued;
    const bool interrupted = number > 0 && number != SIGCHLD;
    if (!interrupted && (shared->seconds == 0 || seconds < shared->seconds))
      continue;
    kill(worker, SIGKILL);
    waitpid(worker, status, 0);
    if (interrupted)
      die_of(number, advice);
    return false;
  }
  return true;
}

// Returns if another worker should carry on.
static void judge(bool in_time, int status, const sigset_t *signals, const char *advice) {
  const int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  char finding[FINDING_BYTES];
  if (number == SIGPIPE || (number && sigismember(signals, number)))
    die_of(number, advice);
  if (shared->gave_up || (!in_time && shared->phase % 2 == 0))
    return;
  if (shared->phase % 2 == 0 && !number)
    _exit(WEXITSTATUS(status));
  if (shared->phase % 2 == 0) {
    fprintf(stderr, "sortlab: the worker died outside any variant's code: %s\n", strsignal(number));
    die_of(number, advice);
  }
  if (!in_time)
    snprintf(finding, sizeof finding, "it did not end within %.3g s (see --timeout)", shared->seconds);
  else if (number)
    snprintf(finding, sizeof finding, "it brought down the process: %s", strsignal(number));
  else
    snprintf(finding, sizeof finding, "it ended the process with exit status %d", WEXITSTATUS(status));
  convict(shared->key, in_time ? TRIAL_CRASHED : TRIAL_TIMEOUT, finding);
}

void supervise(const char *advice) {
  static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};
  const pid_t supervisor = getpid();
  sigset_t signals, before;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (size_t i = 0; i < sizeof interruptions / sizeof *interruptions; ++i) {
    struct sigaction action;
    if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) // as under nohup
      sigaddset(&signals, interruptions[i]);
  }
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &before);
  shared = lasting_memory(sizeof *shared);
  fflush(NULL);
  for (pid_t worker; (worker = fork()) != 0;) {
    int status = 0;
    if (worker < 0)
      fail("cannot start a worker process: %s", strerror(errno));
    const bool in_time = wait_for(worker, &signals, advice, &status);
    judge(in_time, status, &signals, advice);
    shared->gave_up = false;
    watch_end();
  }
  // Even kill -9 of the supervisor must stop the writing, or a resumed run would have two writers.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != supervisor)
    _exit(EXIT_BAD_INPUT);
  sigprocmask(SIG_SETMASK, &before, NULL);
}
