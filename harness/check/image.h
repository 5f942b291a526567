// What device memory must hold before and after a run, as a list of spans.
#ifndef CHECK_IMAGE_H
#define CHECK_IMAGE_H

#include "check/trial.h"

typedef enum part { PART_BEFORE, PART_AFTER, PART_INPUT, PART_OUTSIDE, PART_RESULT } part;

typedef struct span_meaning {
  part part;
  sortlab_role role; // SORTLAB_ROLE_COUNT for the scratch
  int replica;
} span_meaning;

// It covers all the replicas that the trial has reset.
typedef struct image {
  const trial *t;
  span *spans;
  span_meaning *meanings;
  int count;
} image;

typedef struct difference {
  bool found;
  span_meaning where;
  size_t offset;
} difference;

// With `zero_count`, the selected count is zero, and otherwise poison like the rest.
image image_before(const trial *t, bool zero_count);
// Without `with_items`, the keys and values of the output may hold anything.
image image_after(const trial *t, bool with_items);
// After a call on bad input, the outputs may hold anything at all.
image image_of_surroundings(const trial *t);

// Both use the image up.
void image_write(image im);
difference image_check(image im);

// Waits for the device, and fails the trial unless memory is as the image says.
bool trial_matches(trial *t, image im);

// The buffer in which the latest run says that it left an output.
const region *result_region(const trial *t, sortlab_role role);

static inline int draw_of(const trial *t, int replica) { return t->draw + replica; }

#endif
