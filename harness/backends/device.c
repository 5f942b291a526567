#include "backends/device.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/home.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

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

static void copy_fact(void *library, const char *symbol, char *to, size_t room) {
  const char *fact = dlsym(library, symbol);
  snprintf(to, room, "%s", fact ? fact : "");
}

// As on a GPU, code for an older architecture serves if there is none for this one.
static void add_ptx_variants(device *on, int architecture) {
  enum { OLDEST = 75 };
  char *path = NULL;
  int built = architecture + 1;
  do {
    free(path);
    path = formatted("%s/ptx/sm_%d/variants.so", program_folder(), --built);
  } while (built >= OLDEST && !path_exists(path));
  if (built < architecture)
    note("%s; `make ptx ARCH=sm_%d` builds sortlab's own variants for this GPU",
         built >= OLDEST ? "the variants were built for an older GPU" : "only variants from --load can run",
         architecture);
  if (built >= OLDEST) {
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
      fail("cannot use the ptx backend: %s", dlerror());
    on->api->variants = dlsym(library, "sortlab_registry");
    on->api->absent_variants = dlsym(library, "sortlab_absent_variants");
    on->info.flags = dlsym(library, "sortlab_flags");
    copy_fact(library, "sortlab_cub", on->info.cub, sizeof on->info.cub);
    copy_fact(library, "sortlab_cub_digest", on->info.cub_digest, sizeof on->info.cub_digest);
    device_add_to_build(on, path);
  }
  free(path);
}

static device open_ptx(bool bare, int architecture) {
  device opened = {.timeout = -1};
  snprintf(opened.info.architecture, sizeof opened.info.architecture, "%d", architecture % 1000);
  const char *problem = try_open("ptx", bare, &opened);
  if (problem)
    fail("cannot use the ptx backend: %s; run `make ptx`", problem);
  note("backend: ptx, the %s, which verifies and counts but records no times", opened.info.name);
  add_ptx_variants(&opened, architecture);
  return opened;
}

device device_open(backend_choice choice, bool bare, int architecture) {
  enum { USUAL_ARCHITECTURE = 90 };
  if (choice == BACKEND_PTX || (choice == BACKEND_AUTO && architecture > 0))
    return open_ptx(bare, architecture > 0 ? architecture : USUAL_ARCHITECTURE);
  if (architecture > 0)
    fail("--arch picks the GPU that the ptx backend stands in for; to build for a real one, give make an "
         "ARCH");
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
  free(on->api->user_key_variants);
  free(on->api);
  text_free(&on->libraries);
}

bool backend_knows(const backend *api, const char *name) {
  bool found = find_name(api->absent_variants, name) >= 0;
  for (const registry_entry *entry = api->variants; entry->timed; ++entry)
    found |= strcasecmp(entry->timed->name, name) == 0;
  for (const unbuilt_variant *v = api->unbuilt_variants; v && v->name; ++v)
    found |= strcasecmp(v->name, name) == 0;
  return found;
}

const char *device_why_absent(const device *on) {
  return on->api->is_gpu
             ? "only a build with a newer CUB, with CUB_PEERS=1, with FLASHINFER=dir or with PyTorch can run"
         : on->api->runs_cuda ? "`make ptx` has not built, or only the cuda backend can run"
                              : "only the cuda backend or the ptx backend can run";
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
