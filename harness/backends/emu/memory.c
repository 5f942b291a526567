#include "backends/emu/memory.h"

#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT_BITS = 8 };

#ifdef __SANITIZE_ADDRESS__ // it has its own checks, for what it has allocated

void *device_memory_allocate(size_t bytes) {
  void *memory;
  return posix_memalign(&memory, 1 << ALIGNMENT_BITS, bytes ? bytes : 1) == 0 ? memory : NULL;
}

void device_memory_release(void *memory) { free(memory); }

#else

// A piece has a power of two of bytes. Small ones are cut from slabs, and all but the largest are used again.
enum { SLAB_BITS = 20, LARGEST_KEPT_BITS = 28, FENCE_BYTES = 1 << 20 };

static struct {
  char **at;
  int count;
} unused[LARGEST_KEPT_BITS + 1];
static map sizes; // by address

static int bits_for(size_t bytes) {
  return bytes <= 1 << ALIGNMENT_BITS ? ALIGNMENT_BITS : 64 - __builtin_clzll(bytes - 1);
}

static char *map_fenced(size_t bytes) {
  const size_t whole = bytes + 2 * FENCE_BYTES;
  char *front = mmap(NULL, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (front != MAP_FAILED && mprotect(front + FENCE_BYTES, bytes, PROT_READ | PROT_WRITE) == 0)
    return front + FENCE_BYTES;
  if (front != MAP_FAILED)
    munmap(front, whole);
  return NULL;
}

static char *take_piece(int bits) {
  if (unused[bits].count == 0) {
    const size_t slab_bytes = (size_t)1 << (bits > SLAB_BITS ? bits : SLAB_BITS);
    char *slab = map_fenced(slab_bytes);
    for (size_t offset = 0; slab && offset < slab_bytes; offset += (size_t)1 << bits)
      APPEND(unused[bits].at, unused[bits].count, slab + offset);
  }
  return unused[bits].count > 0 ? unused[bits].at[--unused[bits].count] : NULL;
}

void *device_memory_allocate(size_t bytes) {
  char *piece = bits_for(bytes) > LARGEST_KEPT_BITS ? map_fenced(bytes) : take_piece(bits_for(bytes));
  if (piece)
    *map_at(&sizes, (uintptr_t)piece) = bytes;
  return piece;
}

void device_memory_release(void *memory) {
  if (!memory)
    return;
  const size_t bytes = *map_at(&sizes, (uintptr_t)memory);
  const int bits = bits_for(bytes);
  if (bits > LARGEST_KEPT_BITS)
    munmap((char *)memory - FENCE_BYTES, bytes + 2 * FENCE_BYTES);
  else
    APPEND(unused[bits].at, unused[bits].count, memory);
}

#endif
