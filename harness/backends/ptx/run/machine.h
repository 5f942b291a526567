// The state of a launch that is running. A warp runs one instruction at a time for all of its active lanes.
//
// Shared memory starts as junk. Kernels often load such bytes and then ignore them, so that alone is no
// fault. Instead each value carries a doubt: the bits in which it would differ if the junk were inverted. An
// instruction with a doubtful input runs a second time to find the doubt of its result.
//
// Calls in this folder run one way. block.c gives turns to warp.c, which picks an executor for each
// instruction. The executors reach memory through locations.c, which calls global_races.c and then
// stream_order.c. Anything may call faults.c.
#ifndef PTX_MACHINE_H
#define PTX_MACHINE_H

#include "backends/cpu/grid.h"
#include "backends/cpu/shadow.h"
#include "backends/ptx/read/program.h"

#define ALL_LANES 0xFFFFFFFFU
#define FOR_EACH_LANE(lane, lanes)                                                                           \
  for (uint32_t left_ = (lanes), lane; left_ && (lane = (uint32_t)__builtin_ctz(left_), true);               \
       left_ &= left_ - 1)

enum { MOST_JOINS = 64, BARRIERS = 16, POLLS_REMEMBERED = 8, DEEPEST_CALL = 1024, LARGEST_CLUSTER = 16 };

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
  extent cluster;    // of blocks
  bool has_clusters; // it has asked for them, if only of one block
  size_t dynamic_shared_bytes;
  uint8_t *arguments;
  uint64_t workspace;                            // the address of a cooperative launch's barrier, or 0
  int multiprocessors, most_resident;            // blocks, if registers were free
  int (*really_resident)(const struct launch *); // with their registers
  void *kernel;                                  // for that function
  cost *costs;                                   // null, or one for each instruction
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
  // Null while each has been of the whole warp. Then, for each lane, the latest that it follows of each
  // other.
  uint32_t (*synced)[LANES];
  uint32_t in_cluster_barrier; // the lanes that have arrived there
  fence_stamp fences[LANES];
  uint32_t unfenced;   // the lanes that have written to global memory since their latest fence
  uint32_t has_waited; // the lanes that know the previous launch to be over

  uint64_t poll, earlier_polls[POLLS_REMEMBERED]; // digests of the addresses that a loop watches; 0 for none
  uint32_t loops, fruitless_turns;

  struct call_stack *calls;   // null until the first call
  struct copy_groups *copies; // null until the first asynchronous copy
} warp;

typedef struct barrier {
  const instruction *at; // where the first thread arrived
  int expected, arrived; // in warps; `expected` is 0 for all that are alive
  int threads, votes;
} barrier;

// Blocks that are resident together, and reach each other's shared memory.
typedef struct cluster {
  int size;
  block *members[LARGEST_CLUSTER];
  uint32_t barriers; // how many have completed, for `remote_accesses`; 0 until all blocks are known to run
} cluster;

struct block {
  const launch *l;
  int64_t index;
  cluster *group; // null if the block is alone
  int rank;
  int warp_count, live_warps;
  int64_t steps; // instructions that its warps have run
  warp *warps;
  size_t local_bytes; // of each thread
  uint8_t *shared, *shared_doubts;
  size_t dynamic_offset;
  shadow *accesses;
  shadow *remote_accesses;  // in a cluster: each block's, as if it were one thread
  shared_access last_visit; // by another block
  uint32_t barriers;        // how many have completed, for `accesses`
  barrier named[BARRIERS];
  struct pending_copy *signalling; // the copies that will signal its mbarriers
  int signalling_count;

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
executor run_computation;                                                             // compute.c
executor run_load, run_store, run_atomic, run_fence, run_grid_wait, run_grid_trigger; // access.c
executor run_async_copy, run_async_commit, run_async_wait, run_bulk_store;            // async.c
executor run_mbarrier, run_bulk_copy, run_async_store;                                // mbarriers.c
executor run_collective;                                                              // collectives.c
executor run_barrier, run_cluster_arrive, run_cluster_wait;                           // barriers.c
executor run_call, run_return;                                                        // calls.c

// In doubtful_branches.c. Runs the lanes whose guard at `w->pc` depends on junk, or faults. Returns the
// instruction that they go on from.
int run_doubtful_branch(warp *w, const instruction *i, uint32_t lanes);

// Once lanes have exited, others may no longer have to wait for them.
void settle_collectives(warp *w);
void settle_barriers(warp *w);

void calls_free(warp *w);
void async_free(warp *w);

// Faults if a bulk copy still needs the shared memory of a block that has ended.
void require_bulk_stores_done(const block *b);

#endif
