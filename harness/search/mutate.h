// Making a new case from an old one. Recipes and axes change, never single keys, so a case scales to any
// size.
#ifndef SEARCH_MUTATE_H
#define SEARCH_MUTATE_H

#include "search/feedback.h"
#include "search/space.h"

typedef struct mutator {
  space *in;
  const feedback *learnt; // its constants are candidate sizes, strides and keys
  bool keeps_types;       // only the keys, the lengths, the sizes and k change
  bool keeps_state;       // no junk, stale scratch or unkind schedule
} mutator;

// Changes a few things about a case, and gives it a weight near this one. It may still have to be fitted.
void mutate(const mutator *m, test_case *c, int64_t weight);

#endif
