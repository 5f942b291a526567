// The device memory of one case, shared by all its variants: fenced buffers, pristine inputs to fill them
// from, and the right answers to compare them with.
#ifndef CHECK_WORKSPACE_H
#define CHECK_WORKSPACE_H

#include "backends/device.h"
#include "base/map.h"
#include "check/answer.h"

// A buffer between two guard zones, repeated for each replica.
typedef struct region {
  char *base;           // null if the problem has no such buffer
  size_t front, stride; // from a replica's base to its data, and to the next replica
  size_t bytes, back;   // of data, and of the guard after it
} region;

typedef struct expectation {
  answer_form form;
  answer host;
  char *on_device[SORTLAB_ROLE_COUNT];
} expectation;

enum { ANSWER_FORMS = 9 }; // three orders for NaNs in three layouts

// One of the inputs, with its answers.
typedef struct drawn_input {
  bool is_ready;
  input in;
  char *pristine[SORTLAB_FIRST_OUTPUT];
  expectation expectations[ANSWER_FORMS];
  int expectation_count;
  int edits; // since it was drawn
} drawn_input;

typedef struct workspace {
  const device *on;
  const test_case *origin; // of the inputs; null if they are a user's
  sortlab_problem problem;
  bool has_nan;
  int replicas;
  drawn_input *draws; // the case's own input, and then one for each replica
  map seen;           // the digests of all that have been drawn
  region regions[SORTLAB_ROLE_COUNT], scratch;
} workspace;

// Takes over `first`, which was generated from the case, or else read from a user's files.
workspace workspace_new(const device *on, input first, const test_case *c, bool is_generated,
                        size_t scratch_bytes, int replicas);
void workspace_free(workspace *w);

// These two are made when they are first needed: an input, and the answer to it that a variant owes.
drawn_input *workspace_draw(workspace *w, int which);
const expectation *workspace_expectation(workspace *w, int which, const sortlab_variant *variant);

// Cases that differ only in their mode share their second input, and so would share its edits. This gives all
// but the first such case another.
void workspace_start_timing(workspace *w);

// Replaces an input other than the first by one that no variant has seen.
void workspace_renew(workspace *w, int which);
void workspace_forget(workspace *w, int which);

// The buffers of one replica. Those that the variant's layout does not use are null.
sortlab_buffers workspace_buffers(const workspace *w, sortlab_layout layout, size_t scratch_bytes,
                                  int replica);

static inline char *region_data(const region *r, int replica) {
  return r->base ? r->base + (size_t)replica * r->stride + r->front : NULL;
}

#endif
