// The shared-memory race checker. In a build with RACES=1, the compiler reports every load and store of
// the kernels, and two accesses to one byte conflict unless a barrier lies between them.
#ifndef EMU_RACES_H
#define EMU_RACES_H

#include "backends/emu/emu.h"

typedef struct access {
  const void *code;                        // the instruction; null if there has been no access
  uint64_t barriers : 26, warp_syncs : 28; // how many the thread had passed
  uint64_t thread : 10;
} access;

// What has been done to each byte of one shared array.
typedef struct shadow shadow;

shadow *shadow_new(size_t bytes);
void shadow_free(shadow *array);

// Records an access to some bytes. Returns null, or a description of the race that it completes.
const char *shadow_record(shadow *array, size_t offset, size_t count, emu_access_kind kind, access now);

// For measuring the checker: in its build, SORTLAB_DELETE_BARRIER=FILE:LINE turns that barrier into nothing.
bool barrier_is_deleted(emu_line at);

#endif
