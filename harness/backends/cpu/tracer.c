#include "backends/cpu/tracer.h"

#include <string.h>

// Nothing here allocates, since it runs inside kernels. A page of these costs nothing until it is used.
enum { MOST_SITES = SITE_SLOTS / 2, MOST_CONSTANTS = 512 };

struct tracer tracer;

static uintptr_t reached[MOST_SITES];
static site *in_trace[MOST_SITES], taken[MOST_SITES], overflow;
static int64_t constants[MOST_CONSTANTS];
static int reached_count, in_trace_count, constant_count;

__attribute__((constructor)) static void start_without_limit(void) { tracer.limit = UINT64_MAX; }

static site *slot_of(uintptr_t code) {
  uintptr_t slot = code / 4 % SITE_SLOTS;
  while (tracer.slots[slot].code && tracer.slots[slot].code != code)
    slot = (slot + 1) % SITE_SLOTS;
  return &tracer.slots[slot];
}

site *tracer_find(uintptr_t code) {
  site *s = slot_of(code);
  if (!s->code && reached_count == MOST_SITES)
    return &overflow;
  if (!s->code)
    reached[reached_count++] = s->code = code;
  if (s->hits == 0)
    in_trace[in_trace_count++] = s;
  return s;
}

void tracer_note_constant(int64_t constant) {
  for (int i = 0; i < constant_count; ++i)
    if (constants[i] == constant)
      return;
  if (constant_count < MOST_CONSTANTS)
    constants[constant_count++] = constant;
}

trace tracer_take(uint64_t next_limit) {
  const trace done = {tracer.work, taken, in_trace_count, constants, constant_count};
  for (int i = 0; i < in_trace_count; ++i) {
    taken[i] = *in_trace[i];
    *in_trace[i] = (site){in_trace[i]->code};
  }
  in_trace_count = 0;
  tracer.work = 0;
  tracer.limit = next_limit ? next_limit : UINT64_MAX;
  return done;
}

bool tracer_has_reached(uintptr_t code) { return slot_of(code)->code == code; }

const uintptr_t *tracer_reached(int *count) {
  *count = reached_count;
  return reached;
}

// The slots are all found before any is cleared, since a search for one may pass over others.
void tracer_forget(void) {
  for (int i = 0; i < reached_count; ++i)
    in_trace[i] = slot_of(reached[i]);
  for (int i = 0; i < reached_count; ++i)
    *in_trace[i] = (site){0};
  reached_count = in_trace_count = constant_count = 0;
}

bool is_variant_source(const char *path, size_t length) {
  static const char *const others[] = {
      "algos/core/",     "algos/primitives/", "algos/sortlab.h", "harness/backends/", "harness/base/",
      "include/sortlab", "/usr/include/",     "/usr/lib/",       "/include/c++/",     "/include/cccl/",
      "/include/crt/",   "/targets/",         "/cu13/include/",  "../include/"};
  for (size_t i = 0; i < sizeof others / sizeof *others; ++i)
    if (memmem(path, length, others[i], strlen(others[i])))
      return false;
  return true;
}
