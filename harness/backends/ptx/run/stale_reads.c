#include "backends/ptx/run/stale_reads.h"

#include "backends/ptx/read/lines.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct latest_write {
  uint64_t before, after, fences; // the last is how often its block had fenced by then
  uint32_t serial, line;
  int bits;
  bool is_unseen, is_followed;  // the second, by another such write of its thread, which may be its flag
  uint32_t misled, misled_line; // the block that got `before`, until it reads the word again
} latest_write;

static latest_write *writes;
static uint32_t write_count;
static map places, latest_of_thread; // both give 1 + a place in `writes`
static map fence_counts;             // of each block
static char lead[512];
static bool has_lead;

// The blocks of a cluster have further ways to order their writes, and a profile should count no extra polls.
static bool is_covered(const warp *w, const instruction *i, const location *at) {
  return at->space == SPACE_GLOBAL && i->flags & FLAG_STRONG && !w->b->group && !w->b->l->costs;
}

static uint64_t address_of(const location *at) { return at->in->address + at->offset; }

static latest_write *write_to(uint64_t address) {
  const uint64_t place = map_get(&places, address);
  return place ? &writes[place - 1] : NULL;
}

// A wide access also meets the words after its first.
static void mark_seen(const instruction *i, const location *at) {
  for (int offset = 0; offset < type_bytes(i->type) * i->vector; offset += (int)sizeof(uint32_t)) {
    latest_write *latest = write_to(address_of(at) + (uint64_t)offset);
    if (latest)
      latest->is_unseen = false;
  }
}

void stale_note_write(const warp *w, const instruction *i, uint32_t lane, const location *at, uint64_t before,
                      uint64_t after) {
  if (!is_covered(w, i, at))
    return;
  mark_seen(i, at);
  uint64_t *place = map_at(&places, address_of(at)),
           *previous = map_at(&latest_of_thread, (uint64_t)w->b->serial << 32 | (uint32_t)thread_of(w, lane));
  if (*previous && writes[*previous - 1].serial == w->b->serial)
    writes[*previous - 1].is_followed = true;
  if (!*place) {
    APPEND(writes, write_count, (latest_write){0});
    *place = write_count;
  }
  writes[*place - 1] =
      (latest_write){before,  after,        map_get(&fence_counts, w->b->serial), w->b->serial,
                     i->line, i->type.bits, before != after && i->vector == 1};
  *previous = *place;
}

bool stale_replace(const warp *w, const instruction *i, const location *at, uint64_t *value) {
  const latest_write *latest = is_covered(w, i, at) ? write_to(address_of(at)) : NULL;
  if (!latest || !latest->is_unseen || latest->serial == w->b->serial || latest->after != *value ||
      latest->bits != i->type.bits || i->vector != 1 ||
      latest->fences != map_get(&fence_counts, latest->serial))
    return false;
  *value = latest->before;
  return true;
}

void stale_note_read(const warp *w, const instruction *i, const location *at, bool was_stale) {
  if (!is_covered(w, i, at))
    return;
  mark_seen(i, at);
  latest_write *latest = write_to(address_of(at));
  if (!latest)
    return;
  latest->misled = was_stale ? w->b->serial : latest->misled == w->b->serial ? 0 : latest->misled;
  latest->misled_line = was_stale ? i->line : latest->misled_line;
}

void stale_note_fence(const block *b) { ++*map_at(&fence_counts, b->serial); }

void stale_end_launch(void) {
  for (const latest_write *each = writes; !has_lead && each < writes + write_count; ++each)
    if ((has_lead = each->misled != 0 && each->is_followed))
      snprintf(lead, sizeof lead,
               "a fence may be missing after the write at %s: another block's load at %s got the older value",
               line_name(each->line), line_name(each->misled_line));
  free(writes);
  writes = NULL;
  write_count = 0;
  map_free(&places);
  map_free(&latest_of_thread);
  map_free(&fence_counts);
}

const char *stale_take_lead(void) {
  const bool had_lead = has_lead;
  has_lead = false;
  return had_lead ? lead : NULL;
}
