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

// Names the source line of an instruction.
typedef void (*line_finder)(const void *code, char *line, int length);

// Null if there is no memory for it.
shadow *shadow_new(size_t bytes, line_finder find_line);
void shadow_free(shadow *array);

// Records an access to some bytes. Returns null, or a description of the race that it completes.
const char *shadow_record(shadow *array, size_t offset, size_t count, access_kind kind, shared_access now);

#endif
