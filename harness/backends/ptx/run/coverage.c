#include "backends/ptx/run/coverage.h"

#include "backends/cpu/tracer.h"
#include "backends/ptx/read/lines.h"
#include "base/memory.h"

#include <stdio.h>

enum { WORK_OF_AN_INSTRUCTION = 70, WORK_OF_AN_ACCESS = 35 };

static const program **launched;
static int launched_count;

static void trace_comparison(const warp *w, const instruction *i, uint32_t lanes, site *s) {
  const uint64_t *a = values_of(w, i->inputs[0]), *b = values_of(w, i->inputs[1]);
  if (s->hits == 1 && i->inputs[1] < 0)
    tracer_note_constant((int64_t)extended(b[0], i->type));
  const int lane = __builtin_ctz(lanes); // one lane says enough, for a fraction of the cost
  tracer_compare(s, extended(a[lane], i->type), extended(b[lane], i->type));
}

// Within a straight run of code, the first instruction of each source line stands for the rest.
static bool is_site(const instruction *code, const instruction *i) {
  return i == code || i->line != i[-1].line || i[-1].op >= OP_BRA || i->guard != NO_GUARD || i->op == OP_SETP;
}

void trace_instruction(const warp *w, const instruction *i, uint32_t lanes) {
  tracer.work +=
      WORK_OF_AN_INSTRUCTION +
      (i->op >= OP_LD && i->op < OP_SHFL ? WORK_OF_AN_ACCESS * (uint64_t)__builtin_popcount(lanes) : 0);
  if (!lanes || !is_site(w->b->l->p->code, i))
    return;
  site *s = tracer_hit((uintptr_t)i);
  if (i->op == OP_SETP && !is_float(i->type))
    trace_comparison(w, i, lanes, s);
}

void note_launched(const program *p) {
  for (int i = 0; i < launched_count; ++i)
    if (launched[i] == p)
      return;
  APPEND(launched, launched_count, p); // NOLINT(bugprone-sizeof-expression): it is a list of pointers
}

void list_interpreted_lines(line_visitor *visit, void *context) {
  for (int k = 0; visit && k < launched_count; ++k)
    for (const instruction *code = launched[k]->code, *i = code; i < code + launched[k]->length; ++i) {
      const token path = line_path(i->line);
      char line[256];
      snprintf(line, sizeof line, "%s", line_name(i->line));
      char *caller = strstr(line, " (from ");
      if (caller)
        *caller = '\0';
      if (is_site(code, i) && i->op != OP_BRA && path.length > 0 &&
          is_variant_source(path.at, (size_t)path.length))
        visit(context, line, tracer_has_reached((uintptr_t)i));
    }
  launched_count = 0;
  tracer_forget();
}
