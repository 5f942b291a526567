// The shared-memory race checker. In a build with RACES=1, the compiler reports every load and store of
// the kernels, and two accesses to one byte conflict unless a barrier lies between them.
#ifndef EMU_RACES_H
#define EMU_RACES_H

#include "backends/emu/emu.h"

typedef struct access {
  const void *code;              // the instruction; null if there has been no access
  uint32_t barriers, warp_syncs; // how many the thread had passed
  uint16_t thread;
} access;

// What has been done to each byte of one shared array.
typedef struct shadow shadow;

shadow *shadow_new(size_t bytes);

// Records an access to some bytes. Returns null, or a description of the race that it completes.
const char *shadow_record(shadow *bytes, size_t offset, size_t count, emu_access_kind kind, access now);

#endif
