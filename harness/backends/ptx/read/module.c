#include "backends/ptx/read/module.h"

#include "base/fail.h"
#include "base/memory.h"

#include <stdlib.h>

enum { MOST_FILES = 1 << 14, MOST_ALIGNMENT = 1 << 16 };
#define MOST_VARIABLE_BYTES ((size_t)1 << 32)

attributes take_attributes(cursor *c) {
  static const char *const spaces[] = {[SPACE_GLOBAL] = ".global",
                                       [SPACE_SHARED] = ".shared",
                                       [SPACE_LOCAL] = ".local",
                                       [SPACE_PARAM] = ".param",
                                       [SPACE_CONST] = ".const"};
  attributes a = {0};
  size_t elements = 1;
  bool describes_pointee = false;
  while (at_directive(c) && !token_is(c->next, ".entry") && !token_is(c->next, ".func")) {
    const token word = take(c);
    const size_t alignment = token_is(word, ".align") ? take_integer(c) : a.alignment;
    describes_pointee |= token_is(word, ".ptr");
    if (token_is(word, ".attribute"))
      while (!at_end(c) && !token_is(take(c), ")")) {
      }
    if (describes_pointee)
      continue;
    a.alignment = alignment;
    a.is_extern |= token_is(word, ".extern");
    a.type = type_named(word).kind != TYPE_NONE ? type_named(word) : a.type;
    elements = token_is(word, ".v2") ? 2 : token_is(word, ".v4") ? 4 : elements;
    for (ptx_space space = SPACE_GLOBAL; space <= SPACE_CONST; ++space)
      a.space = token_is(word, spaces[space]) ? space : a.space;
  }
  a.element_bytes = elements * (size_t)type_bytes(a.type);
  if (a.alignment == 0 || a.alignment > MOST_ALIGNMENT)
    a.alignment = a.element_bytes > 0 ? a.element_bytes : 1;
  return a;
}

size_t take_dimensions(cursor *c, const attributes *of) {
  size_t bytes = of->element_bytes;
  while (take_if(c, "[")) {
    const size_t count = at_number(c) ? take_integer(c) : 0;
    if (count >= MOST_VARIABLE_BYTES || (bytes *= count) >= MOST_VARIABLE_BYTES)
      fail("the PTX declares a variable of 4 GiB or more");
    take_if(c, "]");
  }
  return bytes;
}

definition *module_find(const module *m, token name) {
  const uint64_t found = map_get(&m->by_name, token_digest(name));
  return found ? &m->definitions[found - 1] : NULL;
}

static void read_function(cursor *c, definition *d) {
  d->is_function = true;
  d->is_kernel = token_is(take(c), ".entry");
  take_attributes(c);
  d->signature = c->next.at;
  if (token_is(c->next, "("))
    while (!at_end(c) && !token_is(take(c), ")")) {
    }
  d->name = take(c);
  while (!at_end(c) && !token_is(c->next, "{") && !token_is(c->next, ";"))
    take(c);
  d->has_body = token_is(c->next, "{");
  (d->has_body ? skip_braces : skip_statement)(c);
}

static void read_definition(module *m, cursor *c) {
  definition d = {.start = c->next.at, .variable = take_attributes(c)};
  if (at_directive(c)) {
    read_function(c, &d);
  } else {
    d.name = take(c);
    d.bytes = take_dimensions(c, &d.variable);
    d.initialiser = take_if(c, "=") ? c->next.at : NULL;
    skip_statement(c);
  }
  d.end = c->next.at;
  APPEND(m->definitions, m->definition_count, d);
  const definition *declared = module_find(m, d.name);
  if (!declared || !declared->has_body)
    *map_at(&m->by_name, token_digest(d.name)) = (uint64_t)m->definition_count;
}

static void read_file_name(module *m, cursor *c) {
  const uint64_t number = take_integer(c);
  const token quoted = take(c);
  if (number >= MOST_FILES || quoted.length < 2)
    fail("the PTX has a bad .file directive");
  while ((uint64_t)m->file_count <= number)
    APPEND(m->files, m->file_count, (token){""});
  m->files[number] = (token){quoted.at + 1, quoted.length - 2};
  while (take_if(c, ","))
    take(c);
}

module module_read(const char *text) {
  module m = {text};
  for (cursor c = cursor_at(text); !at_end(&c);) {
    if (take_if(&c, ".target")) {
      const token target = take(&c);
      m.architecture = target.length > 3 ? (int)strtol(target.at + strlen("sm_"), NULL, 10) : 0;
      while (take_if(&c, ","))
        take(&c);
    } else if (take_if(&c, ".version") || take_if(&c, ".address_size")) {
      take(&c);
    } else if (take_if(&c, ".file")) {
      read_file_name(&m, &c);
    } else if (take_if(&c, ".section")) {
      take(&c);
      skip_braces(&c);
    } else if (take_if(&c, ".pragma") || take_if(&c, ".alias")) {
      skip_statement(&c);
    } else if (at_directive(&c)) {
      read_definition(&m, &c);
    } else {
      fail("cannot read the PTX at '%.40s'", c.next.at);
    }
  }
  return m;
}
