// Device memory. Its addresses mean nothing to the host. Each buffer lies far from every other, so that no
// stray access lands in one.
#ifndef PTX_MEMORY_H
#define PTX_MEMORY_H

#include "backends/ptx/read/module.h"

// A generic address of shared or local memory, or of a kernel's arguments, is the window plus 32 bits.
static inline uint64_t window_of(ptx_space space) {
  return space == SPACE_SHARED || space == SPACE_LOCAL || space == SPACE_PARAM ? (uint64_t)(8 + space) << 48
                                                                               : 0;
}

static inline ptx_space space_of(uint64_t generic) {
  for (ptx_space space = SPACE_SHARED; space <= SPACE_PARAM; ++space)
    if (generic >> 48 == window_of(space) >> 48)
      return space;
  return SPACE_GLOBAL;
}

typedef struct buffer {
  uint64_t address;
  size_t bytes;
  uint8_t *contents;           // null if the buffer is free
  struct history_page **pages; // for global_races.c, or null
  size_t page_count;
  struct buffer *whole; // null, or the buffer of which this is only a piece, with the same contents
} buffer;

// Where an address leads.
typedef struct location {
  ptx_space space; // global stands for constant too
  uint8_t *bytes;
  uint8_t *doubts; // null if it has none
  size_t offset;   // in its buffer, or in the block's shared memory
  union {
    buffer *in;          // if it is global
    struct block *owner; // if it is shared
  };
} location;

// The address of a new buffer, or 0.
uint64_t buffer_new(size_t bytes);
// The same for pinned or managed memory, whose address the host can use too.
uint64_t buffer_new_on_host(size_t bytes);
// Another address for some bytes of a buffer, with bounds of their own; or 0. It lasts until `forget_pieces`.
uint64_t buffer_piece(uint64_t address, size_t bytes);
void forget_pieces(void);
// False if the address is not that of a buffer.
bool buffer_free(uint64_t address);

// The buffer that an address is meant for, even if it lies outside; or null.
buffer *buffer_near(uint64_t address);

// Where an address leads in the whole buffer, which is null unless it holds all of the bytes. The host may
// treat neighbouring pieces as one.
location whole_location(uint64_t address, size_t bytes);

// Null unless all of the bytes are in one buffer.
uint8_t *contents_at(uint64_t address, size_t bytes);

// A variable_placer.
uint64_t place_variable(module *m, definition *variable);

#endif
