// The state of a launch that is running. A warp runs one instruction at a time for all of its active lanes.
//
// Shared memory starts as junk. Kernels often load such bytes and then ignore them, so that alone is no
// fault. Instead each value carries a doubt: the bits in which it would differ if the junk were inverted. An
// instruction with a doubtful input runs a second time to find the doubt of its result.
//
// Calls in this folder run one way. block.c gives turns to warp.c, which picks an executor for each
// instruction. The executors reach memory through locations.c and global_races.c, and anything may call
// faults.c.
#ifndef PTX_MACHINE_H
#define PTX_MACHINE_H

#include "backends/cpu/grid.h"
#include "backends/cpu/shadow.h"
#include "backends/ptx/read/program.h"

#define ALL_LANES 0xFFFFFFFFU
#define FOR_EACH_LANE(lane, lanes)                                                                           \
  for (uint32_t left_ = (lanes), lane; left_ && (lane = (uint32_t)__builtin_ctz(left_), true);               \
       left_ &= left_ - 1)

enum { MOST_JOINS = 64, BARRIERS = 16, POLLS_REMEMBERED = 8, DEEPEST_CALL = 1024 };

// Marks the line of a doubt that came from a shuffle, and not from a load.
#define FROM_SHUFFLE 0x80000000U

typedef struct extent {
  uint32_t x, y, z;
} extent;

static inline int64_t volume(extent e) { return (int64_t)e.x * e.y * e.z; }

// What one instruction has cost, over a whole launch.
typedef struct cost {
  uint64_t executions, threads, sectors, global_bytes, bank_conflicts;
} cost;

typedef struct launch {
  const program *p;
  const char *name; // of the kernel
  extent grid, threads;
  size_t dynamic_shared_bytes;
  uint8_t *arguments;
  uint64_t workspace; // the address of a cooperative launch's barrier, or 0
  int multiprocessors, most_resident;
  bool starts_early; // it may overlap the launch before it
  cost *costs;       // null, or one for each instruction
} launch;

// Runs a launch to its end. An error goes to grid_report.
void launch_run(const launch *l);

// See the backend's abandon_slow_launches.
void launch_abandon_if_slow(void);

// Lanes that have diverged, and the instruction at which they wait for each other.
typedef struct join {
  int pc;
  uint32_t lanes;
} join;

// The times of a thread's latest fence, and of the barriers before it, by its block's clock.
typedef struct fence_stamp {
  uint32_t time, warp_sync_time, barrier_time;
} fence_stamp;

typedef struct warp {
  block *b;
  int index;
  uint64_t (*values)[LANES], (*doubts)[LANES]; // for each register
  uint32_t *doubtful_lanes, *doubt_lines;      // the lanes that have a doubt, and the line of the load
  uint8_t *local, *local_doubts;               // each lane's local memory in turn; the second may be null

  int pc; // of the active lanes
  int parked_at[LANES];
  // A live lane is in just one of these.
  uint32_t active, ready, yielded, at_join, at_collective, at_barrier;
  uint32_t live;
  uint32_t strayed; // lanes that went on past a join, while others waited for them in a collective
  int join_count;
  join joins[MOST_JOINS];
  int barrier; // which one `at_barrier` waits at

  uint32_t syncs, sync_time; // the number of __syncwarp so far, and the time of the latest
  fence_stamp fences[LANES];
  uint32_t unfenced;   // the lanes that have written to global memory since their latest fence
  uint32_t has_waited; // the lanes that know the previous launch to be over

  uint64_t poll, earlier_polls[POLLS_REMEMBERED]; // digests of the addresses that a loop watches; 0 for none
  uint32_t loops, fruitless_turns;

  struct call_stack *calls;   // null until the first call
  struct async_copies *async; // null until the first cp.async
} warp;

typedef struct barrier {
  const instruction *at; // where the first thread arrived
  int expected, arrived; // in warps; `expected` is 0 for all that are alive
  int threads, votes;
} barrier;

struct block {
  const launch *l;
  int64_t index;
  int warp_count, live_warps;
  int64_t steps; // instructions that its warps have run
  warp *warps;
  size_t local_bytes; // of each thread
  uint8_t *shared, *shared_doubts;
  size_t dynamic_offset;
  shadow *accesses;
  uint32_t barriers; // how many have completed, for `accesses`
  barrier named[BARRIERS];
  struct bulk_copies *bulk; // null until the first

  bool stops_at_barriers, has_fenced, has_triggered;
  bool changed_memory, is_stalled, is_at_barrier, wants_to_yield; // in the present round of turns
  const instruction *spins_at;
  uint32_t doubtful_address; // while one is being checked, the line that its doubt came from

  uint32_t serial;                         // counts on from launch to launch
  uint32_t time, barrier_time, fence_time; // advances at each fence and barrier; the latest of each
  struct knowledge *knows;                 // null until it acquires something
};

static inline int thread_of(const warp *w, uint32_t lane) { return w->index * LANES + (int)lane; }

static inline const uint64_t *values_of(const warp *w, int operand) {
  return operand < 0 ? w->b->l->p->constants[~operand] : w->values[operand];
}

static inline uint32_t doubtful_lanes_of(const warp *w, int operand) {
  return operand < 0 ? 0 : w->doubtful_lanes[operand];
}

static inline uint64_t doubt_of(const warp *w, int operand, uint32_t lane) {
  return doubtful_lanes_of(w, operand) >> lane & 1 ? w->doubts[operand][lane] : 0;
}

static inline void set_register(warp *w, int number, uint32_t lane, uint64_t value, uint64_t doubt) {
  w->values[number][lane] = value;
  w->doubtful_lanes[number] = (w->doubtful_lanes[number] & ~(1U << lane)) | (uint32_t)(doubt != 0) << lane;
  if (doubt)
    w->doubts[number][lane] = doubt;
}

static inline uint64_t low_bits(uint64_t x, int bits) { return x << (64 - bits) >> (64 - bits); }

// A register may hold anything above the width that an instruction reads.
static inline uint64_t extended(uint64_t x, ptx_type type) {
  const int above = 64 - type.bits * (1 + type.is_pair);
  return type.kind == TYPE_SIGNED ? (uint64_t)((int64_t)(x << above) >> above) : x << above >> above;
}

// Moves lanes out of `active` into one of the other sets, to go on from an instruction.
static inline void park(warp *w, uint32_t lanes, int pc, uint32_t *set) {
  FOR_EACH_LANE (lane, lanes)
    w->parked_at[lane] = pc;
  w->active &= ~lanes;
  *set |= lanes;
}

// In warp.c. Runs until no lane of the warp can go on.
void warp_run(warp *w, random_stream *order);

// Each runs an instruction for some lanes. `w->pc` is already that of the next.
typedef void executor(warp *w, const instruction *i, uint32_t lanes);
executor run_computation;                                                               // compute.c
executor run_load, run_store, run_atomic, run_fence, run_grid_wait, run_grid_trigger;   // access.c
executor run_async_copy, run_async_commit, run_async_wait, run_bulk_copy, run_mbarrier; // async.c
executor run_collective;                                                                // collectives.c
executor run_barrier;                                                                   // barriers.c
executor run_call, run_return;                                                          // calls.c

// In doubtful_branches.c. Runs the lanes whose guard at `w->pc` depends on junk, or faults. Returns the
// instruction that they go on from.
int run_doubtful_branch(warp *w, const instruction *i, uint32_t lanes);

// Once lanes have exited, others may no longer have to wait for them.
void settle_collectives(warp *w);
void settle_barriers(warp *w);

void calls_free(warp *w);
void async_free(block *b);

#endif
