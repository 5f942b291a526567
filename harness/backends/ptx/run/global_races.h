// Finding races between blocks in global memory, by the rules of PTX's memory model. One block's access comes
// before another's only if a fence or release, a flag, and then a fence or acquire lie between them. Between
// launches and transfers, stream_order.h decides.
#ifndef PTX_GLOBAL_RACES_H
#define PTX_GLOBAL_RACES_H

#include "backends/ptx/run/machine.h"
#include "backends/ptx/run/stream_order.h"

void races_begin_block(block *b);
void races_end_block(block *b);
void races_end_launch(void);

// A copy or fill, which reads `from` and writes `to`. Either may be in no buffer.
void record_transfer(const char *name, int stream, location to, location from, size_t bytes);

void record_global_access(warp *w, const instruction *i, uint32_t lane, const location *at, size_t bytes,
                          access_kind kind);
void record_fence(warp *w, uint32_t lanes);
void record_barrier(block *b);
void record_cluster_barrier(const cluster *group);

#endif
