// Running the cases of a search for one subject, and keeping those that are worth changing further.
#ifndef SEARCH_EXPLORER_H
#define SEARCH_EXPLORER_H

#include "check/trial.h"
#include "search/mutate.h"

#define SECOND ((uint64_t)1000000000) // of work; see `trace`

// A case that outlives its worker, whose recipes must go with it.
typedef struct kept_case {
  bool is_set;
  test_case c;
  recipe keys, lengths;
} kept_case;

kept_case case_keep(const test_case *c);
test_case case_restore(const kept_case *kept);

// What a search has found. It lives in lasting memory, since a case may kill the worker.
typedef struct findings {
  kept_case running, failed, slowest;
  trial_status status; // of the one that failed
  int failed_draw;
  char finding[FINDING_BYTES];
  double cost, ratio; // of the slowest: in all, and for each item or over the rival's
  int verified, cut_off;
  int64_t largest[3]; // n, rows and segments
  bool was_stopped_by_clock;
} findings;

void findings_add_size(findings *found, const test_case *c);

// Cases are grouped by their weight, each class four times as heavy as the one before.
enum { WEIGHT_CLASSES = 16 };
int weight_class(int64_t weight);

typedef struct parent {
  test_case c;
  int weight_class;
  double ratio;
} parent;

typedef struct explorer {
  space in;
  feedback learnt;
  findings *found;
  bool seeks_slow;
  double deadline; // by the clock; 0 for none
  parent *parents;
  int parent_count;
  uint64_t work, work_at_new_code; // so far; when code was last reached for the first time
  struct {
    uint64_t work, cases;
    double best_ratio;
  } classes[WEIGHT_CLASSES];
  void (*show)(void *viewer, const struct explorer *e, const test_case *next); // null, or shows progress
  void *viewer;
  bool is_traced;    // the subject's code counts its own work
  kept_case cut_off; // the lightest case that passed its limit
} explorer;

// The seeds are cases that the subject accepts. They need not have run.
explorer explorer_new(const device *on, const subject *who, const sweep *pinned, const case_list *seeds,
                      findings *found);
void explorer_free(explorer *e);

// If no case that has run had any items, makes parents of the seeds, at sizes that the subject accepts.
void explorer_adopt(explorer *e, const case_list *seeds);

// What a case of this weight will probably cost, by the classes that have run.
uint64_t explorer_expects(const explorer *e, int64_t weight);

// Learns from the trace of a case that somebody else has just run, and returns its work.
uint64_t explorer_learn(explorer *e, const test_case *c, const char *path);

// Runs a case once, and returns its work. It is cut off beyond `limit`, unless that is 0.
uint64_t explorer_try(explorer *e, const test_case *c, uint64_t limit);

bool explorer_must_stop(const explorer *e);

// In ladder.c: raises each kind of size until the subject refuses it, or the work is spent.
void climb_ladders(explorer *e, uint64_t work);

// In search.c: changes kept cases, until it has gone for `patience` without reaching new code, or for `most`.
void search(explorer *e, uint64_t patience, uint64_t most);

#endif
