// Running a warp. Lanes that diverge run one group after another, and wait for each other at the branch's
// join. As on Volta and later, they give that wait up if the others are blocked, so every lane makes
// progress.
#include "backends/ptx/run/coverage.h"
#include "backends/ptx/run/faults.h"

enum {
  LOOPS_PER_TURN = 1 << 14,   // so that a loop which both waits and writes lets others run too
  TURNS_BEFORE_GIVING_UP = 8, // on lanes that spin, perhaps for those at the join
};

static uint32_t lanes_at(const warp *w, uint32_t among, int pc) {
  uint32_t found = 0;
  FOR_EACH_LANE (lane, among)
    found |= (uint32_t)(w->parked_at[lane] == pc) << lane;
  return found;
}

static void expect_at_join(warp *w, int pc) {
  for (const join *j = w->joins; j < w->joins + w->join_count; ++j)
    if (j->pc == pc && (j->lanes & w->active) == w->active)
      return;
  if (pc != NOWHERE && w->join_count < MOST_JOINS)
    w->joins[w->join_count++] = (join){pc, w->active};
}

// Lets the lanes that wait at a join go on without the rest.
static void open_join(warp *w, int index, uint32_t waiting) {
  join *j = &w->joins[index];
  w->at_join &= ~waiting;
  w->ready |= waiting;
  j->lanes &= w->live & ~waiting;
  if (j->lanes == 0)
    memmove(j, j + 1, (size_t)(--w->join_count - index) * sizeof(join));
}

static void settle_joins(warp *w) {
  for (int index = w->join_count - 1; index >= 0; --index) {
    const uint32_t expected = w->joins[index].lanes & w->live;
    if (!(expected & ~w->at_join) && lanes_at(w, expected, w->joins[index].pc) == expected)
      open_join(w, index, expected);
  }
}

static bool waits_at_join(warp *w) {
  for (const join *j = w->joins; j < w->joins + w->join_count; ++j)
    if (j->pc == w->pc && j->lanes & w->active) {
      park(w, w->active, w->pc, &w->at_join);
      // Lanes of another branch may have run here with these.
      uint32_t expected = 0;
      for (; j < w->joins + w->join_count; ++j)
        expected |= j->pc == w->pc ? j->lanes : 0;
      const uint32_t extra = lanes_at(w, w->at_join, w->pc) & ~expected;
      w->at_join &= ~extra;
      w->ready |= extra;
      settle_joins(w);
      return true;
    }
  return false;
}

// Lanes that only have their exit left may skip a barrier or a collective. Others may not.
static void give_up_innermost_join(warp *w) {
  const instruction *code = w->b->l->p->code;
  for (int index = w->join_count - 1; index >= 0; --index) {
    const join j = w->joins[index];
    const uint32_t waiting = lanes_at(w, w->at_join & j.lanes, j.pc), blocked = j.lanes & w->at_barrier;
    if (!waiting)
      continue;
    if (code[j.pc].op != OP_EXIT) {
      const uint32_t lane = (uint32_t)__builtin_ctz(blocked | 1U << (LANES - 1));
      if (blocked && code[w->parked_at[lane]].flags & FLAG_ALIGNED)
        fault(w, &code[w->parked_at[lane]], lane, "divergent barrier: lanes %#x of the warp skip the barrier",
              waiting);
      w->strayed |= j.lanes & w->at_collective ? waiting : 0;
    }
    open_join(w, index, waiting);
    return;
  }
}

static bool pick_lanes(warp *w, random_stream *order) {
  while (!w->ready && w->at_join && (!w->yielded || w->fruitless_turns > TURNS_BEFORE_GIVING_UP))
    give_up_innermost_join(w);
  if (!w->ready)
    return false;
  const uint32_t from = w->ready & ALL_LANES << random_word(order) % LANES;
  w->pc = w->parked_at[__builtin_ctz(from ? from : w->ready)];
  w->active = lanes_at(w, w->ready, w->pc);
  w->ready &= ~w->active;
  return true;
}

