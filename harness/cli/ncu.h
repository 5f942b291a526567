// Nsight Compute, for the hardware counters of a profile on the GPU.
#ifndef CLI_NCU_H
#define CLI_NCU_H

#include "cli/request.h"

// Runs the profile's cases again under ncu, and adds its counters to the folder's kernels.csv. If that is not
// possible, it says why and leaves the file as it is.
void add_counters(const request *r, const char *folder);

// Prints the command that records the first of those cases for ncu's own interface.
void print_ncu_command(const request *r, const char *folder);

#endif
