#include "backends/device.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/home.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdlib.h>

static const char *start(const char *path, bool bare, device *opened) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return dlerror();
  const backend *api = dlsym(library, "sortlab_backend");
  const char *problem = api ? api->open(&opened->info, bare) : "its library exports no backend";
  if (problem)
    return problem;
  // Variants that are loaded later may call the emulator, the shared kernels, and our variants.
  dlopen(path, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  opened->api = allocate_zeroed(1, sizeof(backend));
  *opened->api = *api;
  device_add_to_build(opened, program_path());
  device_add_to_build(opened, path);
  return NULL;
}

// Returns null, or the reason why the backend cannot be used.
static const char *try_open(const char *name, bool bare, device *opened) {
  char *path = formatted("%s/libsortlab_%s.so", program_folder(), name);
  const char *problem = path_exists(path) ? start(path, bare, opened) : "it is not built";
  free(path);
  return problem;
}

device device_open(backend_choice choice, bool bare) {
  device opened = {.timeout = -1};
  text no_gpu = {0};
  if (choice != BACKEND_EMU) {
    const char *problem = try_open("cuda", bare, &opened);
    if (!problem) {
      note("backend: cuda, on %s", opened.info.name);
      return opened;
    }
    if (choice == BACKEND_CUDA)
      fail("cannot use the cuda backend: %s (it needs a GPU, nvcc and `make cuda`)", problem);
    text_add(&no_gpu, " (cuda backend: %s)", problem);
  }
  const char *problem = try_open("emu", bare, &opened);
  const char *why_not_gpu = no_gpu.chars ? no_gpu.chars : "";
  if (problem)
    fail("cannot use the emu backend: %s; run `make emu`%s", problem, why_not_gpu);
  note("backend: emu, which verifies and counts but records no times%s", why_not_gpu);
  text_free(&no_gpu);
  return opened;
}

void device_close(device *on) {
  for (int i = 0; i < on->build_file_count; ++i)
    free(on->build_files[i]);
  free(on->build_files);
  for (const registry_entry *entry = on->api->variants; entry->timed; ++entry)
    if (entry->script)
      free((void *)entry->timed);
  free(on->extended_variants);
  free(on->api);
  text_free(&on->libraries);
}

double device_time_limit(const device *on, int64_t items) {
  return on->timeout >= 0 ? on->timeout : 60 + (double)items * (on->api->is_gpu ? 1e-7 : 1e-3);
}

void device_add_to_build(device *on, const char *path) {
  APPEND(on->build_files, on->build_file_count, copy_string(path));
}

uint64_t device_build_digest(const device *on) {
  uint64_t digest = digest_string(0, on->libraries.chars);
  for (int i = 0; i < on->build_file_count; ++i) {
    file_view file = file_open(on->build_files[i], MAX_PROGRAM_BYTES);
    digest = digest_bytes(digest, file.at, file.bytes);
    file_close(&file);
  }
  return digest;
}

char *device_allocate(const device *on, size_t bytes) {
  char *memory = on->api->allocate(bytes);
  if (!memory)
    fail("out of memory on %s: could not get %zu bytes", on->info.name, bytes);
  return memory;
}
