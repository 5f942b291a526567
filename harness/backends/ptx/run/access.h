// Checked access to memory of any space, for one lane.
#ifndef PTX_ACCESS_H
#define PTX_ACCESS_H

#include "backends/ptx/run/machine.h"
#include "backends/ptx/run/memory.h"

typedef struct reach {
  ptx_space space;
  uint64_t address;
  size_t bytes, alignment;
  access_kind kind;
} reach;

// The address that an input of an instruction gives for a lane.
static inline uint64_t address_in(const warp *w, const instruction *i, int input, uint32_t lane) {
  return values_of(w, i->inputs[input])[lane] + (uint64_t)i->offsets[input];
}

// Faults if the bytes are out of bounds or misaligned.
location locate(warp *w, const instruction *i, uint32_t lane, reach r);

// The same for each lane of a load, store or atomic.
void locate_lanes(warp *w, const instruction *i, uint32_t lanes, size_t bytes, access_kind kind,
                  location *at);

// Faults if the access races with an earlier one.
void record_access(warp *w, const instruction *i, uint32_t lane, const location *at, size_t bytes,
                   access_kind kind);

// Makes sure that the warp has doubts for its local memory.
void allow_local_doubts(warp *w);

// In costs.c. Counts the sectors and bank conflicts of one instruction's locations.
void add_memory_costs(cost *to, const location *at, uint32_t lanes, size_t bytes);

#endif
