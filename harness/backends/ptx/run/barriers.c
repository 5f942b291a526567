// __syncthreads, the other named barriers of a block, and the barrier of a cluster. The first two count whole
// warps. Nobody waits for a thread that has exited.
#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/global_races.h"

static void release(block *b, int number) {
  barrier *done = &b->named[number];
  bool any_has_waited = false;
  for (warp *w = b->warps; w < b->warps + b->warp_count; ++w)
    any_has_waited |= w->has_waited != 0;
  for (warp *w = b->warps; w < b->warps + b->warp_count; ++w) {
    if (w->barrier != number || w->at_barrier != w->live)
      continue;
    FOR_EACH_LANE (lane, w->at_barrier) {
      const instruction *i = &b->l->p->code[w->parked_at[lane]++];
      const int result = i->mode == MODE_POPC  ? done->votes
                         : i->mode == MODE_AND ? done->votes == done->threads
                                               : done->votes > 0;
      set_register(w, i->outputs[0], lane, (uint64_t)result, 0);
    }
    w->ready |= w->at_barrier;
    w->at_barrier = 0;
    w->has_waited = any_has_waited ? ALL_LANES : 0;
  }
  *done = (barrier){0};
  b->barriers++;
  record_barrier(b);
  b->is_at_barrier |= b->stops_at_barriers;
}

static void release_if_complete(block *b, int number) {
  const barrier *at = &b->named[number];
  if (at->arrived > 0 && at->arrived == (at->expected ? at->expected : b->live_warps))
    release(b, number);
}

void settle_barriers(warp *w) {
  block *b = w->b;
  if (w->live == 0) {
    b->live_warps--;
    for (int number = 0; number < BARRIERS; ++number)
      release_if_complete(b, number);
  } else if (w->at_barrier == w->live) {
    b->named[w->barrier].arrived++;
    release_if_complete(b, w->barrier);
  }
}

void run_barrier(warp *w, const instruction *i, uint32_t lanes) {
  const uint32_t leader = (uint32_t)__builtin_ctz(lanes),
                 number = (uint32_t)values_of(w, i->inputs[0])[leader];
  const bool votes = i->op == OP_BAR_RED, has_count = i->input_count > 1 + votes;
  const uint32_t count = has_count ? (uint32_t)values_of(w, i->inputs[1])[leader] : 0;
  if (number >= BARRIERS || count % LANES != 0 || (w->at_barrier && w->barrier != (int)number))
    fault(w, i, leader, "bad barrier: number %u, for %u threads", number, count);
  barrier *at = &w->b->named[number];
  if (at->at && at->at != i && !has_count && at->at->flags & i->flags & FLAG_ALIGNED &&
      (at->at->line != i->line || w->at_barrier))
    fault(w, i, leader, "divergent barrier: other threads wait at %s, but this one waits",
          line_name(at->at->line));
  at->at = i;
  at->expected = (int)(count / LANES);
  if (votes) {
    const int operand = i->inputs[i->input_count > 0 ? i->input_count - 1 : 0];
    require_defined(w, i, operand, lanes, 1, "a vote");
    at->threads += __builtin_popcount(lanes);
    FOR_EACH_LANE (lane, lanes)
      at->votes += (int)(values_of(w, operand)[lane] & 1);
  }
  if (i->op == OP_BAR_ARRIVE) {
    at->arrived += (int)(lanes >> __builtin_ctz(w->live) & 1); // once for a warp, even if it comes in parts
    release_if_complete(w->b, (int)number);
    return;
  }
  w->barrier = (int)number;
  park(w, lanes, w->pc - 1, &w->at_barrier);
  settle_barriers(w);
}

static void release_cluster_if_complete(block *own) {
  block **members = own->group ? own->group->members : &own;
  const int size = own->group ? own->group->size : 1;
  bool any_has_waited = false;
  for (int rank = 0; rank < size; ++rank)
    for (const warp *w = members[rank]->warps; w < members[rank]->warps + own->warp_count; ++w) {
      if (w->live & ~w->in_cluster_barrier)
        return;
      any_has_waited |= w->has_waited != 0;
    }
  for (int rank = 0; rank < size; ++rank) {
    for (warp *w = members[rank]->warps; w < members[rank]->warps + own->warp_count; ++w) {
      w->in_cluster_barrier = 0;
      w->has_waited = any_has_waited ? ALL_LANES : 0;
    }
    members[rank]->barriers++;
    record_barrier(members[rank]);
  }
  own->changed_memory = true;
  if (own->group) {
    own->group->barriers++;
    record_cluster_barrier(own->group);
  }
}

void run_cluster_arrive(warp *w, const instruction *i, uint32_t lanes) {
  if (lanes & w->in_cluster_barrier)
    fault(w, i, (uint32_t)__builtin_ctz(lanes),
          "bad barrier: a thread arrives at the cluster's barrier twice");
  w->in_cluster_barrier |= lanes;
  w->b->changed_memory = true;
  release_cluster_if_complete(w->b);
}

// The lanes try again at their next turn, since a thread that exits may also complete the barrier.
void run_cluster_wait(warp *w, const instruction *i, uint32_t lanes) {
  if (lanes & w->in_cluster_barrier)
    release_cluster_if_complete(w->b);
  const uint32_t waiting = lanes & w->in_cluster_barrier;
  w->fruitless_turns = waiting ? w->fruitless_turns + 1 : 0;
  if (waiting) {
    w->b->is_stalled = true;
    w->b->spins_at = i;
    park(w, waiting, w->pc - 1, &w->yielded);
  }
}
