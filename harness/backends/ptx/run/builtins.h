// The functions that a kernel calls but the driver supplies: printf and assert.
#ifndef PTX_BUILTINS_H
#define PTX_BUILTINS_H

#include "backends/ptx/run/machine.h"

// Faults for any other.
void call_builtin(warp *w, const instruction *call, uint32_t lane, token name);

#endif