// A loop that watches memory yields at each pass. It is fruitless if it has watched the same places before.
static bool yields_at_loop(warp *w, const instruction *i) {
  block *b = w->b;
  if (++w->loops % LOOPS_PER_TURN == 0 && !w->poll)
    return b->is_at_barrier = true;
  if (!w->poll)
    return false;
  bool is_repeat = false;
  for (int k = 0; k < POLLS_REMEMBERED; ++k)
    is_repeat |= w->earlier_polls[k] == w->poll;
  if (!is_repeat) {
    memmove(w->earlier_polls + 1, w->earlier_polls, (POLLS_REMEMBERED - 1) * sizeof(uint64_t));
    w->earlier_polls[0] = w->poll;
  }
  w->fruitless_turns = is_repeat ? w->fruitless_turns + 1 : 0;
  w->poll = 0;
  b->is_stalled |= is_repeat;
  b->spins_at = i;
  return true;
}

static void run_branch(warp *w, const instruction *i, uint32_t lanes) {
  const int own = w->pc - 1;
  if (i->target == own)
    fault(w, i, (uint32_t)__builtin_ctz(lanes),
          "deadlock: a loop can never end; if it waits for a write, that needs a volatile or atomic read");
  if (lanes != w->active)
    expect_at_join(w, i->join);
  if (i->target < own && yields_at_loop(w, i))
    park(w, lanes, i->target, &w->yielded);
  else if (lanes == w->active)
    w->pc = i->target;
  else
    park(w, lanes, i->target, &w->ready);
  if (w->active && w->ready && lanes != w->active) // the schedule picks the side that goes first
    park(w, w->active, w->pc, &w->ready);
}

static void run_indexed_branch(warp *w, const instruction *i, uint32_t lanes) {
  const int *list = &w->b->l->p->jump_lists[i->target];
  require_defined(w, i, i->inputs[0], lanes, 32, "a branch");
  expect_at_join(w, i->join);
  FOR_EACH_LANE (lane, lanes) {
    const uint32_t choice = (uint32_t)values_of(w, i->inputs[0])[lane];
    if (choice >= (uint32_t)list[0])
      fault(w, i, lane, "a jump through entry %u of a table of %d", choice, list[0]);
    park(w, 1U << lane, list[1 + choice], &w->ready);
  }
}

static void run_joined_call(warp *w, const instruction *i, uint32_t lanes) {
  expect_at_join(w, i->join);
  run_call(w, i, lanes);
}

static void run_exit(warp *w, const instruction *i, uint32_t lanes) {
  (void)i;
  w->active &= ~lanes;
  w->live &= ~lanes;
  w->b->changed_memory = true;
  settle_collectives(w);
  settle_barriers(w);
  settle_joins(w);
}

static void run_trap(warp *w, const instruction *i, uint32_t lanes) {
  fault(w, i, (uint32_t)__builtin_ctz(lanes), "the kernel trapped");
}

static void run_missing(warp *w, const instruction *i, uint32_t lanes) {
  fault(w, i, (uint32_t)__builtin_ctz(lanes), "the ptx backend lacks the instruction '%.*s'",
        (int)strcspn(i->text, ";\n"), i->text);
}

static void run_sleep(warp *w, const instruction *i, uint32_t lanes) {
  (void)i, (void)lanes;
  w->poll += !w->poll;
}

static void run_hint(warp *w, const instruction *i, uint32_t lanes) { (void)w, (void)i, (void)lanes; }

// The clock only has to rise.
static void run_query(warp *w, const instruction *i, uint32_t lanes) {
  static uint64_t clock;
  const uint64_t answer = i->op == OP_CLOCK ? clock += 1000 : w->active;
  FOR_EACH_LANE (lane, lanes)
    set_register(w, i->outputs[0], lane, answer, 0);
}

