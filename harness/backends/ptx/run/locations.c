// Turning an address into bytes, with every check on the way.
#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/access.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/global_races.h"
#include "backends/ptx/run/names.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

static const char *const VERBS[] = {"read", "write", "atomic update"};

// `what` is such as "a buffer".
static _Noreturn void fault_outside(const warp *w, const instruction *i, uint32_t lane, reach r,
                                    int64_t offset, const char *what, size_t size) {
  fault(w, i, lane, "out of bounds: a %zu-byte %s at offset %" PRId64 " of %s, which has %zu bytes,", r.bytes,
        VERBS[r.kind], offset, what, size);
}

static inline bool is_within(uint64_t offset, size_t bytes, size_t size) {
  return offset <= size && bytes <= size - offset;
}

static block *other_member(const warp *w, const instruction *i, uint32_t lane, uint32_t rank) {
  const cluster *group = w->b->group;
  if (!group || rank >= (uint32_t)group->size)
    fault(w, i, lane, "out of bounds: an access far from the shared memory of %s",
          group ? "the cluster" : "the block");
  if (group->barriers == 0 || group->members[rank]->live_warps == 0)
    fault(w, i, lane, "missing cluster barrier: block %u of the cluster %s, but its shared memory is used",
          rank, group->barriers == 0 ? "may not have started" : "has exited");
  return group->members[rank];
}

static location locate_shared(const warp *w, const instruction *i, uint32_t lane, reach r) {
  const uint32_t rank_bits = (uint32_t)r.address >> RANK_SHIFT;
  const uint32_t address = (uint32_t)r.address % (1U << RANK_SHIFT), number = address / SHARED_STRIDE;
  block *b = rank_bits ? other_member(w, i, lane, rank_bits - 1) : w->b;
  if (number >= (uint32_t)b->l->p->shared_count)
    fault(w, i, lane, "out of bounds: a %zu-byte %s far from every shared array", r.bytes, VERBS[r.kind]);
  const shared_array *own = &b->l->p->shared[number];
  const size_t size = number == 0 ? b->l->dynamic_shared_bytes : own->bytes;
  const int64_t within = (int64_t)address - own->address;
  if (!is_within((uint64_t)within, r.bytes, size))
    fault_outside(w, i, lane, r, within,
                  number == 0 ? "the dynamic shared memory" : shared_array_name(own->name), size);
  const size_t offset = (number == 0 ? b->dynamic_offset : own->offset) + (size_t)within;
  return (location){SPACE_SHARED, b->shared + offset, b->shared_doubts + offset, offset, {.owner = b}};
}

static location locate_global(const warp *w, const instruction *i, uint32_t lane, reach r) {
  buffer *in = buffer_near(r.address);
  if (!in)
    fault(w, i, lane, "out of bounds: a %zu-byte %s at %#" PRIx64 ", which is not device memory,", r.bytes,
          VERBS[r.kind], r.address);
  const uint64_t offset = r.address - in->address;
  if (!is_within(offset, r.bytes, in->bytes))
    fault_outside(w, i, lane, r, (int64_t)offset, in->whole ? "a piece of the scratch" : "a buffer",
                  in->bytes);
  uint8_t *bytes = in->contents + offset;
  in = in->whole ? in->whole : in;
  return (location){SPACE_GLOBAL, bytes, NULL, (size_t)(bytes - in->contents), {in}};
}

