#include "backends/ptx/read/lines.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

// A spot is a file's number and a line in 32 bits. A chain is two spots: the innermost one that is not in an
// intrinsic's definition, and in the high half the innermost one in a .cu file.
enum { LINE_BITS = 18, SPOT_BITS = 32 };

typedef struct named_line {
  char *name;
  token path;
} named_line;

static named_line *names;
static uint32_t name_count;
static map numbers; // 1 + the place of a name

const char *line_name(uint32_t line) { return line > 0 ? names[line - 1].name : "an unknown line"; }
token line_path(uint32_t line) { return line > 0 ? names[line - 1].path : (token){""}; }

void lines_forget(void) {
  names = NULL;
  name_count = 0;
  numbers = (map){0};
}

static token file_of(const module *m, uint32_t spot) {
  return spot >> LINE_BITS < (uint32_t)m->file_count ? m->files[spot >> LINE_BITS] : (token){""};
}

static bool ends_with(token path, const char *end) {
  const int length = (int)strlen(end);
  return path.length >= length && memcmp(path.at + path.length - length, end, (size_t)length) == 0;
}

// The toolkit's own headers end in .h and .hpp, and those of CUB and of our kernels in .cuh.
static bool defines_intrinsics(token path) {
  return ends_with(path, ".h") || ends_with(path, ".hpp") || ends_with(path, "core/gpu.cuh");
}

static void add_spot(text *to, const module *m, uint32_t spot) {
  const token path = file_of(m, spot);
  const char *slash = memrchr(path.at, '/', (size_t)path.length), *name = slash ? slash + 1 : path.at;
  text_add(to, "%.*s:%u", (int)(path.at + path.length - name), name, spot & ((1U << LINE_BITS) - 1));
}

static uint32_t number_of(const module *m, uint64_t chain) {
  uint64_t *number = map_at(&numbers, chain * 0x9E3779B97F4A7C15U ^ (uintptr_t)m->text);
  if (*number == 0) {
    const uint32_t innermost = (uint32_t)chain, in_source = (uint32_t)(chain >> SPOT_BITS);
    text name = {0};
    add_spot(&name, m, innermost);
    if (in_source && in_source != innermost) {
      text_add(&name, " (from ");
      add_spot(&name, m, in_source);
      text_add(&name, ")");
    }
    APPEND(names, name_count, (named_line){name.chars, file_of(m, innermost)});
    *number = name_count;
  }
  return (uint32_t)*number;
}

// A spot, with its column in the high half.
static uint64_t take_place(cursor *c) {
  const uint64_t file = take_integer(c), line = take_integer(c) % (1U << LINE_BITS), column = take_integer(c);
  return column << SPOT_BITS | (uint32_t)(file << LINE_BITS | line);
}

static uint64_t chain_of(const module *m, uint32_t spot, uint64_t caller) {
  const token path = file_of(m, spot);
  const uint64_t in_source = ends_with(path, ".cu") ? spot : caller >> SPOT_BITS;
  return in_source << SPOT_BITS | (caller && defines_intrinsics(path) ? (uint32_t)caller : spot);
}

// An inlined place names only its caller, whose own .loc came earlier.
void track_line(line_tracker *t, cursor *c) {
  const uint64_t place = take_place(c);
  uint64_t caller = 0;
  while (take_if(c, ",")) {
    if (take_if(c, "inlined_at")) {
      const uint64_t call = take_place(c);
      caller = map_get(&t->chains, call);
      caller = caller ? caller : chain_of(t->in, (uint32_t)call, 0);
    } else {
      take(c); // function_name
      take(c);
      if (take_if(c, "+"))
        take(c);
    }
  }
  const bool has_line = place % (1U << LINE_BITS) > 0;
  const uint64_t chain = has_line ? chain_of(t->in, (uint32_t)place, caller) : caller;
  *map_at(&t->chains, place) = chain;
  if (chain)
    t->current = number_of(t->in, chain);
}
