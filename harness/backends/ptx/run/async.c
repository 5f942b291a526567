// Asynchronous copies into shared memory, and the mbarriers that bulk copies signal. The bytes arrive only
// when a thread waits for them. Until then their place holds junk, so a missing wait shows as a use of
// unwritten memory.
#include "backends/ptx/run/access.h"
#include "backends/ptx/run/faults.h"
#include "base/memory.h"

#include <stdlib.h>

enum { LARGEST_COPY = 16, BULK_ALIGNMENT = 16 };

typedef struct small_copy {
  const instruction *by;
  location to;
  uint32_t lane, group, bytes;
  uint8_t data[LARGEST_COPY];
} small_copy;

struct async_copies {
  uint32_t committed[LANES]; // groups
  small_copy *pending;
  int count;
};

typedef struct bulk_copy {
  location to, from;
  const uint8_t *mbarrier;
  uint32_t bytes;
} bulk_copy;

struct bulk_copies {
  bulk_copy *pending;
  int count;
};

static struct async_copies *copies_of(warp *w) {
  if (!w->async)
    w->async = allocate_zeroed(1, sizeof *w->async);
  return w->async;
}

static void spoil(const location *at, size_t bytes) {
  for (size_t k = 0; k < bytes; ++k) {
    at->bytes[k] = (uint8_t)~at->bytes[k];
    at->doubts[k] = 0xFF;
  }
}

static void deliver(block *b, const location *to, const uint8_t *from, size_t bytes) {
  memcpy(to->bytes, from, bytes);
  memset(to->doubts, 0, bytes);
  b->changed_memory = true;
}

// The fourth input is the number of bytes to read, after which zeros follow.
void run_async_copy(warp *w, const instruction *i, uint32_t lanes) {
  struct async_copies *copies = copies_of(w);
  const uint32_t leader = (uint32_t)__builtin_ctz(lanes),
                 bytes = (uint32_t)values_of(w, i->inputs[2])[leader];
  location sources[LANES], targets[LANES];
  uint32_t reading = 0;
  FOR_EACH_LANE (lane, lanes) {
    const uint32_t read = i->input_count > 3 ? (uint32_t)values_of(w, i->inputs[3])[lane] : bytes;
    if ((bytes != 4 && bytes != 8 && bytes != LARGEST_COPY) || read > bytes)
      fault(w, i, lane, "bad cp.async: it copies %u bytes of %u", read, bytes);
    targets[lane] =
        locate(w, i, lane, (reach){SPACE_SHARED, address_in(w, i, 0, lane), bytes, bytes, ACCESS_WRITE});
    small_copy copy = {i, targets[lane], lane, copies->committed[lane], bytes};
    if (read > 0) {
      sources[lane] =
          locate(w, i, lane, (reach){SPACE_GLOBAL, address_in(w, i, 1, lane), read, bytes, ACCESS_READ});
      record_access(w, i, lane, &sources[lane], read, ACCESS_READ);
      memcpy(copy.data, sources[lane].bytes, read);
      reading |= 1U << lane;
    }
    record_access(w, i, lane, &copy.to, bytes, ACCESS_WRITE);
    spoil(&copy.to, bytes);
    APPEND(copies->pending, copies->count, copy);
  }
  if (w->b->l->costs) {
    add_memory_costs(&w->b->l->costs[w->pc - 1], sources, reading, bytes);
    add_memory_costs(&w->b->l->costs[w->pc - 1], targets, lanes, bytes);
  }
}

void run_async_commit(warp *w, const instruction *i, uint32_t lanes) {
  (void)i;
  FOR_EACH_LANE (lane, lanes)
    copies_of(w)->committed[lane]++;
}

void run_async_wait(warp *w, const instruction *i, uint32_t lanes) {
  struct async_copies *copies = copies_of(w);
  const uint64_t may_stay = values_of(w, i->inputs[0])[__builtin_ctz(lanes)];
  int kept = 0;
  for (const small_copy *copy = copies->pending; copy < copies->pending + copies->count; ++copy)
    if (lanes >> copy->lane & 1 &&
        (i->op == OP_CP_WAIT_ALL || copy->group + may_stay < copies->committed[copy->lane])) {
      record_access(w, copy->by, copy->lane, &copy->to, copy->bytes, ACCESS_WRITE);
      deliver(w->b, &copy->to, copy->data, copy->bytes);
    } else {
      copies->pending[kept++] = *copy;
    }
  copies->count = kept;
}

static location locate_mbarrier(warp *w, const instruction *i, int input, uint32_t lane) {
  return locate(w, i, lane, (reach){SPACE_SHARED, address_in(w, i, input, lane), 8, 8, ACCESS_ATOMIC});
}

