#include "backends/ptx/run/memory.h"

#include "backends/ptx/read/program.h"
#include "base/fail.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_BUFFERS = 1 << 12, STRIDE_BITS = 38 };
#define FIRST_ADDRESS ((uint64_t)1 << 48)
#define MARGIN ((uint64_t)1 << (STRIDE_BITS - 1))

static buffer buffers[MOST_BUFFERS];

static buffer **on_host, **pieces;
static int on_host_count, piece_count;

// Addresses are reused as late as can be, so that a stale pointer is caught.
static buffer *free_slot(size_t bytes) {
  static uint64_t next;
  for (int tries = 0; tries < MOST_BUFFERS && bytes < host_memory_bytes() && bytes < MARGIN / 2; ++tries) {
    const uint64_t slot = next++ % MOST_BUFFERS;
    if (!buffers[slot].contents) {
      buffers[slot] = (buffer){FIRST_ADDRESS + (slot << STRIDE_BITS) + MARGIN, bytes};
      return &buffers[slot];
    }
  }
  return NULL;
}

uint64_t buffer_new(size_t bytes) {
  enum { ALIGNMENT = 256 };
  buffer *fresh = free_slot(bytes);
  if (fresh)
    fresh->contents = aligned_alloc(ALIGNMENT, bytes / ALIGNMENT * ALIGNMENT + ALIGNMENT);
  return fresh && fresh->contents ? fresh->address : 0;
}

uint64_t buffer_new_on_host(size_t bytes) {
  buffer *fresh = buffer_near(buffer_new(bytes));
  if (!fresh)
    return 0;
  APPEND(on_host, on_host_count, fresh); // NOLINT(bugprone-sizeof-expression): a list of pointers
  return fresh->address = (uintptr_t)fresh->contents;
}

uint64_t buffer_piece(uint64_t address, size_t bytes) {
  enum { MOST_PIECES = MOST_BUFFERS / 4 };
  const location at = whole_location(address, bytes);
  for (int k = 0; k < piece_count; ++k)
    if (pieces[k]->contents == at.bytes && pieces[k]->bytes == bytes)
      return pieces[k]->address;
  buffer *piece = at.in && piece_count < MOST_PIECES ? free_slot(bytes) : NULL;
  if (!piece)
    return 0;
  *piece = (buffer){piece->address + at.offset, bytes, at.bytes, .whole = at.in};
  APPEND(pieces, piece_count, piece); // NOLINT(bugprone-sizeof-expression): a list of pointers
  return piece->address;
}

void forget_pieces(void) {
  while (piece_count > 0)
    *pieces[--piece_count] = (buffer){0};
}

buffer *buffer_near(uint64_t address) {
  const uint64_t slot = (address - FIRST_ADDRESS) >> STRIDE_BITS;
  if (slot < MOST_BUFFERS)
    return buffers[slot].contents ? &buffers[slot] : NULL;
  for (int k = 0; k < on_host_count; ++k)
    if (address - on_host[k]->address <= on_host[k]->bytes)
      return on_host[k];
  return NULL;
}

bool buffer_free(uint64_t address) {
  buffer *found = buffer_near(address);
  if (!found || found->address != address || found->whole)
    return false;
  for (int k = on_host_count - 1; k >= 0; --k)
    if (on_host[k] == found)
      on_host[k] = on_host[--on_host_count];
  for (int k = piece_count - 1; k >= 0; --k)
    if (pieces[k]->whole == found) {
      *pieces[k] = (buffer){0};
      pieces[k] = pieces[--piece_count];
    }
  for (size_t page = 0; page < found->page_count; ++page)
    free(found->pages[page]);
  free(found->pages);
  free(found->contents);
  *found = (buffer){0};
  return true;
}

location whole_location(uint64_t address, size_t bytes) {
  buffer *found = buffer_near(address), *whole = found && found->whole ? found->whole : found;
  const uint64_t offset =
      found ? address - found->address + (uint64_t)(found->contents - whole->contents) : 0;
  return found && offset <= whole->bytes && bytes <= whole->bytes - offset
             ? (location){SPACE_GLOBAL, whole->contents + offset, NULL, offset, {whole}}
             : (location){0};
}

uint8_t *contents_at(uint64_t address, size_t bytes) { return whole_location(address, bytes).bytes; }

// A number, or the address of something with an offset. `0xFF00(...)` picks one byte of that.
static uint64_t take_initial_value(module *m, cursor *c) {
  if (at_number(c) || token_is(c->next, "-")) {
    const uint64_t number = take_integer(c);
    if (number == 0 || !take_if(c, "("))
      return number;
    const uint64_t whole = take_initial_value(m, c);
    take_if(c, ")");
    return (whole & number) >> __builtin_ctzll(number);
  }
  const bool is_generic = take_if(c, "generic") && take_if(c, "(");
  definition *target = module_find(m, take(c));
  if (is_generic)
    take_if(c, ")");
  const uint64_t offset = take_if(c, "+") ? take_integer(c) : 0;
  if (!target)
    fail("cannot read the initial value of a variable in the PTX, before '%.40s'", c->next.at);
  target->is_in_table |= target->is_function;
  return offset + (target->is_function ? FUNCTION_ADDRESSES + (uint64_t)(target - m->definitions)
                                       : place_variable(m, target));
}

uint64_t place_variable(module *m, definition *variable) {
  if (variable->address)
    return variable->address;
  variable->address = buffer_new(variable->bytes);
  uint8_t *contents = contents_at(variable->address, variable->bytes);
  if (!contents)
    fail("out of memory for the device variable %.*s", variable->name.length, variable->name.at);
  memset(contents, 0, variable->bytes);
  const size_t width = (size_t)type_bytes(variable->variable.type);
  cursor c = cursor_at(variable->initialiser ? variable->initialiser : "");
  for (size_t done = 0;
       !at_end(&c) && !token_is(c.next, ";") && width > 0 && done + width <= variable->bytes;)
    if (!take_if(&c, "{") && !take_if(&c, "}") && !take_if(&c, ",")) {
      const uint64_t value = take_initial_value(m, &c);
      memcpy(contents + done, &value, width);
      done += width;
    }
  return variable->address;
}
