// A subject: a variant in one of its configs.
#ifndef CHECK_SUBJECT_H
#define CHECK_SUBJECT_H

#include "backends/calls.h"
#include "case/case.h"

enum { LABEL_BYTES = 96 };

typedef struct subject {
  registry_entry entry;
  const sortlab_variant *variant; // the entry's timed build, for what it declares
  int config;
  uint32_t promises;
  char label[LABEL_BYTES]; // name or name@config
  bool is_baseline;
} subject;

// The problem as this subject sees it.
sortlab_problem subject_problem(const subject *who, sortlab_problem problem);

// Names this subject and problem for the watch.
uint64_t subject_key(const subject *who, const sortlab_problem *problem);

// These two run under the watch. If asking has killed a worker, the problem counts as supported with no
// scratch, and its trial finds the verdict.
bool subject_supports(const subject *who, sortlab_problem problem);
size_t subject_scratch(const subject *who, sortlab_problem problem);

// False if the case shifts its buffers, and the subject needs more than the alignment of their items.
bool subject_can_align(const subject *who, const test_case *c);

#endif
