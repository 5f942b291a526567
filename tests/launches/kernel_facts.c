// Reads a kernel's launch bounds and static shared memory from the PTX of its module.
#include "mock_cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"

// A function, or a shared array.
typedef struct symbol {
  const char *name;
  size_t length;
  const char *body, *end;
  size_t shared_bytes;
  const char *reached_from; // the last kernel that was found to use it
} symbol;

static struct {
  const char *ptx;
  symbol *symbols;
  size_t count;
} module;

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static int by_name(const void *left, const void *right) {
  const symbol *a = left, *b = right;
  return a->length != b->length ? (a->length > b->length) - (a->length < b->length)
                                : memcmp(a->name, b->name, a->length);
}

static void add(symbol found) {
  found.length = strspn(found.name, NAME_CHARACTERS);
  module.symbols = realloc(module.symbols, (module.count + 1) * sizeof found);
  module.symbols[module.count++] = found;
}

// The line is such as ".shared .align 4 .b8 name[64];". Padding is counted as if it were always needed.
static void add_shared_array(const char *line) {
  char *type;
  const size_t alignment = strtoul(line + strlen(".shared .align "), &type, 10);
  char *name;
  size_t bytes = strtoul(type + strlen(" .b"), &name, 10) / 8;
  const char *after = name + 1 + strspn(name + 1, NAME_CHARACTERS);
  if (*after == '[')
    bytes *= strtoul(after + 1, NULL, 10);
  add((symbol){.name = name + 1, .shared_bytes = (bytes + alignment - 1) / alignment * alignment});
}

// Prototypes, which end before any brace, are left out.
static void add_function(const char *line, const char *name) {
  if (*name == '(')
    name = strchr(name, ')') + strlen(") ");
  const char *end = strpbrk(line, "{;");
  for (int depth = *end == '{'; depth > 0; depth += *end == '{' ? 1 : -1)
    end = strpbrk(end + 1, "{}");
  if (*end == '}')
    add((symbol){.name = name, .body = line, .end = end});
}

static void index_module(const char *ptx) {
  module.ptx = ptx;
  module.count = 0;
  for (const char *line = ptx; (line = strchr(line, '\n'));) {
    line += strspn(line, "\n\t ");
    line += starts_with(line, ".visible ") ? strlen(".visible ") : 0;
    line += starts_with(line, ".weak ") ? strlen(".weak ") : 0;
    if (starts_with(line, ".shared .align "))
      add_shared_array(line);
    else if (starts_with(line, ".entry ") || starts_with(line, ".func "))
      add_function(line, line + strcspn(line, " ") + strspn(line + strcspn(line, " "), " "));
  }
  qsort(module.symbols, module.count, sizeof(symbol), by_name);
}

static symbol *find(const char *name, size_t length) {
  const symbol wanted = {.name = name, .length = length};
  return bsearch(&wanted, module.symbols, module.count, sizeof wanted, by_name);
}

// The shared arrays that a function names, and those of the functions that it calls.
static size_t shared_bytes_below(symbol *from, const char *kernel) { // NOLINT(misc-no-recursion)
  if (!from || from->reached_from == kernel)
    return 0;
  from->reached_from = kernel;
  size_t bytes = from->shared_bytes;
  for (const char *at = from->body; at < from->end; ++at) {
    const size_t length = strspn(at, NAME_CHARACTERS);
    if (*at == '_')
      bytes += shared_bytes_below(find(at, length), kernel);
    at += length;
  }
  return bytes;
}

static int directive(const symbol *kernel, const char *name) {
  const char *at = memmem(kernel->body, strcspn(kernel->body, "{"), name, strlen(name));
  return at ? (int)strtol(at + strlen(name), NULL, 10) : 0;
}

kernel_facts read_kernel_facts(const char *ptx, const char *name) {
  if (module.ptx != ptx)
    index_module(ptx);
  symbol *kernel = find(name, strlen(name));
  if (!kernel) {
    fprintf(stderr, "the PTX has no kernel %s\n", name);
    exit(2);
  }
  return (kernel_facts){.static_shared_bytes = shared_bytes_below(kernel, name),
                        .most_threads = directive(kernel, ".maxntid "),
                        .fewest_blocks = directive(kernel, ".minnctapersm ")};
}
