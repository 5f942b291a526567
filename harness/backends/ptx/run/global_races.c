#include "backends/ptx/run/global_races.h"

#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/releases.h"
#include "backends/ptx/run/stale_reads.h"
#include "base/memory.h"
#include "base/text.h"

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

void races_begin_block(block *b) { b->serial = running.next_serial++; }
void races_end_block(block *b) { forget_knowledge(b); }
void races_end_launch(void) {
  forget_releases();
  stale_end_launch();
}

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
  stale_note_fence(w->b);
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

// Each block releases all that it has done, and then acquires what the others have.
void record_cluster_barrier(const cluster *group) {
  for (block *const *b = group->members; b < group->members + group->size; ++b) {
    const uint32_t time = ++(*b)->time;
    release_through((uintptr_t)group, (*b)->warps, 0, (fence_stamp){time, time, time}, b > group->members);
  }
  for (block *const *b = group->members; b < group->members + group->size; ++b) {
    observe((uintptr_t)group, *b);
    acquire(*b);
  }
}

static const char *verb_for(bool writes) { return writes ? "writes" : "reads"; }

#define ACROSS_STREAMS "race on global memory: %s %s it%s%s on another stream, and without waiting for that, "

static void note_race_across_streams(const warp *w, const instruction *i, uint32_t lane, const work *earlier,
                                     uint32_t line, bool wrote, bool writes) {
  note_race(w, i, lane, line, ACROSS_STREAMS "a kernel %s it", earlier->name, verb_for(wrote),
            line ? " at " : "", line ? line_name(line) : "", verb_for(writes));
}

static void check_against_earlier_work(const warp *w, const instruction *i, uint32_t lane,
                                       const stamp *earlier, bool wrote, bool writes) {
  const work *by;
  const overlap kind = overlap_with(earlier->serial, &by);
  const char *line = line_name(earlier->line);
  if (kind == ON_ANOTHER_STREAM && !(earlier->is_strong && i->flags & FLAG_STRONG))
    note_race_across_streams(w, i, lane, by, earlier->line, wrote, writes);
  else if (kind == NEVER_AWAITED)
    note_race(w, i, lane, earlier->line,
              "race on global memory: %s %s it at %s, the dependent launch after that never waits, and a "
              "later one %s it",
              by->name, verb_for(wrote), line, verb_for(writes));
  else if (kind == OVER_AFTER_WAIT && !(w->has_waited >> lane & 1))
    note_race(w, i, lane, earlier->line,
              "race on global memory: an earlier kernel %s it at %s, and a dependent launch that has not "
              "waited %s it",
              verb_for(wrote), line, verb_for(writes));
  else if (kind == OVER_AFTER_WAIT && i->flags & FLAG_READ_ONLY)
    note_race(w, i, lane, earlier->line,
              "race on global memory: an earlier kernel may write it at %s after this one has started, so it "
              "is not "
              "read-only for __ldg or ld.global.nc",
              line);
}

static void check_against(const warp *w, const instruction *i, uint32_t lane, const stamp *earlier,
                          bool wrote, const stamp *now, bool writes) {
  if (earlier->serial < running.first_serial) {
    check_against_earlier_work(w, i, lane, earlier, wrote, writes);
    return;
  }
  if (earlier->is_strong && now->is_strong)
    return;
  // Only a read through L1 can be stale. CUB and NVIDIA's samples make other accesses with no fence after the
  // flag.
  if (writes || i->flags & (FLAG_STRONG | FLAG_BYPASSES_L1))
    acquire(w->b);
  if (!knows_of(w->b, earlier->serial, earlier->thread, earlier->time))
    note_race(
        w, i, lane, earlier->line,
        "race on global memory: with no fence, flag and fence between them, another block %s it at %s, and "
        "this one %s it",
        verb_for(wrote), line_name(earlier->line), verb_for(writes));
}

static inline bool is_rival(const stamp *earlier, const stamp *now) {
  return earlier->serial >= running.first_unfinished_serial && earlier->serial != now->serial;
}

static bool intersect(byte_range a, byte_range b) { return a.begin < b.end && b.begin < a.end; }

static bool conflicts(const work *transfer, byte_range touched, bool writes) {
  return intersect(transfer->written, touched) || (writes && intersect(transfer->read, touched));
}

static void note_race_of_transfer(const work *own, bool writes, const work *earlier, uint32_t line,
                                  bool wrote) {
  if (is_new_race(line, 0))
    add_race(line, 0,
             formatted(ACROSS_STREAMS "%s %s it", earlier->name, verb_for(wrote), line ? " at " : "",
                       line ? line_name(line) : "", own->name, verb_for(writes)));
}

static void check_transfer(const work *own, location at, size_t bytes, bool writes) {
  for (int k = 0; k < running.transfer_count; ++k)
    if (conflicts(running.transfers[k], range_at(at, bytes), writes))
      note_race_of_transfer(own, writes, running.transfers[k], 0,
                            conflicts(running.transfers[k], range_at(at, bytes), false));
  if (!at.in || !at.in->pages || running.first_unfinished_serial == running.first_serial)
    return;
  for (size_t offset = at.offset; offset < at.offset + bytes; ++offset) {
    const history_page *page = at.in->pages[offset / PAGE_BYTES];
    const history *h = page ? &page->of[offset % PAGE_BYTES / page->unit] : NULL;
    for (int k = 0; h && k < (writes ? 4 : 2); ++k) {
      const stamp *earlier = k < 2 ? &h->writes[k] : &h->reads[k - 2];
      const work *by;
      if (earlier->serial >= running.first_unfinished_serial &&
          overlap_with(earlier->serial, &by) == ON_ANOTHER_STREAM)
        note_race_of_transfer(own, writes, by, earlier->line, k < 2);
    }
  }
}

void record_transfer(const char *name, int stream, location to, location from, size_t bytes) {
  const work own = {name, stream, .read = range_at(from, bytes), .written = range_at(to, bytes)};
  work_begin(own, false);
  check_transfer(&own, from, bytes, false);
  check_transfer(&own, to, bytes, true);
  work_end();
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
  for (int k = 0; k < running.transfer_count; ++k)
    if (conflicts(running.transfers[k], range_at(*at, bytes), writes))
      note_race_across_streams(w, i, lane, running.transfers[k], 0,
                               conflicts(running.transfers[k], range_at(*at, bytes), false), writes);
  for (size_t offset = at->offset; offset < at->offset + bytes;) {
    history_page *page = page_of(at->in, offset, bytes % WORD_BYTES != 0);
    history *h = &page->of[page->unit == 1 ? offset % PAGE_BYTES : offset % PAGE_BYTES / WORD_BYTES];
    if (i->flags & FLAG_READ_ONLY && h->writes[0].serial >= running.first_serial)
      note_race(w, i, lane, h->writes[0].line,
                "race on global memory: this kernel writes it at %s, so it is not read-only for __ldg or "
                "ld.global.nc",
                line_name(h->writes[0].line));
    for (int k = 0; k < 2; ++k) {
      if (is_rival(&h->writes[k], &now))
        check_against(w, i, lane, &h->writes[k], true, &now, writes);
      if (writes && is_rival(&h->reads[k], &now))
        check_against(w, i, lane, &h->reads[k], false, &now, writes);
    }
    stamp *own = writes ? h->writes : h->reads;
    if (own[0].serial != now.serial)
      own[1] = own[0];
    own[0] = now;
    offset += page->unit;
  }
  if (is_strong && writes)
    release_through(address, w, lane, w->fences[lane], kind == ACCESS_ATOMIC);
}
