#include "backends/ptx/run/faults.h"

#include "backends/ptx/read/lines.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

jmp_buf on_fault;
char fault_message[FAULT_MESSAGE_BYTES];

void fault_as_described(const block *b, const char *description) {
  snprintf(fault_message, sizeof fault_message, "%.800s (block %" PRId64 " of %s)", description, b->index,
           b->l->name);
  longjmp(on_fault, 1);
}

void fault(const warp *w, const instruction *i, uint32_t lane, const char *format, ...) {
  char what[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  if (w->b->doubtful_address)
    snprintf(what, sizeof what,
             "use of unwritten shared memory: it is read at %s, and leads a load out of bounds",
             line_name(w->b->doubtful_address & ~FROM_SHUFFLE));
  snprintf(fault_message, sizeof fault_message, "%s at %s (thread %d, block %" PRId64 " of %s)", what,
           line_name(i->line), thread_of(w, lane), w->b->index, w->b->l->name);
  longjmp(on_fault, 1);
}

void require_defined(const warp *w, const instruction *i, int operand, uint32_t lanes, int bits,
                     const char *use) {
  FOR_EACH_LANE (lane, lanes & doubtful_lanes_of(w, operand)) {
    const uint32_t source = w->doubt_lines[operand];
    if (low_bits(w->doubts[operand][lane], bits) == 0)
      continue;
    if (source & FROM_SHUFFLE)
      fault(w, i, lane, "bad mask: the shuffle at %s reads a lane that takes no part, and that decides %s",
            line_name(source & ~FROM_SHUFFLE), use);
    fault(w, i, lane, "use of unwritten shared memory: it is read at %s, and decides %s", line_name(source),
          use);
  }
}
