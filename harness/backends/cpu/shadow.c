#include "backends/cpu/shadow.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { LANES = 32, WORD = 4 };

// Many threads may read a byte between two barriers. Whoever conflicts with one of them conflicts with the
// latest, with the latest of another lane, or with the latest of another warp.
typedef struct history {
  shared_access latest, other_lane, other_warp;
} history;

typedef struct cell {
  history of[ACCESS_ATOMIC + 1];
} cell;

// A word has one cell until something touches a part of it. From then on each byte has its own.
struct shadow {
  size_t count;
  struct word {
    cell whole, *bytes;
  } words[];
};

shadow *shadow_new(size_t bytes) {
  const size_t count = (bytes + WORD - 1) / WORD;
  shadow *fresh = allocate_zeroed(1, sizeof(shadow) + count * sizeof(struct word));
  fresh->count = count;
  return fresh;
}

void shadow_free(shadow *memory) {
  for (size_t i = 0; memory && i < memory->count; ++i)
    if (memory->words[i].bytes)
      free(memory->words[i].bytes);
  free(memory);
}

static bool is_unordered(shared_access earlier, shared_access now, const uint32_t *synced) {
  return earlier.code && earlier.thread != now.thread && earlier.barriers == now.barriers &&
         (earlier.thread / LANES != now.thread / LANES ||
          earlier.warp_syncs >= (synced ? synced[earlier.thread % LANES] : now.warp_syncs));
}

const char *shadow_describe(const shared_race *found, const char *earlier_line, const char *line) {
  static const char *const verbs[] = {"reads", "writes", "updates"};
  static char message[512];
  snprintf(message, sizeof message,
           "race on shared memory: thread %d %s it at %s, and thread %d %s it at %s, with no barrier between",
           (int)found->accesses[0].thread, verbs[found->kinds[0]], earlier_line,
           (int)found->accesses[1].thread, verbs[found->kinds[1]], line);
  return message;
}

static shared_race latest_race;

static inline bool record(cell *touched, access_kind kind, shared_access now, const uint32_t *synced) {
  bool races = false;
  for (access_kind other = 0; other <= ACCESS_ATOMIC; ++other) {
    const history *h = &touched->of[other];
    if (h->latest.barriers != now.barriers || (other == kind && kind != ACCESS_WRITE))
      continue;
    const shared_access *const rivals[] = {&h->latest, &h->other_lane, &h->other_warp};
    for (int i = 0; i < 3 && !races; ++i)
      if (is_unordered(*rivals[i], now, synced)) {
        latest_race = (shared_race){{*rivals[i], now}, {other, kind}};
        races = true;
      }
  }
  history *own = &touched->of[kind];
  if (own->latest.thread != now.thread)
    *(own->latest.thread / LANES == now.thread / LANES ? &own->other_lane : &own->other_warp) = own->latest;
  own->latest = now;
  return races;
}

const shared_race *shadow_record(shadow *memory, size_t offset, size_t count, access_kind kind,
                                 shared_access now, const uint32_t *synced) {
  bool races = false;
  for (const size_t end = offset + count; offset < end;) {
    struct word *w = &memory->words[offset / WORD];
    if (!w->bytes && offset % WORD == 0 && offset + WORD <= end) {
      races |= record(&w->whole, kind, now, synced);
      offset += WORD;
      continue;
    }
    if (!w->bytes) {
      w->bytes = allocate_zeroed(WORD, sizeof(cell));
      for (int byte = 0; byte < WORD; ++byte)
        w->bytes[byte] = w->whole;
    }
    races |= record(&w->bytes[offset++ % WORD], kind, now, synced);
  }
  return races ? &latest_race : NULL;
}
