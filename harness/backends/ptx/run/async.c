// The copies that a thread commits in groups: cp.async into shared memory, and bulk copies out of it.
#include "backends/ptx/run/async.h"

#include "backends/ptx/run/faults.h"
#include "base/memory.h"

#include <stdlib.h>

enum { BULK_ALIGNMENT = 16 };

// A warp has one of these for cp.async, and then one for bulk copies.
struct copy_groups {
  uint32_t committed[LANES];
  pending_copy *pending;
  int count;
};

static struct copy_groups *groups_of(warp *w, bool bulk) {
  if (!w->copies)
    w->copies = allocate_zeroed(2, sizeof *w->copies);
  return &w->copies[bulk];
}

void start_copy(warp *w, const pending_copy *copy) {
  record_access(w, copy->by, copy->lane, &copy->to, copy->bytes, ACCESS_WRITE);
  for (size_t k = 0; k < copy->bytes; ++k) {
    copy->to.bytes[k] = (uint8_t)~copy->to.bytes[k];
    copy->to.doubts[k] = 0xFF;
  }
}

void deliver_copy(warp *w, const pending_copy *copy) {
  memmove(copy->to.bytes, copy->from.bytes ? copy->from.bytes : copy->data, copy->bytes);
  for (size_t k = 0; k < copy->bytes; ++k) {
    const uint8_t doubt = copy->from.doubts ? copy->from.doubts[k] : 0;
    if (copy->to.doubts)
      copy->to.doubts[k] = doubt;
    else if (doubt)
      fault(w, copy->by, copy->lane, "use of unwritten shared memory: it is copied to global memory");
  }
  w->b->changed_memory = true;
}

// The fourth input is the number of bytes to read, after which zeros follow.
void run_async_copy(warp *w, const instruction *i, uint32_t lanes) {
  struct copy_groups *groups = groups_of(w, false);
  const uint32_t leader = (uint32_t)__builtin_ctz(lanes),
                 bytes = (uint32_t)values_of(w, i->inputs[2])[leader];
  location sources[LANES], targets[LANES];
  uint32_t reading = 0;
  FOR_EACH_LANE (lane, lanes) {
    const uint32_t read = i->input_count > 3 ? (uint32_t)values_of(w, i->inputs[3])[lane] : bytes;
    if ((bytes != 4 && bytes != 8 && bytes != LARGEST_SMALL_COPY) || read > bytes)
      fault(w, i, lane, "bad cp.async: it copies %u bytes of %u", read, bytes);
    targets[lane] =
        locate(w, i, lane, (reach){SPACE_SHARED, address_in(w, i, 0, lane), bytes, bytes, ACCESS_WRITE});
    pending_copy copy = {i, targets[lane], .bytes = bytes, .lane = lane, .group = groups->committed[lane]};
    if (read > 0) {
      sources[lane] =
          locate(w, i, lane, (reach){SPACE_GLOBAL, address_in(w, i, 1, lane), read, bytes, ACCESS_READ});
      record_access(w, i, lane, &sources[lane], read, ACCESS_READ);
      memcpy(copy.data, sources[lane].bytes, read);
      reading |= 1U << lane;
    }
    start_copy(w, &copy);
    APPEND(groups->pending, groups->count, copy);
  }
  if (w->b->l->costs) {
    add_memory_costs(&w->b->l->costs[w->pc - 1], sources, reading, bytes);
    add_memory_costs(&w->b->l->costs[w->pc - 1], targets, lanes, bytes);
  }
}

bool take_small_copy(warp *w, uint32_t lane, pending_copy *taken) {
  struct copy_groups *groups = groups_of(w, false);
  for (int k = groups->count - 1; k >= 0; --k)
    if (groups->pending[k].lane == lane) {
      *taken = groups->pending[k];
      groups->pending[k] = groups->pending[--groups->count];
      return true;
    }
  return false;
}

pending_copy locate_bulk_copy(warp *w, const instruction *i, uint32_t lane, ptx_space to, ptx_space from) {
  const uint32_t bytes = (uint32_t)values_of(w, i->inputs[2])[lane];
  pending_copy copy = {i, .bytes = bytes, .lane = lane};
  if (bytes % BULK_ALIGNMENT != 0)
    fault(w, i, lane, "bad bulk copy: its %u bytes are not a multiple of 16", bytes);
  if (bytes == 0)
    return copy;
  copy.to = locate(w, i, lane, (reach){to, address_in(w, i, 0, lane), bytes, BULK_ALIGNMENT, ACCESS_WRITE});
  copy.from =
      locate(w, i, lane, (reach){from, address_in(w, i, 1, lane), bytes, BULK_ALIGNMENT, ACCESS_READ});
  record_access(w, i, lane, &copy.from, bytes, ACCESS_READ);
  if (w->b->l->costs && to != from) {
    const size_t offset = (to == SPACE_GLOBAL ? copy.to : copy.from).offset;
    w->b->l->costs[w->pc - 1].sectors += (offset + bytes + 31) / 32 - offset / 32;
    w->b->l->costs[w->pc - 1].global_bytes += bytes;
  }
  return copy;
}

void run_bulk_store(warp *w, const instruction *i, uint32_t lanes) {
  struct copy_groups *groups = groups_of(w, true);
  FOR_EACH_LANE (lane, lanes) {
    pending_copy copy = locate_bulk_copy(w, i, lane, SPACE_GLOBAL, SPACE_SHARED);
    copy.group = groups->committed[lane];
    if (copy.bytes > 0)
      APPEND(groups->pending, groups->count, copy);
  }
}

void run_async_commit(warp *w, const instruction *i, uint32_t lanes) {
  FOR_EACH_LANE (lane, lanes)
    groups_of(w, i->op == OP_BULK_COMMIT)->committed[lane]++;
}

void run_async_wait(warp *w, const instruction *i, uint32_t lanes) {
  struct copy_groups *groups = groups_of(w, i->op == OP_BULK_WAIT);
  const uint64_t may_stay = values_of(w, i->inputs[0])[__builtin_ctz(lanes)];
  int kept = 0;
  for (const pending_copy *copy = groups->pending; copy < groups->pending + groups->count; ++copy)
    if (lanes >> copy->lane & 1 &&
        (i->op == OP_CP_WAIT_ALL || copy->group + may_stay < groups->committed[copy->lane])) {
      if (copy->from.bytes)
        record_access(w, copy->by, copy->lane, &copy->from, copy->bytes, ACCESS_READ);
      record_access(w, copy->by, copy->lane, &copy->to, copy->bytes, ACCESS_WRITE);
      deliver_copy(w, copy);
    } else {
      groups->pending[kept++] = *copy;
    }
  groups->count = kept;
}

void require_bulk_stores_done(const block *b) {
  for (const warp *w = b->warps; w < b->warps + b->warp_count; ++w)
    if (w->copies && w->copies[true].count > 0)
      fault(w, w->copies[true].pending->by, w->copies[true].pending->lane,
            "missing wait: the block exits while its shared memory is still being read by the bulk copy");
}

void async_free(warp *w) {
  for (int bulk = 0; w->copies && bulk < 2; ++bulk)
    free(w->copies[bulk].pending);
  free(w->copies);
}
