// What one block knows of the others' accesses, through releases and acquires within a launch.
#ifndef PTX_RELEASES_H
#define PTX_RELEASES_H

#include "backends/ptx/run/machine.h"

// A thread has written to a flag, after a fence if the stamp's time is not 0. An update carries on what the
// flag had released before, and a plain write ends that.
void release_through(uint64_t flag, const warp *w, uint32_t lane, fence_stamp at, bool is_update);

// A block has read a flag. It learns what that released at its next `acquire`.
void observe(uint64_t flag, block *b);
void acquire(block *b);

// Whether an access by a thread of another block, at a time on that block's clock, is known to be over.
bool knows_of(const block *b, uint32_t serial, int thread, uint32_t time);

void forget_knowledge(block *b);
void forget_releases(void);

#endif
