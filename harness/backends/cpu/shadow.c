#include "backends/cpu/shadow.h"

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
  line_finder find_line;
  struct word {
    cell whole, *bytes;
  } words[];
};

shadow *shadow_new(size_t bytes, line_finder find_line) {
  const size_t count = (bytes + WORD - 1) / WORD;
  shadow *fresh = calloc(1, sizeof(shadow) + count * sizeof(struct word));
  if (fresh)
    *fresh = (shadow){count, find_line};
  return fresh;
}

void shadow_free(shadow *array) {
  for (size_t i = 0; array && i < array->count; ++i)
    if (array->words[i].bytes)
      free(array->words[i].bytes);
  free(array);
}

static bool is_unordered(shared_access earlier, shared_access now) {
  return earlier.code && earlier.thread != now.thread && earlier.barriers == now.barriers &&
         (earlier.thread / LANES != now.thread / LANES || earlier.warp_syncs == now.warp_syncs);
}

static const char *describe(line_finder find_line, access_kind first_kind, shared_access first,
                            access_kind second_kind, shared_access second) {
  static const char *const verbs[] = {"reads", "writes", "updates"};
  static char message[512];
  char lines[2][160];
  find_line(first.code, lines[0], sizeof lines[0]);
  find_line(second.code, lines[1], sizeof lines[1]);
  snprintf(message, sizeof message,
           "race on shared memory: thread %d %s it at %s, and thread %d %s it at %s, with no barrier between",
           (int)first.thread, verbs[first_kind], lines[0], (int)second.thread, verbs[second_kind], lines[1]);
  return message;
}

static inline const char *record(const shadow *array, cell *touched, access_kind kind, shared_access now) {
  for (access_kind other = 0; other <= ACCESS_ATOMIC; ++other) {
    const history *h = &touched->of[other];
    if (h->latest.barriers != now.barriers || (other == kind && kind != ACCESS_WRITE))
      continue;
    const shared_access *const rivals[] = {&h->latest, &h->other_lane, &h->other_warp};
    for (int i = 0; i < 3; ++i)
      if (is_unordered(*rivals[i], now))
        return describe(array->find_line, other, *rivals[i], kind, now);
  }
  history *own = &touched->of[kind];
  if (own->latest.thread != now.thread)
    *(own->latest.thread / LANES == now.thread / LANES ? &own->other_lane : &own->other_warp) = own->latest;
  own->latest = now;
  return NULL;
}

const char *shadow_record(shadow *array, size_t offset, size_t count, access_kind kind, shared_access now) {
  const char *race = NULL;
  for (const size_t end = offset + count; offset < end && !race;) {
    struct word *w = &array->words[offset / WORD];
    if (!w->bytes && offset % WORD == 0 && offset + WORD <= end) {
      race = record(array, &w->whole, kind, now);
      offset += WORD;
      continue;
    }
    if (!w->bytes) {
      if (!(w->bytes = malloc(WORD * sizeof(cell))))
        return "out of memory for the race checker";
      for (int byte = 0; byte < WORD; ++byte)
        w->bytes[byte] = w->whole;
    }
    race = record(array, &w->bytes[offset++ % WORD], kind, now);
  }
  return race;
}
