// Recording what a variant's code does, for both backends that run it on the CPU.
#ifndef CPU_TRACER_H
#define CPU_TRACER_H

#include "backends/backend.h"

// A table of the sites that have been reached, by their addresses.
enum { SITE_SLOTS = 1 << 22 };
extern struct tracer {
  uint64_t work, limit;
  site slots[SITE_SLOTS];
} tracer __attribute__((visibility("hidden")));

// For a site's first hit in a trace, or if another has its slot.
site *tracer_find(uintptr_t code);

static inline site *tracer_hit(uintptr_t code) {
  site *s = &tracer.slots[code / 4 % SITE_SLOTS];
  s = s->code == code && s->hits > 0 ? s : tracer_find(code);
  s->hits += s->hits < UINT32_MAX;
  return s;
}

// Linux puts heaps, stacks and mappings between 2^44 and 2^48, at places that differ from run to run.
static inline bool may_be_address(uint64_t number) { return number >> 44 > 0 && number >> 48 == 0; }

static inline void tracer_compare(site *s, uint64_t a, uint64_t b) {
  if (may_be_address(a) || may_be_address(b))
    return;
  const int64_t difference = (int64_t)(a - b);
  const uint64_t distance = difference < 0 ? b - a : a - b;
  const uint8_t closeness = (uint8_t)(distance == 0 ? 65 : 1 + __builtin_clzll(distance));
  if (closeness > s->closeness[difference > 0])
    s->closeness[difference > 0] = closeness;
}

void tracer_note_constant(int64_t constant);

static inline bool tracer_is_over_limit(void) { return tracer.work > tracer.limit; }
#define TOO_SLOW "would take too long"
#define OVER_THE_LIMIT "the case " TOO_SLOW " for the search"

trace tracer_take(uint64_t next_limit);

// Whether a site has been reached since the last `tracer_forget`, and all those that have.
bool tracer_has_reached(uintptr_t code);
const uintptr_t *tracer_reached(int *count);
void tracer_forget(void);

// Whether a file's lines are reported: not those of the system, or of the pieces that all variants share.
bool is_variant_source(const char *path, size_t length);

#endif
