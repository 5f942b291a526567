// Loads, stores, atomics and fences.
#include "backends/ptx/run/access.h"

#include "backends/ptx/run/compute.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/global_races.h"
#include "backends/ptx/run/stale_reads.h"

static inline uint64_t read_bytes(const uint8_t *from, size_t count) {
  uint64_t x = 0;
  switch (count) { // constant sizes, so that these are single loads
  case 1: return *from;
  case 2: memcpy(&x, from, 2); return x;
  case 4: memcpy(&x, from, 4); return x;
  default: memcpy(&x, from, 8); return x;
  }
}

static inline void write_bytes(uint8_t *to, uint64_t x, size_t count) {
  switch (count) {
  case 1: *to = (uint8_t)x; break;
  case 2: memcpy(to, &x, 2); break;
  case 4: memcpy(to, &x, 4); break;
  default: memcpy(to, &x, 8);
  }
}

static size_t width_of(const instruction *i) { return type_bytes(i->type) ? (size_t)type_bytes(i->type) : 1; }

static size_t locate_all(warp *w, const instruction *i, uint32_t lanes, access_kind kind, location *at) {
  const size_t width = width_of(i), bytes = width * i->vector;
  require_defined(w, i, i->inputs[0], lanes, 32, "an address");
  locate_lanes(w, i, lanes, bytes, kind, at);
  if (w->b->l->costs)
    add_memory_costs(&w->b->l->costs[i - w->b->l->p->code], at, lanes, bytes);
  return width;
}

static void note_poll(warp *w, const location *at) { w->poll = (w->poll * 31 + (uintptr_t)at->bytes) | 1; }

static void note_change(warp *w) {
  w->b->changed_memory = true;
  w->poll = 0;
}

// Junk may pick the place of a load, as long as it cannot lead out of bounds. What is loaded is then junk
// too.
static void load_from_doubtful_address(warp *w, const instruction *i, uint32_t lane) {
  const size_t width = width_of(i), bytes = width * i->vector;
  const uint64_t base = values_of(w, i->inputs[0])[lane];
  const uint32_t line = w->doubt_lines[i->inputs[0]];
  location at[2];
  w->b->doubtful_address = line;
  for (int inverted = 0; inverted < 2; ++inverted) {
    const uint64_t address =
        (base ^ (inverted ? doubt_of(w, i->inputs[0], lane) : 0)) + (uint64_t)i->offsets[0];
    at[inverted] = locate(w, i, lane, (reach){i->space, address, bytes, bytes, ACCESS_READ});
  }
  w->b->doubtful_address = 0;
  for (int k = 0; k < i->vector; ++k) {
    const uint64_t value = read_bytes(at[0].bytes + k * width, width);
    const uint64_t other = read_bytes(at[1].bytes + k * width, width) ^
                           (at[1].doubts ? read_bytes(at[1].doubts + k * width, width) : 0);
    set_register(w, i->outputs[k], lane, extended(value, i->type), extended(value ^ other, i->type));
    w->doubt_lines[i->outputs[k]] = line;
  }
}

void run_load(warp *w, const instruction *i, uint32_t lanes) {
  FOR_EACH_LANE (lane, lanes & doubtful_lanes_of(w, i->inputs[0]))
    if ((uint32_t)w->doubts[i->inputs[0]][lane] != 0) {
      load_from_doubtful_address(w, i, lane);
      lanes &= ~(1U << lane);
    }
  location all[LANES];
  const size_t width = locate_all(w, i, lanes, ACCESS_READ, all);
  uint32_t stale = 0;
  FOR_EACH_LANE (lane, lanes) {
    const location *at = &all[lane];
    if (at->space <= SPACE_SHARED) {
      record_access(w, i, lane, at, width * i->vector, ACCESS_READ);
      if (i->flags & (FLAG_STRONG | FLAG_BYPASSES_L1))
        note_poll(w, at);
    }
    for (int k = 0; k < i->vector; ++k) {
      const uint64_t doubt = at->doubts ? extended(read_bytes(at->doubts + k * width, width), i->type) : 0;
      uint64_t value = read_bytes(at->bytes + k * width, width);
      stale |= (uint32_t)(i->flags & FLAG_STRONG && stale_replace(w, i, at, &value)) << lane;
      set_register(w, i->outputs[k], lane, extended(value, i->type), doubt);
      if (doubt)
        w->doubt_lines[i->outputs[k]] = i->line;
    }
  }
  FOR_EACH_LANE (lane, i->flags & FLAG_STRONG ? lanes : 0)
    stale_note_read(w, i, &all[lane], stale >> lane & 1);
  if (stale) // a loop that polls the word is not stuck, since it will see another value next time
    note_change(w);
}

