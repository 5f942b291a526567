// Telling whether a run did something that no earlier one has.
#ifndef SEARCH_FEEDBACK_H
#define SEARCH_FEEDBACK_H

#include "backends/backend.h"
#include "base/map.h"

typedef enum novelty {
  NOTHING_NEW,
  NEW_DEGREE, // a site ran a new number of times, for each item or in all, or a comparison came closer
  NEW_CODE    // a site was reached for the first time, or the host took a new path
} novelty;

// Zeroed, it has seen nothing.
typedef struct feedback {
  map counts, shares, paths; // for each site, a bit for each order of magnitude, and its closest comparisons
  int64_t *constants;        // those that could be a size or a key
  int constant_count;
} feedback;

// `path` is what the variant returned. It is all that a GPU tells.
novelty feedback_add(feedback *f, const trace *done, const char *path, int64_t items);
void feedback_free(feedback *f);

#endif
