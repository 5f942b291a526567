#include "backends/ptx/run/builtins.h"

#include "backends/ptx/run/access.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/names.h"

#include <stdio.h>

typedef struct caller {
  warp *w;
  const instruction *call;
  uint32_t lane;
} caller;

static uint64_t read_at(caller c, ptx_space space, uint64_t address, size_t bytes) {
  uint64_t x = 0;
  memcpy(&x, locate(c.w, c.call, c.lane, (reach){space, address, bytes, 1, ACCESS_READ}).bytes, bytes);
  return x;
}

static uint64_t argument(caller c, int index) {
  const parameter_list *given = &c.w->b->l->p->calls[c.call->target].arguments;
  if (index >= given->count || given->at[index].bytes > sizeof(uint64_t))
    fault(c.w, c.call, c.lane, "a call has the wrong arguments");
  return read_at(c, SPACE_LOCAL, c.w->values[REGISTER_FRAME][c.lane] + given->at[index].offset,
                 given->at[index].bytes);
}

static const char *string_at(caller c, uint64_t address) {
  for (uint64_t end = address; read_at(c, SPACE_GENERIC, end, 1) != 0; ++end) {
  }
  return (const char *)locate(c.w, c.call, c.lane, (reach){SPACE_GENERIC, address, 1, 1, ACCESS_READ}).bytes;
}

// The values lie in a buffer, each at its own alignment.
static void print(caller c) {
  uint64_t next = argument(c, 1);
  for (const char *rest = string_at(c, argument(c, 0)); *rest;) {
    if (*rest != '%' || rest[1] == '%') {
      putchar(*rest);
      rest += *rest == '%' ? 2 : 1;
      continue;
    }
    char specifier[32];
    const size_t length = 1 + strspn(rest + 1, "-+ #.0123456789hlz");
    const char kind = rest[length];
    if (!kind || !strchr("diouxXcpsfFeEgGaA", kind) || length + 2 > sizeof specifier)
      fault(c.w, c.call, c.lane, "the ptx backend lacks the format '%.*s' of printf", (int)length + 1, rest);
    snprintf(specifier, sizeof specifier, "%.*s", (int)length + 1, rest);
    rest += length + 1;
    const size_t bytes = strpbrk(specifier, "lzpsfFeEgGaA") ? 8 : 4;
    next = (next + bytes - 1) / bytes * bytes + bytes;
    const union {
      uint64_t bits;
      double real;
    } value = {read_at(c, SPACE_GENERIC, next - bytes, bytes)};
    if (kind == 's')
      printf(specifier, string_at(c, value.bits));
    else if (strchr("fFeEgGaA", kind))
      printf(specifier, value.real);
    else
      printf(specifier, value.bits);
  }
  fflush(stdout);
}

void call_builtin(warp *w, const instruction *call, uint32_t lane, token name) {
  const caller c = {w, call, lane};
  if (token_is(name, "vprintf"))
    print(c);
  else if (token_is(name, "__assertfail"))
    fault(w, call, lane, "the assertion `%.200s` failed", string_at(c, argument(c, 0)));
  else
    fault(w, call, lane, "the ptx backend lacks the device function %s, which is called", short_name(name));
}
