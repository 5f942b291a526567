// The device memory of one case, shared by all its variants: fenced buffers, the pristine input to
// restore them from, and the right answers to compare them with.
#ifndef CHECK_WORKSPACE_H
#define CHECK_WORKSPACE_H

#include "backends/device.h"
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
  char *on_device[OUTPUT_COUNT];
} expectation;

enum { ANSWER_FORMS = 6 };

typedef struct workspace {
  const device *on;
  const input *in;
  bool has_nan;
  int replicas;
  char *pristine[INPUT_COUNT];
  region inputs[INPUT_COUNT], outputs[OUTPUT_COUNT], scratch;
  expectation expectations[ANSWER_FORMS];
  int expectation_count;
} workspace;

// `misalign` shifts each array by that many items.
workspace workspace_new(const device *on, const input *in, size_t scratch_bytes, int replicas, int misalign);
void workspace_free(workspace *w);

// The answer that this variant owes, computed when it is first needed.
const expectation *workspace_expectation(workspace *w, const sortlab_variant *variant);

// The buffers of one replica. Those that the variant's layout does not use are null.
sortlab_buffers workspace_buffers(const workspace *w, sortlab_layout layout, size_t scratch_bytes,
                                  int replica);

static inline char *region_data(const region *r, int replica) {
  return r->base ? r->base + (size_t)replica * r->stride + r->front : NULL;
}

#endif
