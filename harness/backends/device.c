#include "backends/device.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>

// Returns null, or the reason why the backend cannot be used.
static const char *try_open(const char *name, device *opened) {
  char *path = formatted("%s/libsortlab_%s.so", program_folder(), name);
  const bool built = path_exists(path);
  void *library = built ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
  free(path);
  if (!library)
    return built ? dlerror() : "it is not built";
  opened->api = dlsym(library, "sortlab_backend");
  return opened->api ? opened->api->open(&opened->info) : "its library exports no backend";
}

device device_open(backend_choice choice) {
  device opened = {0};
  text no_gpu = {0};
  if (choice != BACKEND_EMU) {
    const char *problem = try_open("cuda", &opened);
    if (!problem) {
      fprintf(stderr, "backend: cuda, on %s\n", opened.info.name);
      return opened;
    }
    if (choice == BACKEND_CUDA)
      fail("cannot use the cuda backend: %s (it needs a GPU, nvcc and `make cuda`)", problem);
    text_add(&no_gpu, " (cuda backend: %s)", problem);
  }
  const char *problem = try_open("emu", &opened);
  const char *why_not_gpu = no_gpu.chars ? no_gpu.chars : "";
  if (problem)
    fail("cannot use the emu backend: %s; run `make emu`%s", problem, why_not_gpu);
  fprintf(stderr, "backend: emu, which verifies and counts but records no times%s\n", why_not_gpu);
  text_free(&no_gpu);
  return opened;
}

char *device_allocate(const device *on, size_t bytes) {
  char *memory = on->api->allocate(bytes);
  if (!memory)
    fail("out of memory on %s: could not get %zu bytes", on->info.name, bytes);
  return memory;
}
