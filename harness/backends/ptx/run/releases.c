#include "backends/ptx/run/releases.h"

#include "base/memory.h"

#include <stdlib.h>

// Releases and links are named by 1 + their place, so that 0 is none.
typedef struct release {
  uint32_t serial;
  int thread;
  fence_stamp at;
  uint32_t earlier;  // in the same flag
  uint32_t acquired; // the link to what its block had acquired by then
} release;

typedef struct link {
  uint32_t release, next;
} link;

typedef struct knowledge {
  map times;         // of each thread, warp or block: the time before which its accesses are over
  map seen;          // the releases and links that are in `times`, or pending
  uint32_t *pending; // releases that it has observed, and not yet acquired
  int pending_count;
  uint32_t acquired; // a link
} knowledge;

static release *releases;
static link *links;
static uint32_t release_count, link_count;
static map flags; // the latest release in each

enum { OF_WARP = 1 << 10, OF_BLOCK = 1 << 11 };
enum { OBSERVED = 1, ACQUIRED };
#define IS_LINK ((uint64_t)1 << 32)

static uint64_t key_of(uint32_t serial, int part) { return (uint64_t)serial << 32 | (uint32_t)part; }

void release_through(uint64_t flag, const warp *w, uint32_t lane, fence_stamp at, bool is_update) {
  const uint32_t latest = (uint32_t)map_get(&flags, flag);
  const release fresh = {w->b->serial, thread_of(w, lane), at, is_update ? latest : 0,
                         w->b->knows ? w->b->knows->acquired : 0};
  const release *last = latest ? &releases[latest - 1] : NULL;
  if (last && last->serial == fresh.serial && last->thread == fresh.thread && last->at.time == fresh.at.time)
    return;
  if (fresh.at.time > 0) {
    APPEND(releases, release_count, fresh);
    *map_at(&flags, flag) = release_count;
  } else if (latest && !is_update) {
    *map_at(&flags, flag) = 0;
  }
}

void observe(uint64_t flag, block *b) {
  const uint32_t latest = (uint32_t)map_get(&flags, flag);
  if (!latest)
    return;
  if (!b->knows)
    b->knows = allocate_zeroed(1, sizeof(knowledge));
  uint64_t *state = map_at(&b->knows->seen, latest);
  if (!*state) {
    *state = OBSERVED;
    APPEND(b->knows->pending, b->knows->pending_count, latest);
  }
}

static void learn(knowledge *k, uint64_t key, uint32_t time) {
  uint64_t *known = map_at(&k->times, key);
  *known = time > *known ? time : *known;
}

// Follows each release back through the earlier ones in its flag, and through all that its block had
// acquired.
void acquire(block *b) {
  knowledge *k = b->knows;
  for (int i = 0; k && i < k->pending_count; ++i) {
    APPEND(links, link_count, (link){k->pending[i], k->acquired});
    k->acquired = link_count;
  }
  while (k && k->pending_count > 0) {
    const uint32_t name = k->pending[--k->pending_count];
    if (map_get(&k->seen, name) == ACQUIRED)
      continue;
    *map_at(&k->seen, name) = ACQUIRED;
    const release *r = &releases[name - 1];
    learn(k, key_of(r->serial, r->thread), r->at.time);
    learn(k, key_of(r->serial, OF_WARP + r->thread / LANES), r->at.warp_sync_time);
    learn(k, key_of(r->serial, OF_BLOCK), r->at.barrier_time);
    if (r->earlier)
      APPEND(k->pending, k->pending_count, r->earlier);
    for (uint32_t next = r->acquired; next && !map_get(&k->seen, IS_LINK | next);
         next = links[next - 1].next) {
      *map_at(&k->seen, IS_LINK | next) = ACQUIRED;
      APPEND(k->pending, k->pending_count, links[next - 1].release);
    }
  }
}

bool knows_of(const block *b, uint32_t serial, int thread, uint32_t time) {
  const map *times = b->knows ? &b->knows->times : NULL;
  return times &&
         (time < map_get(times, key_of(serial, OF_BLOCK)) || time < map_get(times, key_of(serial, thread)) ||
          time < map_get(times, key_of(serial, OF_WARP + thread / LANES)));
}

void forget_knowledge(block *b) {
  if (!b->knows)
    return;
  map_free(&b->knows->times);
  map_free(&b->knows->seen);
  free(b->knows->pending);
  free(b->knows);
}

void forget_releases(void) {
  free(releases);
  free(links);
  map_free(&flags);
  releases = NULL;
  links = NULL;
  release_count = link_count = 0;
}