location locate(warp *w, const instruction *i, uint32_t lane, reach r) {
  const launch *l = w->b->l;
  if (r.address & (r.alignment - 1))
    fault(w, i, lane, "misaligned address: a %zu-byte %s that starts %d bytes past a multiple of %zu",
          r.bytes, VERBS[r.kind], (int)(r.address % r.alignment), r.alignment);
  const uint32_t offset = (uint32_t)r.address;
  switch (r.space == SPACE_GENERIC ? space_of(r.address) : r.space) {
  case SPACE_SHARED: return locate_shared(w, i, lane, r);
  case SPACE_LOCAL: {
    const size_t size = w->b->local_bytes, start = lane * size + offset;
    if (!is_within(offset, r.bytes, size))
      fault_outside(w, i, lane, r, (int32_t)offset, "the thread's local memory", size);
    return (location){SPACE_LOCAL, w->local + start, w->local_doubts ? w->local_doubts + start : NULL, start};
  }
  case SPACE_PARAM:
    if (!is_within(offset, r.bytes, l->p->argument_bytes) || r.kind != ACCESS_READ)
      fault_outside(w, i, lane, r, (int32_t)offset, "the kernel's read-only arguments", l->p->argument_bytes);
    return (location){SPACE_PARAM, l->arguments + offset};
  default: return locate_global(w, i, lane, r);
  }
}

// Passing the structs through memory would cost more than all the checks.
__attribute__((flatten)) void locate_lanes(warp *w, const instruction *i, uint32_t lanes, size_t bytes,
                                           access_kind kind, location *at) {
  const uint64_t *bases = values_of(w, i->inputs[0]);
  const location *shared_by_lanes = NULL; // the latest, unless it is a lane's own
  uint64_t its_base = 0;
  FOR_EACH_LANE (lane, lanes)
    if (shared_by_lanes && bases[lane] == its_base) {
      at[lane] = *shared_by_lanes;
    } else {
      at[lane] = locate(w, i, lane, (reach){i->space, address_in(w, i, 0, lane), bytes, bytes, kind});
      shared_by_lanes = at[lane].space == SPACE_LOCAL ? NULL : &at[lane];
      its_base = bases[lane];
    }
}

void allow_local_doubts(warp *w) {
  if (!w->local_doubts)
    w->local_doubts = allocate_zeroed(LANES, w->b->local_bytes);
}

static void record_in_cluster(warp *w, const instruction *i, uint32_t lane, const location *at, size_t bytes,
                              access_kind kind) {
  const shared_access now = {i, w->b->group->barriers, 0, (uint64_t)w->b->rank * LANES};
  const shared_race *found = shadow_record(at->owner->remote_accesses, at->offset, bytes, kind, now, NULL);
  const instruction *earlier = found ? found->accesses[0].code : NULL;
  if (at->owner != w->b)
    at->owner->last_visit = now;
  if (earlier)
    note_race(w, i, lane, earlier->line,
              "race on shared memory: block %d of the cluster has a %s at %s, with no cluster barrier before "
              "this %s",
              (int)found->accesses[0].thread / LANES, VERBS[found->kinds[0]], line_name(earlier->line),
              VERBS[kind]);
}

void record_access(warp *w, const instruction *i, uint32_t lane, const location *at, size_t bytes,
                   access_kind kind) {
  block *b = w->b;
  if (at->space == SPACE_GLOBAL)
    record_global_access(w, i, lane, at, bytes, kind);
  if (at->space != SPACE_SHARED)
    return;
  // Threads that pass a flag after a fence have ordered their accesses. The checker counts that as a barrier.
  if (i->flags & FLAG_STRONG) {
    const bool orders = b->has_fenced || i->flags & FLAG_RELEASE;
    b->barriers += orders;
    if (b->group && b->group->barriers > 0 && !(i->flags & FLAG_BLOCK_SCOPE))
      b->group->barriers += orders && at->owner != b;
    b->has_fenced = false;
    kind = ACCESS_ATOMIC;
  }
  if (b->group)
    record_in_cluster(w, i, lane, at, bytes, kind);
  if (at->owner != b)
    return;
  const shared_access now = {i, b->barriers, w->syncs, (uint64_t)thread_of(w, lane)};
  const shared_race *found =
      shadow_record(b->accesses, at->offset, bytes, kind, now, w->synced ? w->synced[lane] : NULL);
  const instruction *earlier = found ? found->accesses[0].code : NULL;
  if (earlier && is_new_race(earlier->line, i->line))
    add_race(earlier->line, i->line,
             formatted("%s (block %" PRId64 " of %s)",
                       shadow_describe(found, line_name(earlier->line), line_name(i->line)), b->index,
                       b->l->name));
}