// clang-format off
static executor *const EXECUTORS[OP_COUNT] = {
    [OP_MISSING] = run_missing, [OP_LD] = run_load, [OP_ST] = run_store, [OP_ATOM] = run_atomic,
    [OP_FENCE] = run_fence, [OP_HINT] = run_hint, [OP_CP_ASYNC] = run_async_copy, [OP_CP_COMMIT] = run_async_commit,
    [OP_CP_WAIT_GROUP] = run_async_wait, [OP_CP_WAIT_ALL] = run_async_wait, [OP_CP_BULK] = run_bulk_copy,
    [OP_MBARRIER_INIT] = run_mbarrier, [OP_MBARRIER_ARRIVE] = run_mbarrier, [OP_MBARRIER_EXPECT] = run_mbarrier,
    [OP_MBARRIER_TEST] = run_mbarrier, [OP_GRID_WAIT] = run_grid_wait, [OP_GRID_TRIGGER] = run_grid_trigger,
    [OP_SHFL] = run_collective, [OP_VOTE] = run_collective, [OP_MATCH] = run_collective, [OP_REDUX] = run_collective,
    [OP_ELECT] = run_collective, [OP_WARP_SYNC] = run_collective, [OP_ACTIVEMASK] = run_query,
    [OP_BAR_SYNC] = run_barrier, [OP_BAR_ARRIVE] = run_barrier, [OP_BAR_RED] = run_barrier, [OP_BRA] = run_branch,
    [OP_BRX] = run_indexed_branch, [OP_CALL] = run_joined_call, [OP_RET] = run_return, [OP_EXIT] = run_exit,
    [OP_TRAP] = run_trap, [OP_SLEEP] = run_sleep, [OP_CLOCK] = run_query, [OP_MBARRIER_DROP] = run_mbarrier,
    [OP_MBARRIER_COMPLETE] = run_mbarrier, [OP_CP_ARRIVE] = run_mbarrier, [OP_CP_ARRIVE_NOINC] = run_mbarrier,
    [OP_CP_BULK_SHARED] = run_bulk_copy, [OP_BULK_STORE] = run_bulk_store, [OP_BULK_COMMIT] = run_async_commit,
    [OP_BULK_WAIT] = run_async_wait, [OP_ST_ASYNC] = run_async_store, [OP_RED_ASYNC] = run_async_store,
    [OP_CLUSTER_ARRIVE] = run_cluster_arrive, [OP_CLUSTER_WAIT] = run_cluster_wait};
// clang-format on

static uint32_t guarded_lanes(warp *w, const instruction *i) {
  uint32_t lanes = 0, doubtful = 0;
  FOR_EACH_LANE (lane, w->active & w->doubtful_lanes[i->guard])
    doubtful |= (uint32_t)(w->doubts[i->guard][lane] & 1) << lane;
  if (doubtful && i->op == OP_BRA) {
    expect_at_join(w, i->join);
    park(w, doubtful, run_doubtful_branch(w, i, doubtful), &w->ready);
  } else if (doubtful) {
    run_doubtful_branch(w, i, doubtful);
  }
  for (int lane = 0; lane < LANES; ++lane)
    lanes |= (uint32_t)(w->values[i->guard][lane] & 1) << lane;
  return w->active & ~doubtful & (i->guard_is_negated ? ~lanes : lanes);
}

void warp_run(warp *w, random_stream *order) {
  const instruction *code = w->b->l->p->code;
  cost *costs = w->b->l->costs;
  w->ready |= w->yielded;
  w->yielded = 0;
  while (w->active || pick_lanes(w, order)) {
    const instruction *i = &code[w->pc];
    if (i->is_join && w->join_count > 0 && waits_at_join(w))
      continue;
    const uint32_t lanes = i->guard == NO_GUARD ? w->active : guarded_lanes(w, i);
    if (costs) {
      costs[w->pc].executions++;
      costs[w->pc].threads += (uint64_t)__builtin_popcount(lanes);
    }
    trace_instruction(w, i, lanes);
    w->pc++;
    w->b->steps++;
    if (lanes)
      (EXECUTORS[i->op] ? EXECUTORS[i->op] : run_computation)(w, i, lanes);
  }
}
