// The cases that a search may try for one subject: what the user has pinned, and what the subject accepts.
#ifndef SEARCH_SPACE_H
#define SEARCH_SPACE_H

#include "backends/device.h"
#include "plan/suite.h"

typedef struct space {
  const device *on;
  const subject *who, *rival; // a rival, if there is one, must accept each case too
  suite levels;               // the values of each axis, and the random stream
  int64_t size_unit;          // every n that the subject accepts is a multiple of it
} space;

// `accepted` is any case that the subject accepts.
space space_new(const device *on, const subject *who, const sweep *pinned, uint64_t seed,
                const test_case *accepted);

static inline bool space_is_pinned(const space *s, axis a) {
  return a != AXIS_SEED && s->levels.pinned->axes[a].count > 0;
}

// Gives the case exactly the axes that apply to it, with the pinned ones at pinned values. If the subject
// then refuses it, moves n to a near size that it accepts. Returns whether the case can run.
bool space_fit(space *s, test_case *c);

// A size for planning, in which a row or a segment also counts for something, since it may take a block.
int64_t case_weight(const test_case *c);

#endif
