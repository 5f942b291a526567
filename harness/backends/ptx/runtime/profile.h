// Reporting the kernels that a call launches, and what they cost.
#ifndef PTX_PROFILE_H
#define PTX_PROFILE_H

#include "backends/backend.h"
#include "backends/ptx/run/machine.h"
#include "backends/ptx/runtime/kernels.h"

// The backend's start_profile and end_profile.
void profile_start(bool counts_costs);
const kernel_report *profile_end(int *count);

bool profile_wants_costs(void);

// These do nothing outside a profile.
void profile_launch(kernel *k, const launch *l);
void profile_transfer(const char *name, size_t bytes_moved);

#endif
