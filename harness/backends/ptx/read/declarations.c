// Names within a function: scopes, registers, parameters, and local and shared variables.
#include "backends/ptx/read/decoder.h"

#include "base/fail.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_REGISTERS = 1 << 24, FRAME_ALIGNMENT = 64, BANKS_PERIOD = 1024 };

static size_t aligned(size_t offset, size_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

void open_scope(decoder *d) {
  APPEND(d->scopes, d->scope_count, (scope){d->scope, d->frame_bytes});
  d->scope = d->scope_count - 1;
}

void close_scope(decoder *d) {
  d->frame_bytes = d->scopes[d->scope].frame_bytes;
  d->scope = d->scopes[d->scope].parent;
}

static uint64_t key_of(token name, int in_scope, bool is_range) {
  return token_digest(name) + (2 * (uint64_t)in_scope + is_range) * 0x9E3779B97F4A7C15U;
}

static void add_symbol(decoder *d, token name, symbol meaning, bool is_range) {
  APPEND(d->symbols, d->symbol_count, meaning);
  *map_at(&d->names, key_of(name, d->scope, is_range)) = (uint64_t)d->symbol_count;
}

void define(decoder *d, token name, symbol meaning) { add_symbol(d, name, meaning, false); }

symbol look_up(const decoder *d, token name, int from_scope) {
  token stem = name;
  while (stem.length > 0 && isdigit((unsigned char)stem.at[stem.length - 1]))
    --stem.length;
  const uint64_t number = stem.length < name.length ? strtoull(stem.at + stem.length, NULL, 10) : UINT64_MAX;
  for (int s = from_scope; s != NOWHERE; s = d->scopes[s].parent) {
    const uint64_t range = map_get(&d->names, key_of(stem, s, true));
    if (range && number < d->symbols[range - 1].count)
      return (symbol){SYMBOL_REGISTER, d->symbols[range - 1].value + number, 1,
                      d->symbols[range - 1].is_predicate};
    const uint64_t found = map_get(&d->names, key_of(name, s, false));
    if (found)
      return d->symbols[found - 1];
  }
  return (symbol){0};
}

static void declare_registers(decoder *d, token name, ptx_type type) {
  const bool is_range = take_if(&d->c, "<");
  const uint64_t count = is_range ? take_integer(&d->c) : 1;
  if (is_range)
    take_if(&d->c, ">");
  if (count > MOST_REGISTERS || d->p->register_count > MOST_REGISTERS)
    fail("the PTX of a kernel declares more than %d registers", MOST_REGISTERS);
  add_symbol(d, name,
             (symbol){SYMBOL_REGISTER, (uint64_t)d->p->register_count, count, type.kind == TYPE_PRED},
             is_range);
  d->p->register_count += (int)count;
}

static parameter declare_in_frame(decoder *d, token name, size_t bytes, size_t alignment) {
  const size_t offset = aligned(d->frame_bytes, alignment);
  size_t *most = &d->p->routines[d->routine].frame_bytes;
  d->frame_bytes = offset + bytes;
  *most = d->frame_bytes > *most ? aligned(d->frame_bytes, FRAME_ALIGNMENT) : *most;
  define(d, name, (symbol){SYMBOL_IN_FRAME, offset, bytes});
  return (parameter){offset, bytes};
}

// An array keeps the alignment and the banks that it would have on a GPU.
static uint32_t add_shared_array(program *p, token name, size_t bytes, size_t alignment) {
  if (p->shared_count == MOST_SHARED_ARRAYS)
    fail("a kernel has more than %d shared arrays", MOST_SHARED_ARRAYS);
  const size_t offset = aligned(p->static_shared_bytes, alignment);
  const uint32_t address = (uint32_t)p->shared_count * SHARED_STRIDE + SHARED_MARGIN + offset % BANKS_PERIOD;
  APPEND(p->shared, p->shared_count, (shared_array){name, address, offset, bytes});
  p->static_shared_bytes = offset + bytes;
  return address;
}

uint32_t shared_address(decoder *d, const definition *variable) {
  if (variable->variable.is_extern)
    return SHARED_MARGIN;
  uint64_t *address = map_at(&d->shared_addresses, (uintptr_t)variable);
  if (!*address)
    *address = add_shared_array(d->p, variable->name, variable->bytes, variable->variable.alignment);
  return (uint32_t)*address;
}

void read_declaration(decoder *d) {
  const bool of_registers = token_is(d->c.next, ".reg");
  const attributes a = take_attributes(&d->c);
  do {
    const token name = take(&d->c);
    const size_t bytes = take_dimensions(&d->c, &a);
    if (of_registers)
      declare_registers(d, name, a.type);
    else if (a.space == SPACE_SHARED)
      define(d, name, (symbol){SYMBOL_SHARED, add_shared_array(d->p, name, bytes, a.alignment)});
    else if (a.space == SPACE_LOCAL || a.space == SPACE_PARAM)
      declare_in_frame(d, name, bytes, a.alignment);
  } while (take_if(&d->c, ","));
  skip_statement(&d->c);
}

static parameter read_parameter(decoder *d) {
  const attributes a = take_attributes(&d->c);
  const token name = take(&d->c);
  const size_t bytes = take_dimensions(&d->c, &a);
  if (d->routine > 0)
    return declare_in_frame(d, name, bytes, a.alignment);
  const size_t offset = aligned(d->p->argument_bytes, a.alignment);
  d->p->argument_bytes = offset + bytes;
  define(d, name, (symbol){SYMBOL_ARGUMENT, offset, bytes});
  return (parameter){offset, bytes};
}

static int take_product(cursor *c) {
  enum { MOST = 1 << 20 };
  uint64_t product = take_integer(c) % MOST;
  while (take_if(c, ","))
    product = product * take_integer(c) % MOST;
  return (int)product;
}

static void read_launch_bounds(program *p, cursor *c) {
  while (!at_end(c) && !token_is(c->next, "{")) {
    const token word = take(c);
    if (token_is(word, ".maxntid"))
      p->most_threads = take_product(c);
    else if (token_is(word, ".reqntid"))
      p->required_threads = p->most_threads = take_product(c);
    else if (token_is(word, ".minnctapersm"))
      p->fewest_blocks = take_product(c);
    else if (token_is(word, ".reqnctapercluster"))
      for (int axis = 0; axis < 3; ++axis)
        p->cluster[axis] = axis == 0 || take_if(c, ",") ? (uint32_t)take_integer(c) : 1;
  }
}

void read_signature(decoder *d) {
  parameter_list list = {0};
  if (take_if(&d->c, "(")) {
    list.result = read_parameter(d);
    take_if(&d->c, ")");
  }
  take(&d->c); // the name
  if (take_if(&d->c, "("))
    for (bool more = at_directive(&d->c); more; more = take_if(&d->c, ","))
      APPEND(list.at, list.count, read_parameter(d));
  d->p->routines[d->routine].parameters = list;
  read_launch_bounds(d->p, &d->c);
}

int routine_of(decoder *d, const definition *function) {
  for (int i = 0; i < d->p->routine_count; ++i)
    if (d->p->routines[i].source == function)
      return i;
  APPEND(d->p->routines, d->p->routine_count, (routine){function});
  return d->p->routine_count - 1;
}
