#include "backends/ptx/run/memory.h"

#include "backends/ptx/read/program.h"
#include "base/fail.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_BUFFERS = 1 << 12, STRIDE_BITS = 38 };
#define FIRST_ADDRESS ((uint64_t)1 << 48)
#define MARGIN ((uint64_t)1 << (STRIDE_BITS - 1))

static buffer buffers[MOST_BUFFERS];

// Addresses are reused as late as can be, so that a stale pointer is caught.
uint64_t buffer_new(size_t bytes) {
  static uint64_t next;
  for (int tries = 0; tries < MOST_BUFFERS && bytes < host_memory_bytes() && bytes < MARGIN / 2; ++tries) {
    const uint64_t slot = next++ % MOST_BUFFERS;
    if (buffers[slot].contents)
      continue;
    buffers[slot] =
        (buffer){FIRST_ADDRESS + (slot << STRIDE_BITS) + MARGIN, bytes, malloc(bytes ? bytes : 1)};
    return buffers[slot].contents ? buffers[slot].address : 0;
  }
  return 0;
}

buffer *buffer_near(uint64_t address) {
  const uint64_t slot = (address - FIRST_ADDRESS) >> STRIDE_BITS;
  return slot < MOST_BUFFERS && buffers[slot].contents ? &buffers[slot] : NULL;
}

bool buffer_free(uint64_t address) {
  buffer *found = buffer_near(address);
  if (!found || found->address != address)
    return false;
  for (size_t page = 0; page < found->page_count; ++page)
    free(found->pages[page]);
  free(found->pages);
  free(found->contents);
  *found = (buffer){0};
  return true;
}

uint8_t *contents_at(uint64_t address, size_t bytes) {
  const buffer *found = buffer_near(address);
  const uint64_t offset = found ? address - found->address : 0;
  return found && offset <= found->bytes && bytes <= found->bytes - offset ? found->contents + offset : NULL;
}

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
