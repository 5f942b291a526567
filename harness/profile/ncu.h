// Nsight Compute, for the hardware counters of a profile on the GPU.
#ifndef PROFILE_NCU_H
#define PROFILE_NCU_H

#include "base/files.h"

// Runs the cases of the profile's options again under ncu, and adds its counters to the folder's kernels.csv.
// If that is not possible, it says why and leaves the file as it is.
void add_counters(char *const *options, const char *folder);

// Prints the command that records the first of those cases for ncu's own interface.
void print_ncu_command(paths loads, const char *folder);

#endif
