// Asynchronous copies. Their bytes move only when a thread waits for them. Until then a place in shared
// memory holds junk, so a missing wait shows as a use of unwritten memory.
#ifndef PTX_ASYNC_H
#define PTX_ASYNC_H

#include "backends/ptx/run/access.h"

enum { LARGEST_SMALL_COPY = 16 };

typedef struct pending_copy {
  const instruction *by;
  location to, from; // cp.async has no `from`, but `data`
  uint32_t bytes, lane, group;
  const uint8_t *mbarrier; // null, or the one that it signals
  uint8_t data[LARGEST_SMALL_COPY];
} pending_copy;

// Checks a lane's bulk copy, and returns it with both of its locations. It may have no bytes.
pending_copy locate_bulk_copy(warp *w, const instruction *i, uint32_t lane, ptx_space to, ptx_space from);

// Records a write to shared memory, and fills its place with junk.
void start_copy(warp *w, const pending_copy *copy);
void deliver_copy(warp *w, const pending_copy *copy);

// Removes one cp.async of a lane from those that it has yet to wait for. False if there is none.
bool take_small_copy(warp *w, uint32_t lane, pending_copy *taken);

#endif
