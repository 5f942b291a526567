// The kernels and device variables that nvcc's generated code registers when a library is loaded.
#ifndef PTX_KERNELS_H
#define PTX_KERNELS_H

#include "backends/ptx/runtime/assembler.h"
#include "backends/ptx/runtime/runtime.h"

typedef struct kernel {
  struct source_file *in;
  token mangled;
  char *name;       // null until it is decoded
  const char *line; // where it starts
  program p;
  int dynamic_allowance; // of shared memory
  bool allows_large_clusters;
  bool is_assembled;
  assembly assembled;
} kernel;

// Decoded, or null after refusing the call. `handle` is the kernel's host function.
kernel *kernel_of(const void *handle);

// What ptxas makes of it. That takes a second, so it is asked only where the answer matters.
const assembly *assembly_of(kernel *k);

// By ptxas. If only launches are checked, or ptxas is missing, the most that its launch bounds allow.
int registers_of(kernel *k);

// 0 if the host variable stands for none.
uint64_t variable_address(const void *host_variable);

#endif
