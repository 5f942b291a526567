// Calls that were not inlined. Each routine has registers of its own, which a recursive call saves.
#include "backends/ptx/run/access.h"
#include "backends/ptx/run/builtins.h"
#include "backends/ptx/run/faults.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct activation {
  const instruction *call;
  const routine *callee;
  uint64_t (*saved)[2]; // null, or the value and doubt of each of the callee's registers
} activation;

struct call_stack {
  activation *activations;
  int depth;
};

static void copy_local(warp *w, uint32_t lane, size_t to, size_t from, size_t bytes) {
  const size_t start = lane * w->b->local_bytes;
  memmove(w->local + start + to, w->local + start + from, bytes);
  if (w->local_doubts)
    memmove(w->local_doubts + start + to, w->local_doubts + start + from, bytes);
}

static size_t lesser(size_t a, size_t b) { return a < b ? a : b; }

static const routine *callee_of(const warp *w, const instruction *i, uint32_t lane) {
  const program *p = w->b->l->p;
  if (p->calls[i->target].callee != NOWHERE)
    return &p->routines[p->calls[i->target].callee];
  for (const routine *r = p->routines + 1; r < p->routines + p->routine_count; ++r)
    if (FUNCTION_ADDRESSES + (uint64_t)(r->source - p->from->definitions) == values_of(w, i->inputs[0])[lane])
      return r;
  fault(w, i, lane, "a call through a pointer to no function whose address this kernel takes");
}

static void enter(warp *w, const instruction *i, uint32_t lane, const routine *callee) {
  const call_site *call = &w->b->l->p->calls[i->target];
  const size_t frame = w->values[REGISTER_FRAME][lane],
               next = frame + w->b->l->p->routines[call->caller].frame_bytes;
  struct call_stack *stack = &w->calls[lane];
  if (next + callee->frame_bytes > w->b->local_bytes || stack->depth >= DEEPEST_CALL)
    fault(w, i, lane, "stack overflow: a call %d deep", stack->depth + 1);
  activation fresh = {i, callee};
  for (int k = 0; k < stack->depth && !fresh.saved; ++k)
    if (stack->activations[k].callee == callee)
      fresh.saved = allocate_zeroed((size_t)callee->register_count, sizeof *fresh.saved);
  for (int r = 0; fresh.saved && r < callee->register_count; ++r) {
    fresh.saved[r][0] = w->values[callee->first_register + r][lane];
    fresh.saved[r][1] = doubt_of(w, callee->first_register + r, lane);
  }
  APPEND(stack->activations, stack->depth, fresh);
  for (int k = 0; k < call->arguments.count && k < callee->parameters.count; ++k) {
    const parameter from = call->arguments.at[k], to = callee->parameters.at[k];
    copy_local(w, lane, next + to.offset, frame + from.offset, lesser(from.bytes, to.bytes));
  }
  w->values[REGISTER_FRAME][lane] = next;
  park(w, 1U << lane, callee->first, &w->ready);
}

void run_call(warp *w, const instruction *i, uint32_t lanes) {
  if (!w->calls)
    w->calls = allocate_zeroed(LANES, sizeof *w->calls);
  FOR_EACH_LANE (lane, lanes) {
    const routine *callee = callee_of(w, i, lane);
    if (callee->first < callee->end)
      enter(w, i, lane, callee);
    else
      call_builtin(w, i, lane, callee->source->name);
  }
}

void run_return(warp *w, const instruction *i, uint32_t lanes) {
  const program *p = w->b->l->p;
  (void)i;
  FOR_EACH_LANE (lane, lanes) {
    const activation done = w->calls[lane].activations[--w->calls[lane].depth];
    const call_site *call = &p->calls[done.call->target];
    const size_t frame = w->values[REGISTER_FRAME][lane],
                 outer = frame - p->routines[call->caller].frame_bytes;
    const parameter from = done.callee->parameters.result, to = call->arguments.result;
    copy_local(w, lane, outer + to.offset, frame + from.offset, lesser(from.bytes, to.bytes));
    for (int r = 0; done.saved && r < done.callee->register_count; ++r)
      set_register(w, done.callee->first_register + r, lane, done.saved[r][0], done.saved[r][1]);
    free(done.saved);
    w->values[REGISTER_FRAME][lane] = outer;
    park(w, 1U << lane, (int)(done.call - p->code) + 1, &w->ready);
  }
}

void calls_free(warp *w) {
  for (int lane = 0; w->calls && lane < LANES; ++lane) {
    for (int k = 0; k < w->calls[lane].depth; ++k)
      free(w->calls[lane].activations[k].saved);
    free(w->calls[lane].activations);
  }
  free(w->calls);
}
