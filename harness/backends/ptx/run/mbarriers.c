// mbarriers, which are behind cuda::barrier, and the copies and stores that signal them.
#include "backends/ptx/run/async.h"
#include "backends/ptx/run/faults.h"
#include "base/memory.h"

// The 8 bytes of an mbarrier are opaque to a kernel.
typedef struct mbarrier {
  int64_t expected : 20, missing : 20, missing_bytes : 23;
  uint64_t phase : 1;
} mbarrier;

static location locate_mbarrier(warp *w, const instruction *i, int input, uint32_t lane) {
  const location at =
      locate(w, i, lane, (reach){SPACE_SHARED, address_in(w, i, input, lane), 8, 8, ACCESS_ATOMIC});
  if (i->op == OP_MBARRIER_INIT)
    memset(at.doubts, 0, sizeof(mbarrier));
  if (*at.doubts)
    fault(w, i, lane, "use of unwritten shared memory: an mbarrier that was never initialised is used");
  return at;
}

static mbarrier read_state(location at) {
  mbarrier state;
  memcpy(&state, at.bytes, sizeof state);
  return state;
}

// The race checker counts the end of a phase as a barrier of the whole block, and of its cluster.
static void write_state(warp *w, location at, mbarrier state) {
  if (state.missing == 0 && state.missing_bytes == 0) {
    state = (mbarrier){state.expected, state.expected, 0, !state.phase};
    at.owner->barriers++;
    if (w->b->group)
      w->b->group->barriers++;
  }
  w->b->changed_memory |= memcmp(at.bytes, &state, sizeof state) != 0;
  memcpy(at.bytes, &state, sizeof state);
}

static void signal_later(location at, pending_copy copy) {
  copy.mbarrier = at.bytes;
  APPEND(at.owner->signalling, at.owner->signalling_count, copy);
}

// Returns their bytes.
static int deliver_copies(warp *w, location at) {
  int kept = 0, bytes = 0;
  for (int k = 0; k < at.owner->signalling_count; ++k) {
    const pending_copy copy = at.owner->signalling[k];
    if (copy.mbarrier == at.bytes) {
      deliver_copy(w, &copy);
      bytes += (int)copy.bytes;
    } else {
      at.owner->signalling[kept++] = copy;
    }
  }
  at.owner->signalling_count = kept;
  return bytes;
}

void run_bulk_copy(warp *w, const instruction *i, uint32_t lanes) {
  FOR_EACH_LANE (lane, lanes) {
    const pending_copy copy =
        locate_bulk_copy(w, i, lane, SPACE_SHARED, i->op == OP_CP_BULK ? SPACE_GLOBAL : SPACE_SHARED);
    if (copy.bytes > 0) {
      start_copy(w, &copy);
      signal_later(locate_mbarrier(w, i, 3, lane), copy);
    }
  }
}

void run_async_store(warp *w, const instruction *i, uint32_t lanes) {
  (i->op == OP_ST_ASYNC ? run_store : run_atomic)(w, i, lanes);
  FOR_EACH_LANE (lane, lanes) {
    const location at = locate_mbarrier(w, i, 1 + i->vector, lane);
    mbarrier state = read_state(at);
    state.missing_bytes -= type_bytes(i->type) * i->vector;
    write_state(w, at, state);
  }
}

void run_mbarrier(warp *w, const instruction *i, uint32_t lanes) {
  FOR_EACH_LANE (lane, lanes) {
    const location at = locate_mbarrier(w, i, 0, lane);
    const uint32_t operand = (uint32_t)values_of(w, i->inputs[1])[lane];
    const bool expects_bytes = i->op == OP_MBARRIER_EXPECT || i->flags & FLAG_EXPECT;
    const uint32_t arrivals = expects_bytes || i->input_count < 2 ? 1 : operand;
    mbarrier state = i->op == OP_MBARRIER_INIT ? (mbarrier){operand, operand} : read_state(at);
    const uint64_t phase_before = state.phase;
    state.missing_bytes += expects_bytes ? operand : 0;
    state.missing_bytes -= i->op == OP_MBARRIER_COMPLETE ? operand : 0;
    state.expected -= i->op == OP_MBARRIER_DROP ? arrivals : 0;
    if (i->op == OP_MBARRIER_ARRIVE || i->op == OP_MBARRIER_DROP || i->op == OP_CP_ARRIVE_NOINC)
      state.missing -= arrivals;
    for (pending_copy copy;
         (i->op == OP_CP_ARRIVE || i->op == OP_CP_ARRIVE_NOINC) && take_small_copy(w, lane, &copy);) {
      signal_later(at, copy);
      state.missing_bytes += copy.bytes;
    }
    if (i->op == OP_MBARRIER_TEST && state.missing == 0)
      state.missing_bytes -= deliver_copies(w, at);
    write_state(w, at, state);
    const bool is_over = read_state(at).phase != (operand & 1);
    set_register(w, i->outputs[0], lane, i->op == OP_MBARRIER_TEST ? is_over : phase_before, 0);
    w->poll = i->op == OP_MBARRIER_TEST && !is_over ? (uintptr_t)at.bytes : w->poll;
  }
}
