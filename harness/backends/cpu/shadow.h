// Finding races in shared memory. Two accesses to one byte conflict unless a barrier lies between them, both
// only read, or both are atomic.
#ifndef CPU_SHADOW_H
#define CPU_SHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } access_kind;

typedef struct shared_access {
  const void *code;                        // the instruction; null if there has been no access
  uint64_t barriers : 26, warp_syncs : 28; // how many the thread had passed
  uint64_t thread : 10;
} shared_access;

// What has been done to each byte of some shared memory.
typedef struct shadow shadow;

shadow *shadow_new(size_t bytes);
void shadow_free(shadow *memory);

typedef struct shared_race {
  shared_access accesses[2]; // the earlier one first
  access_kind kinds[2];
} shared_race;

// Records an access to some bytes. Returns null, or a race that it completes. `synced` is null if every
// __syncwarp has been of the whole warp. Otherwise it has, for each lane, the latest that this thread
// follows.
const shared_race *shadow_record(shadow *memory, size_t offset, size_t count, access_kind kind,
                                 shared_access now, const uint32_t *synced);

// In a static string. The lines are those of the two accesses.
const char *shadow_describe(const shared_race *found, const char *earlier_line, const char *line);

#endif
