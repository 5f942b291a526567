// The kernels of a call on the GPU: which they are, and in a profile, when each ran.
#ifndef CUDA_KERNEL_LIST_H
#define CUDA_KERNEL_LIST_H

#include "backends/backend.h"

#include <cuda_runtime_api.h>

typedef struct kernel_list {
  kernel_report *at;
  int count;
} kernel_list;

// Adds a kernel, or with `blocks` of 0 a fill or a copy.
void kernel_list_add(kernel_list *list, const char *mangled, kernel_report report);
void kernel_list_clear(kernel_list *list);

// Adds the kernels of a graph, with digests of their machine code, which is sought in `files`.
void kernel_list_add_graph(kernel_list *list, cudaGraph_t graph, char *const *files, int file_count);

// The local memory of a thread, if the kernel has been in such a graph; else 0.
int known_local_bytes(const char *mangled);

#endif
