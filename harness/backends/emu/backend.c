// The emulator as a backend: device memory is host memory, and every launch is over when it returns.
#include "backends/backend.h"

#include "backends/emu/emu.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *open_emulator(device_info *info, bool bare) {
  *info = (device_info){.name = "CPU emulator",
                        .flags = KERNEL_FLAGS,
                        .stream = emu_stream(),
                        .memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE)};
#ifndef __SANITIZE_ADDRESS__ // without our guards the sanitizer's own apply, and catch stray reads too
  info->guard_bytes = bare ? 0 : 256;
#endif
  info->bare = bare;
  return NULL;
}

static void *allocate(size_t bytes) {
  void *memory;
  return posix_memalign(&memory, 256, bytes ? bytes : 1) == 0 ? memory : NULL;
}

static void transfer(void *to, const void *from, size_t bytes) {
  if (bytes > 0)
    memcpy(to, from, bytes);
}

static void write_spans(const span *spans, int count, int replicas) {
  for (int replica = 0; replica < replicas; ++replica)
    for (const span *s = spans; s < spans + count; ++s)
      if (s->source)
        memcpy(s->at + replica * s->stride, s->source, s->bytes);
      else
        memset(s->at + replica * s->stride, s->fill, s->bytes);
}

static mismatch check_spans(const span *spans, int count, int replicas) {
  for (int replica = 0; replica < replicas; ++replica)
    for (const span *s = spans; s < spans + count; ++s) {
      const char *at = s->at + replica * s->stride;
      if (s->bytes == 0 || (s->source ? memcmp(at, s->source, s->bytes) == 0
                                      : *at == (char)s->fill && memcmp(at, at + 1, s->bytes - 1) == 0))
        continue;
      for (size_t i = 0; i < s->bytes; ++i)
        if (at[i] != (s->source ? s->source[i] : (char)s->fill))
          return (mismatch){true, replica, (int)(s - spans), i};
    }
  return (mismatch){0};
}

// Not const, so that the tests can give it a clock.
backend sortlab_backend = {.name = "emu",
                           .variants = sortlab_registry,
                           .absent_variants = sortlab_absent_variants,
                           .open = open_emulator,
                           .allocate = allocate,
                           .release = free,
                           .transfer = transfer,
                           .write_spans = write_spans,
                           .check_spans = check_spans,
                           .finish = emu_take_error,
                           .schedule = emu_schedule,
                           .used_foreign_stream = emu_take_foreign_stream};
