// The emulator's device and shared memory. It lies apart from the heap, between pages that cannot be touched,
// so that a kernel which runs past a buffer and its guard zone cannot corrupt the harness that is to report
// it.
#ifndef EMU_MEMORY_H
#define EMU_MEMORY_H

#include <stddef.h>

// The guard zone on each side of a buffer or shared array. ASan has its own, which also catch stray reads.
#ifdef __SANITIZE_ADDRESS__
enum { GUARD_BYTES = 0 };
#else
enum { GUARD_BYTES = 256 };
#endif

// Aligned to 256 bytes; null if there is no room.
void *device_memory_allocate(size_t bytes);
void device_memory_release(void *memory);

#endif
