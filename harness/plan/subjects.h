// Turning variant names into the things to run.
#ifndef PLAN_SUBJECTS_H
#define PLAN_SUBJECTS_H

#include "backends/backend.h"
#include "plan/sweep.h"

enum { LABEL_BYTES = 96 };

// A variant in one of its configs.
typedef struct subject {
  const sortlab_variant *variant, *counting;
  int config;
  uint32_t promises;
  char label[LABEL_BYTES]; // name or name@config
  bool is_baseline;
} subject;

typedef struct subject_list {
  subject *subjects;
  int count;
  text absent; // the names asked for that only another backend can run
} subject_list;

// If a sweep names no operation, gives it the first that all its variants serve.
void infer_op(sweep *s, const backend *api);

// The sweep's variants and baseline for its operations, or for all if it names none. Fails on an unknown
// name. With `every_config`, a name without a config stands for name@all as well as for itself.
subject_list choose_subjects(const sweep *s, const backend *api, bool every_config);

void subjects_free(subject_list *list);

// The problem as this subject sees it.
sortlab_problem subject_problem(const subject *who, sortlab_problem problem);

// Names this subject and problem for the watch.
uint64_t subject_key(const subject *who, const sortlab_problem *problem);

// These two run under the watch. If asking has killed a worker, the problem counts as supported with no
// scratch, and its trial finds the verdict.
bool subject_supports(const subject *who, sortlab_problem problem);
size_t subject_scratch(const subject *who, sortlab_problem problem);

// Adds variants to every sweep that has their operation, and fails if there is none.
void join_variants(sweep *sweeps, int count, const sweep *joining, const backend *api);

#endif
