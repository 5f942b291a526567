#include "backends/ptx/run/global_races.h"

#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/releases.h"
#include "base/memory.h"

#include <stdlib.h>

enum { PAGE_BYTES = 512, WORD_BYTES = 4 };

typedef struct stamp {
  uint32_t serial; // of the block; 0 if there has been no access
  uint32_t time, line;
  uint16_t thread;
  bool is_strong;
} stamp;

// Whoever conflicts with an earlier read or write conflicts with the latest, or with the latest of another
// block.
typedef struct history {
  stamp reads[2], writes[2];
} history;

// It has a history for each word, until something touches a part of one. From then on each byte has its own.
typedef struct history_page {
  size_t unit;
  history of[];
} history_page;

// Serials of blocks: the next to give out, the first of this launch, and the first that may not be over.
static uint32_t next_serial = 1, launch_serial, unfinished_serial;
// The same for the next launch, if that starts early; 0 if nothing can overlap it.
static uint32_t next_unfinished_serial;

static bool are_tolerated;

void races_tolerate(bool tolerated) { are_tolerated = tolerated; }

void races_begin_launch(bool starts_early) {
  launch_serial = next_serial;
  unfinished_serial = starts_early && next_unfinished_serial ? next_unfinished_serial : launch_serial;
  next_unfinished_serial = unfinished_serial;
}

void record_wait_before_trigger(void) { next_unfinished_serial = launch_serial; }
void races_drain_stream(void) { next_unfinished_serial = 0; }
void races_begin_block(block *b) { b->serial = next_serial++; }
void races_end_block(block *b) { forget_knowledge(b); }
void races_end_launch(void) { forget_releases(); }

static history_page *page_of(buffer *in, size_t offset, bool needs_bytes) {
  if (!in->pages) {
    in->page_count = in->bytes / PAGE_BYTES + 1;
    in->pages = allocate_zeroed(in->page_count, sizeof(history_page *));
  }
  history_page **slot = &in->pages[offset / PAGE_BYTES], *old = *slot;
  if (old && (old->unit == 1 || !needs_bytes))
    return old;
  const size_t unit = needs_bytes ? 1 : WORD_BYTES;
  *slot = allocate_zeroed(1, sizeof(history_page) + PAGE_BYTES / unit * sizeof(history));
  (*slot)->unit = unit;
  for (size_t byte = 0; old && byte < PAGE_BYTES; ++byte)
    (*slot)->of[byte] = old->of[byte / WORD_BYTES];
  free(old);
  return *slot;
}

static void stamp_fence(warp *w, uint32_t lanes) {
  const fence_stamp now = {++w->b->time, w->sync_time, w->b->barrier_time};
  FOR_EACH_LANE (lane, lanes)
    w->fences[lane] = now;
}

void record_fence(warp *w, uint32_t lanes) {
  stamp_fence(w, lanes);
  w->unfenced &= ~lanes;
  w->b->fence_time = w->b->time;
  acquire(w->b);
}

// If every thread fenced its writes before the barrier, any of them may then raise a flag for all.
void record_barrier(block *b) {
  const bool any_fenced = b->fence_time > b->barrier_time;
  uint32_t unfenced = 0;
  b->barrier_time = ++b->time;
  for (const warp *w = b->warps; any_fenced && w < b->warps + b->warp_count; ++w)
    unfenced |= w->unfenced;
  for (warp *w = b->warps; any_fenced && !unfenced && w < b->warps + b->warp_count; ++w)
    FOR_EACH_LANE (lane, w->live)
      w->fences[lane] = (fence_stamp){b->time, b->time, b->time};
}

static void check_against(const warp *w, const instruction *i, uint32_t lane, const stamp *earlier,
                          const char *earlier_verb, const stamp *now, bool writes) {
  const char *verb = writes ? "writes" : "reads";
  if (earlier->serial < launch_serial) {
    if (!(w->has_waited >> lane & 1))
      fault(w, i, lane,
            "race on global memory: an earlier kernel %s it at %s, and a dependent launch that has not "
            "waited %s it",
            earlier_verb, line_name(earlier->line), verb);
    return;
  }
  if (earlier->is_strong && now->is_strong)
    return;
  // Only a read through L1 can be stale. CUB and NVIDIA's samples make other accesses with no fence after the
  // flag.
  if (writes || i->flags & (FLAG_STRONG | FLAG_BYPASSES_L1))
    acquire(w->b);
  if (!knows_of(w->b, earlier->serial, earlier->thread, earlier->time))
    fault(w, i, lane,
          "race on global memory: with no fence, flag and fence between them, another block %s it at %s, and "
          "this one %s it",
          earlier_verb, line_name(earlier->line), verb);
}

static inline bool is_rival(const stamp *earlier, const stamp *now) {
  return earlier->serial >= unfinished_serial && earlier->serial != now->serial;
}

void record_global_access(warp *w, const instruction *i, uint32_t lane, const location *at, size_t bytes,
                          access_kind kind) {
  const bool is_strong = (i->flags & (FLAG_STRONG | FLAG_BLOCK_SCOPE)) == FLAG_STRONG,
             writes = kind != ACCESS_READ;
  const uint64_t address = at->in->address + at->offset;
  if (is_strong && writes && i->flags & FLAG_RELEASE)
    stamp_fence(w, 1U << lane);
  w->unfenced |= (uint32_t)writes << lane;
  const stamp now = {w->b->serial, w->b->time, i->line, (uint16_t)thread_of(w, lane), is_strong};
  if (is_strong && kind != ACCESS_WRITE)
    observe(address, w->b);
  if (is_strong && i->flags & FLAG_ACQUIRE)
    acquire(w->b);
  for (size_t offset = at->offset; offset < at->offset + bytes;) {
    history_page *page = page_of(at->in, offset, bytes % WORD_BYTES != 0);
    history *h = &page->of[page->unit == 1 ? offset % PAGE_BYTES : offset % PAGE_BYTES / WORD_BYTES];
    for (int k = 0; k < 2 && !are_tolerated; ++k) {
      if (is_rival(&h->writes[k], &now))
        check_against(w, i, lane, &h->writes[k], "writes", &now, writes);
      if (writes && is_rival(&h->reads[k], &now))
        check_against(w, i, lane, &h->reads[k], "reads", &now, writes);
    }
    stamp *own = writes ? h->writes : h->reads;
    if (own[0].serial != now.serial)
      own[1] = own[0];
    own[0] = now;
    offset += page->unit;
  }
  if (is_strong && writes)
    release_through(address, w, lane, kind == ACCESS_ATOMIC);
}