void run_bulk_copy(warp *w, const instruction *i, uint32_t lanes) {
  block *b = w->b;
  if (!b->bulk)
    b->bulk = allocate_zeroed(1, sizeof *b->bulk);
  FOR_EACH_LANE (lane, lanes) {
    const uint32_t bytes = (uint32_t)values_of(w, i->inputs[2])[lane];
    if (bytes % BULK_ALIGNMENT != 0)
      fault(w, i, lane, "bad bulk copy: its %u bytes are not a multiple of 16", bytes);
    if (bytes == 0)
      continue;
    const bulk_copy copy = {
        locate(w, i, lane,
               (reach){SPACE_SHARED, address_in(w, i, 0, lane), bytes, BULK_ALIGNMENT, ACCESS_WRITE}),
        locate(w, i, lane,
               (reach){SPACE_GLOBAL, address_in(w, i, 1, lane), bytes, BULK_ALIGNMENT, ACCESS_READ}),
        locate_mbarrier(w, i, 3, lane).bytes, bytes};
    record_access(w, i, lane, &copy.from, bytes, ACCESS_READ);
    record_access(w, i, lane, &copy.to, bytes, ACCESS_WRITE);
    spoil(&copy.to, bytes);
    APPEND(b->bulk->pending, b->bulk->count, copy);
    if (b->l->costs) {
      b->l->costs[w->pc - 1].sectors += (copy.from.offset + bytes + 31) / 32 - copy.from.offset / 32;
      b->l->costs[w->pc - 1].global_bytes += bytes;
    }
  }
}

// The 8 bytes of an mbarrier are opaque to a kernel.
typedef struct mbarrier {
  int64_t expected : 20, missing : 20, missing_bytes : 23;
  uint64_t phase : 1;
} mbarrier;

static void deliver_bulk_copies(block *b, const uint8_t *signalled, mbarrier *state) {
  int kept = 0;
  for (int k = 0; b->bulk && k < b->bulk->count; ++k) {
    const bulk_copy copy = b->bulk->pending[k];
    if (copy.mbarrier == signalled) {
      deliver(b, &copy.to, copy.from.bytes, copy.bytes);
      state->missing_bytes -= copy.bytes;
    } else {
      b->bulk->pending[kept++] = copy;
    }
  }
  if (b->bulk)
    b->bulk->count = kept;
}

// The race checker counts the end of a phase as a barrier of the whole block.
void run_mbarrier(warp *w, const instruction *i, uint32_t lanes) {
  FOR_EACH_LANE (lane, lanes) {
    const location at = locate_mbarrier(w, i, 0, lane);
    const uint32_t operand = (uint32_t)values_of(w, i->inputs[1])[lane];
    const bool expects_bytes = i->op == OP_MBARRIER_EXPECT || i->flags & FLAG_EXPECT;
    mbarrier state = {operand, operand};
    if (i->op == OP_MBARRIER_INIT)
      memset(at.doubts, 0, sizeof state);
    else if (*at.doubts)
      fault(w, i, lane, "use of unwritten shared memory: an mbarrier that was never initialised is used");
    else
      memcpy(&state, at.bytes, sizeof state);
    const uint64_t phase_before = state.phase;
    state.missing_bytes += expects_bytes ? operand : 0;
    if (i->op == OP_MBARRIER_ARRIVE)
      state.missing -= expects_bytes || i->input_count < 2 ? 1 : operand;
    if (i->op == OP_MBARRIER_TEST && state.missing == 0)
      deliver_bulk_copies(w->b, at.bytes, &state);
    if (state.missing == 0 && state.missing_bytes == 0) {
      state = (mbarrier){state.expected, state.expected, 0, !state.phase};
      w->b->barriers++;
    }
    w->b->changed_memory |= memcmp(at.bytes, &state, sizeof state) != 0;
    memcpy(at.bytes, &state, sizeof state);
    const bool is_over = state.phase != (operand & 1);
    set_register(w, i->outputs[0], lane, i->op == OP_MBARRIER_TEST ? is_over : phase_before, 0);
    w->poll = i->op == OP_MBARRIER_TEST && !is_over ? (uintptr_t)at.bytes : w->poll;
  }
}

void async_free(block *b) {
  for (warp *w = b->warps; w < b->warps + b->warp_count; ++w) {
    free(w->async ? w->async->pending : NULL);
    free(w->async);
  }
  free(b->bulk ? b->bulk->pending : NULL);
  free(b->bulk);
}
