#include "backends/ptx/run/faults.h"

#include "backends/ptx/read/lines.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

jmp_buf on_fault;
char fault_message[FAULT_MESSAGE_BYTES];

#define AT_PLACE "%s at %s (thread %d, block %" PRId64 " of %s)"

static race *races;
static int race_count, taken_count;
static map pairs_of_lines;

bool is_new_race(uint32_t earlier_line, uint32_t line) {
  const uint64_t low = earlier_line < line ? earlier_line : line, high = earlier_line ^ line ^ low;
  return ++*map_at(&pairs_of_lines, high << 32 | low) == 1;
}

static void drop_taken_races(void) {
  while (taken_count > 0)
    free(races[--taken_count].message);
}

void add_race(uint32_t earlier_line, uint32_t line, char *message) {
  drop_taken_races();
  APPEND(races, race_count,
         (race){message, {earlier_line ? line_name(earlier_line) : "", line ? line_name(line) : ""}});
}

const race *take_races(int *count) {
  drop_taken_races();
  map_free(&pairs_of_lines);
  *count = taken_count = race_count;
  race_count = 0;
  return races;
}

void note_race(const warp *w, const instruction *i, uint32_t lane, uint32_t earlier_line, const char *format,
               ...) {
  if (!is_new_race(earlier_line, i->line))
    return;
  text what = {0};
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&what, format, arguments);
  va_end(arguments);
  add_race(
      earlier_line, i->line,
      formatted(AT_PLACE, what.chars, line_name(i->line), thread_of(w, lane), w->b->index, w->b->l->name));
  text_free(&what);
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
  snprintf(fault_message, sizeof fault_message, AT_PLACE, what, line_name(i->line), thread_of(w, lane),
           w->b->index, w->b->l->name);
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
