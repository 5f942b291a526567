#include "backends/cuda/kernel_list.h"

#include "backends/code/cubin.h"
#include "backends/code/demangle.h"
#include "base/fail.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"

#include <cuda.h>
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Both by the digest of a mangled name.
static map code_digests, local_bytes;

void kernel_list_add(kernel_list *list, const char *mangled, kernel_report report) {
  report.name = readable_name(mangled, (int)strlen(mangled), false);
  report.full_name = readable_name(mangled, (int)strlen(mangled), true);
  APPEND(list->at, list->count, report);
}

void kernel_list_clear(kernel_list *list) {
  for (; list->count > 0; --list->count) {
    free((void *)list->at[list->count - 1].name);
    free(list->at[list->count - 1].full_name);
  }
}

int known_local_bytes(const char *mangled) { return (int)map_get(&local_bytes, digest_string(0, mangled)); }

// A library's cubins are compressed, so cuobjdump unpacks them. It fails for a file that has none.
static void read_machine_code(const char *file) {
  char *folder = temporary_folder("cuobjdump"), *pattern = formatted("%s/*", folder),
       *whole = realpath(file, NULL);
  text command = {0};
  text_add(&command, "cd ");
  text_add_shell(&command, folder);
  text_add(&command, " && ");
  text_add_shell(&command, path_exists(TOOLKIT "/bin/cuobjdump") ? TOOLKIT "/bin/cuobjdump" : "cuobjdump");
  text_add(&command, " -xelf all ");
  text_add_shell(&command, whole ? whole : file);
  text_add(&command, " >/dev/null 2>&1");
  const bool unpacked = system(command.chars) == 0;
  glob_t cubins = {0};
  glob(pattern, 0, NULL, &cubins);
  for (size_t i = 0; i < cubins.gl_pathc; ++i) {
    if (unpacked)
      cubin_digest(cubins.gl_pathv[i], &code_digests);
    unlink(cubins.gl_pathv[i]);
  }
  rmdir(folder);
  globfree(&cubins);
  text_free(&command);
  free(whole);
  free(pattern);
  free(folder);
}

// Only the driver knows the kernels of every library, since each has a runtime of its own.
static void add_node(kernel_list *list, cudaGraphNode_t node) {
  static void *driver;
  driver = driver ? driver : dlopen("libcuda.so.1", RTLD_NOW);
  CUresult (*get_parameters)(CUgraphNode, CUDA_KERNEL_NODE_PARAMS *) =
      dlsym(driver, "cuGraphKernelNodeGetParams_v2");
  CUresult (*get_name)(const char **, CUfunction) = dlsym(driver, "cuFuncGetName");
  CUresult (*get_attribute)(int *, CUfunction_attribute, CUfunction) = dlsym(driver, "cuFuncGetAttribute");
  CUDA_KERNEL_NODE_PARAMS launch = {0};
  const char *name = NULL;
  kernel_report r = {0};
  if (!get_parameters || !get_name || get_parameters(node, &launch) != CUDA_SUCCESS ||
      get_name(&name, launch.func) != CUDA_SUCCESS ||
      get_attribute(&r.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, launch.func) != CUDA_SUCCESS ||
      get_attribute(&r.spill_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, launch.func) != CUDA_SUCCESS)
    return;
  *map_at(&local_bytes, digest_string(0, name)) = (uint64_t)r.spill_bytes;
  r.digest = map_get(&code_digests, digest_string(0, name));
  if (r.digest != 0)
    kernel_list_add(list, name, r);
}

void kernel_list_add_graph(kernel_list *list, cudaGraph_t graph, char *const *files, int file_count) {
  static int files_read;
  for (; files_read < file_count; ++files_read)
    read_machine_code(files[files_read]);
  size_t count = 0;
  cudaGraphGetNodes(graph, NULL, &count);
  cudaGraphNode_t *nodes = allocate_zeroed(count + 1, sizeof(cudaGraphNode_t));
  if (count > 0 && cudaGraphGetNodes(graph, nodes, &count) == cudaSuccess)
    for (size_t i = 0; i < count; ++i)
      add_node(list, nodes[i]);
  free(nodes);
}
