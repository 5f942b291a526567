// Volatile and atomic accesses never race, but without a fence nothing makes one block see another's write
// at once. So the first such load of a word from another block gets the value from before its latest write,
// unless the writing block has fenced since. PTX's memory model allows that, and a missing fence then shows
// as a wrong output.
#ifndef PTX_STALE_READS_H
#define PTX_STALE_READS_H

#include "backends/ptx/run/machine.h"
#include "backends/ptx/run/memory.h"

// These are for every access, and pass over those that the rule does not cover.
void stale_note_write(const warp *w, const instruction *i, uint32_t lane, const location *at, uint64_t before,
                      uint64_t after);
// Whether the load is stale, in which case it changes `value`. All lanes of a load ask, and only then are
// they noted, so that lanes which read one word agree.
bool stale_replace(const warp *w, const instruction *i, const location *at, uint64_t *value);
void stale_note_read(const warp *w, const instruction *i, const location *at, bool was_stale);

void stale_note_fence(const block *b);
void stale_end_launch(void);

// Describes the first stale load since the last call that may have missed a message: its block never read the
// word again, and the writer went on to write another. Or else null.
const char *stale_take_lead(void);

#endif
