// What device memory must hold before and after a run, as a list of spans.
#ifndef CHECK_IMAGE_H
#define CHECK_IMAGE_H

#include "check/trial.h"

typedef enum part { PART_BEFORE, PART_AFTER, PART_INPUT, PART_OUTSIDE, PART_RESULT } part;

// For every other replica: those that have one of the two inputs.
typedef struct image {
  const trial *t;
  int first_replica, draw;
  span spans[MAX_SPANS];
  struct {
    part part;
    sortlab_role role; // SORTLAB_ROLE_COUNT for the scratch
  } meanings[MAX_SPANS];
  int count;
} image;

// `first_replica` is 0 or 1. With `zero_count`, the selected count is zero, and otherwise poison like the
// rest.
image image_before(const trial *t, int first_replica, bool zero_count);
// Without `with_items`, the keys and values of the output may hold anything.
image image_after(const trial *t, int first_replica, const expectation *e, bool with_items);

void image_write(const image *im);
// The replica of a mismatch counts among all of them.
mismatch image_check(const image *im);

// The buffer in which the latest run says that it left an output.
const region *result_region(const trial *t, sortlab_role role);

static inline int draw_of(const trial *t, int replica) { return (t->draw + replica) % DRAWS; }

#endif
