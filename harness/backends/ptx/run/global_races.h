// Finding races between blocks in global memory, by the rules of PTX's memory model. One block's access comes
// before another's only if a fence or release, a flag, and then a fence or acquire lie between them. Launches
// are in order, unless one may start early and has not yet waited.
#ifndef PTX_GLOBAL_RACES_H
#define PTX_GLOBAL_RACES_H

#include "backends/ptx/run/machine.h"
#include "backends/ptx/run/memory.h"

void races_begin_launch(bool starts_early);
void races_begin_block(block *b);
void races_end_block(block *b);
void races_end_launch(void);

// A copy or fill on the stream, which no kernel overlaps.
void races_drain_stream(void);

void races_tolerate(bool tolerated);

// Faults if it races, unless that is tolerated.
void record_global_access(warp *w, const instruction *i, uint32_t lane, const location *at, size_t bytes,
                          access_kind kind);
void record_fence(warp *w, uint32_t lanes);
void record_barrier(block *b);

// The next launch then cannot start before the previous one is over.
void record_wait_before_trigger(void);

#endif
