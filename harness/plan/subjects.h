// Turning variant names into the things to run.
#ifndef PLAN_SUBJECTS_H
#define PLAN_SUBJECTS_H

#include "check/subject.h"
#include "plan/sweep.h"

typedef struct subject_list {
  subject *subjects;
  int count;
  text absent; // the names asked for that only another backend or another build can run
  bool has_user_key;
} subject_list;

// If a sweep names no operation, gives it the first that all its variants serve.
void infer_op(sweep *s, const backend *api);

// The sweep's variants and baseline for its operations, or for all if it names none. Fails on an unknown
// name. With `every_config`, a name without a config stands for name@all as well as for itself.
subject_list choose_subjects(const sweep *s, const backend *api, bool every_config);

// Completes a sentence that starts with the absent names.
const char *why_absent(const subject_list *list, const device *on);

void subjects_free(subject_list *list);

// Adds variants to every sweep that has their operation, and fails if there is none.
void join_variants(sweep *sweeps, int count, const sweep *joining, const backend *api);

#endif
