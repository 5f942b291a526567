// The emulator's C interface: one fiber per CUDA thread, scheduled in a seeded order.
#ifndef EMU_EMU_H
#define EMU_EMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The limits of an H100, so that a variant takes the same path on both.
enum { EMU_MAX_THREADS = 1024, EMU_STATIC_SHARED_BYTES = 48 << 10, EMU_SHARED_BYTES = 227 << 10 };

typedef struct emu_index {
  unsigned x;
} emu_index;

typedef struct emu_position {
  emu_index thread, block, block_size, grid_size;
  unsigned arrived_blocks; // at the grid's barrier
} emu_position;

// Where the running thread stands.
extern emu_position emu_now;

typedef enum emu_collective { EMU_SHUFFLE, EMU_BALLOT, EMU_MATCH, EMU_SYNC } emu_collective;
typedef enum emu_access_kind { EMU_READ, EMU_WRITE, EMU_ATOMIC } emu_access_kind;

// A place in a kernel's source.
typedef struct emu_line {
  const char *file;
  int number;
} emu_line;

// Called by the host. A launch runs to its end, or to its first error, before it returns.
void emu_schedule(uint64_t seed, bool ordered_blocks);
const char *emu_check_launch(int64_t blocks, int threads,
                             size_t shared_bytes); // null, or why a GPU refuses it
void emu_launch(int64_t blocks, int threads, size_t shared_bytes, void (*kernel)(void *), void *arguments);
const char *emu_take_error(void);
int emu_resident_blocks(int threads);
void *emu_stream(void);             // the one that the harness hands out
void emu_use_stream(void *stream);  // notes any other
bool emu_take_foreign_stream(void); // whether there was one since the last call

// Called by a kernel.
int emu_vote(bool vote, emu_line at); // a barrier that returns how many threads voted
void emu_barrier(emu_line at);
void emu_warp_barrier(uint32_t mask);
uint64_t emu_warp_collective(emu_collective kind, uint32_t mask, uint64_t value, int source_lane);
void emu_yield(bool spinning);                    // lets other blocks run
void *emu_shared(const void *name, size_t bytes); // this block's array for the declaration `name`
void *emu_dynamic_shared(void);                   // the array that the launch sized
void emu_copy_async(void *to, const void *from);  // 16 bytes, which arrive only when the thread waits
void emu_copy_item_async(void *to, const void *from, size_t bytes);
void emu_wait_for_copies(void);
void emu_trap(const char *why);
void emu_access(const void *at, size_t bytes, emu_access_kind kind, const void *code); // see races.h

#ifdef __cplusplus
}
#endif

#endif
