// A plan: everything that a command will run, checked before any of it starts.
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "backends/device.h"
#include "plan/subjects.h"

// Cases, and the subjects that run on each of them.
typedef struct stage {
  const char *name, *family;
  case_list cases;
  subject_list subjects;
  int samples, cases_asked, modes;
  bool on_gpu;
  text coverage; // of a conformance suite, in words
} stage;

typedef struct plan {
  stage *stages;
  int stage_count, case_count;
  int64_t cases_asked;
  uint64_t digest; // of what was asked for
  bool is_suite;
  text left_out; // a line for each thing that was asked for and will not run
} plan;

// Part `index` of `count`. The last may also be called 0.
typedef struct shard {
  int index, count;
} shard;

// Cases above `most_items` are left out, as are those that the device cannot hold or has no use for.
plan plan_sweeps(sweep *sweeps, int count, const device *on, int64_t most_items);

// Keeps the shard's share of the inputs, each with all its variants.
void plan_keep_shard(plan *p, shard part);

// One stage for each variant and config that `pinned` selects.
plan plan_conformance(const sweep *pinned, const device *on, bool quick);

// The most scratch memory that any of the subjects needs for the problem.
size_t most_scratch(const subject_list *subjects, sortlab_problem problem);

bool case_fits_memory(const subject *who, const test_case *c, const device *on);

void plan_free(plan *p);

#endif