// Writing what is there already can harm no other thread, so it is not counted as a race.
void run_store(warp *w, const instruction *i, uint32_t lanes) {
  location all[LANES];
  const size_t width = locate_all(w, i, lanes, ACCESS_WRITE, all);
  bool publishes = false;
  FOR_EACH_LANE (lane, lanes) {
    location *at = &all[lane];
    bool changes = false;
    const uint64_t before = read_bytes(at->bytes, width);
    for (int k = 0; k < i->vector; ++k) {
      const int operand = i->inputs[1 + k];
      const uint64_t value = low_bits(values_of(w, operand)[lane], 8 * (int)width);
      const uint64_t doubt = low_bits(doubt_of(w, operand, lane), 8 * (int)width);
      if (doubt && at->space == SPACE_GLOBAL)
        require_defined(w, i, operand, 1U << lane, 8 * (int)width, "a value written to global memory");
      if (at->space == SPACE_LOCAL && (doubt || w->local_doubts)) {
        allow_local_doubts(w);
        at->doubts = w->local_doubts + at->offset;
      }
      changes |= read_bytes(at->bytes + k * width, width) != value ||
                 (at->doubts && read_bytes(at->doubts + k * width, width) != doubt);
      write_bytes(at->bytes + k * width, value, width);
      if (at->doubts)
        write_bytes(at->doubts + k * width, doubt, width);
    }
    if (at->space == SPACE_LOCAL)
      continue;
    if (changes || (i->flags & FLAG_STRONG && at->space == SPACE_GLOBAL))
      record_access(w, i, lane, at, width * i->vector, ACCESS_WRITE);
    if (i->flags & FLAG_STRONG)
      stale_note_write(w, i, lane, at, before, read_bytes(at->bytes, width));
    if (changes)
      note_change(w);
    publishes |= changes && i->flags & FLAG_STRONG && at->space == SPACE_GLOBAL;
  }
  // Other blocks get to see each state that this one publishes.
  if (publishes && w->b->stops_at_barriers && lanes == w->active) {
    w->b->wants_to_yield = true;
    park(w, lanes, w->pc, &w->yielded);
  }
}

static uint64_t updated(const instruction *i, const location *at, uint64_t old, uint64_t b, uint64_t c) {
  if (i->mode == MODE_CAS)
    return low_bits(old ^ b, i->type.bits) == 0 ? c : old;
  if (i->mode == MODE_ADD && is_float(i->type))
    return float_sum(i->type, old, b, i->type.bits == 32 && at->space == SPACE_GLOBAL);
  return reduced(i, old, b);
}

// A GPU promises no order among the lanes, so they take turns from a different one each time.
void run_atomic(warp *w, const instruction *i, uint32_t lanes) {
  location all[LANES];
  const size_t width = locate_all(w, i, lanes, ACCESS_ATOMIC, all);
  const uint32_t later = ALL_LANES << (w->loops + w->b->serial + (uint32_t)w->pc) % LANES;
  bool any_changed = false;
  for (int half = 0; half < 2; ++half)
    FOR_EACH_LANE (lane, lanes & (half ? ~later : later)) {
      const location *at = &all[lane];
      const uint64_t b = values_of(w, i->inputs[1])[lane], c = values_of(w, i->inputs[2])[lane];
      const uint64_t old = read_bytes(at->bytes, width),
                     old_doubt = at->doubts ? read_bytes(at->doubts, width) : 0;
      const uint64_t result = low_bits(updated(i, at, old, b, c), 8 * (int)width);
      if (at->doubts)
        write_bytes(at->doubts,
                    result ^ updated(i, at, old ^ old_doubt, b ^ doubt_of(w, i->inputs[1], lane),
                                     c ^ doubt_of(w, i->inputs[2], lane)),
                    width);
      else
        require_defined(w, i, i->inputs[1], 1U << lane, 8 * (int)width, "a value written to global memory");
      record_access(w, i, lane, at, width,
                    i->mode == MODE_CAS && result == old ? ACCESS_READ : ACCESS_ATOMIC);
      write_bytes(at->bytes, result, width);
      stale_note_write(w, i, lane, at, old, result);
      set_register(w, i->outputs[0], lane, extended(old, i->type), old_doubt);
      w->doubt_lines[i->outputs[0]] = old_doubt ? i->line : w->doubt_lines[i->outputs[0]];
      any_changed |= result != old;
      note_poll(w, at);
    }
  if (any_changed)
    note_change(w);
}

void run_fence(warp *w, const instruction *i, uint32_t lanes) {
  w->b->has_fenced = true;
  if (!(i->flags & FLAG_BLOCK_SCOPE))
    record_fence(w, lanes);
}

void run_grid_wait(warp *w, const instruction *i, uint32_t lanes) {
  (void)i;
  w->has_waited |= lanes;
  work_note_wait(!w->b->has_triggered);
}

void run_grid_trigger(warp *w, const instruction *i, uint32_t lanes) {
  (void)i, (void)lanes;
  w->b->has_triggered = true;
}
