// A resident block, or a cluster of them: setting it up, and giving its warps their turns.
#include "backends/cpu/tracer.h"
#include "backends/ptx/read/lines.h"
#include "backends/ptx/run/coverage.h"
#include "backends/ptx/run/faults.h"
#include "backends/ptx/run/global_races.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WARPS = 32, STACK_FOR_RECURSION = 16 << 10, DYNAMIC_ALIGNMENT = 128 };
enum { WORK_OF_A_WARP = 3000, WORK_OF_A_SHARED_BYTE = 2 }; // to start a block

// Clearing a shadow costs more than running a small block. So a launch reuses them, and each block counts its
// barriers on from the last.
typedef struct spare_shadow {
  shadow *accesses;
  uint32_t barriers;
} spare_shadow;

static spare_shadow *spare_shadows;
static int spare_count;

static void set_up_shared_memory(block *b) {
  const size_t fixed = b->l->p->static_shared_bytes;
  b->dynamic_offset = (fixed + DYNAMIC_ALIGNMENT - 1) / DYNAMIC_ALIGNMENT * DYNAMIC_ALIGNMENT;
  const size_t bytes = b->dynamic_offset + b->l->dynamic_shared_bytes, words = bytes / sizeof(uint64_t) + 1;
  uint64_t *junk = array_new(2 * (int64_t)words, sizeof(uint64_t)).data;
  for (size_t k = 0; k < words; ++k) {
    junk[k] = random_at((uint64_t)b->index, k);
    junk[words + k] = ~(uint64_t)0;
  }
  b->shared = (uint8_t *)junk;
  b->shared_doubts = (uint8_t *)(junk + words);
  const spare_shadow taken =
      spare_count > 0 ? spare_shadows[--spare_count] : (spare_shadow){shadow_new(bytes)};
  b->remote_accesses = b->group ? shadow_new(bytes) : NULL;
  b->accesses = taken.accesses;
  b->barriers = taken.barriers + 1;
}

static extent position_of(int64_t index, extent size) {
  return (extent){(uint32_t)(index % size.x), (uint32_t)(index / size.x % size.y),
                  (uint32_t)(index / size.x / size.y)};
}

static extent divided(extent a, extent b) { return (extent){a.x / b.x, a.y / b.y, a.z / b.z}; }

static void set_position(warp *w, int first_register, uint32_t lane, extent at, extent size) {
  const uint64_t parts[] = {at.x, at.y, at.z, size.x, size.y, size.z};
  for (int k = 0; k < COUNT_OF(parts); ++k)
    w->values[first_register + k][lane] = parts[k];
}

static void set_cluster_registers(warp *w, uint32_t lane, extent in_grid) {
  const launch *l = w->b->l;
  set_position(w, REGISTER_CLUSTERID, lane, divided(in_grid, l->cluster), divided(l->grid, l->cluster));
  set_position(w, REGISTER_CLUSTER_CTAID, lane, position_of(w->b->rank, l->cluster), l->cluster);
  w->values[REGISTER_CLUSTER_RANK][lane] = (uint64_t)w->b->rank;
  w->values[REGISTER_CLUSTER_SIZE][lane] = (uint64_t)volume(l->cluster);
  w->values[REGISTER_HAS_CLUSTERS][lane] = l->has_clusters;
}

static void set_up_warp(warp *w) {
  const launch *l = w->b->l;
  const int registers = l->p->register_count;
  const int64_t threads = volume(l->threads) - w->index * LANES;
  const extent in_grid = position_of(w->b->index, l->grid);
  w->values = array_new(2 * (int64_t)registers, sizeof *w->values).data;
  w->doubts = w->values + registers;
  w->doubtful_lanes = allocate_zeroed(2 * (size_t)registers, sizeof(uint32_t));
  w->doubt_lines = w->doubtful_lanes + registers;
  w->local = array_new(LANES * (int64_t)w->b->local_bytes, 1).data;
  w->live = w->active = threads < LANES ? (1U << threads) - 1 : ALL_LANES;
  for (uint32_t lane = 0; lane < LANES; ++lane) {
    const uint32_t own = 1U << lane, below = own - 1;
    const uint64_t fixed[FIXED_REGISTERS] = {[REGISTER_LANE] = lane,
                                             [REGISTER_WARP] = (uint64_t)w->index,
                                             [REGISTER_SM] = (uint64_t)(w->b->index % l->multiprocessors),
                                             [REGISTER_SM_COUNT] = (uint64_t)l->multiprocessors,
                                             [REGISTER_LANES_EQUAL] = own,
                                             [REGISTER_LANES_BELOW] = below,
                                             [REGISTER_LANES_UP_TO] = below | own,
                                             [REGISTER_LANES_ABOVE] = ~(below | own),
                                             [REGISTER_LANES_FROM] = ~below,
                                             [REGISTER_DYNAMIC_SHARED_BYTES] = l->dynamic_shared_bytes,
                                             [REGISTER_WORKSPACE_HIGH] = l->workspace >> 32,
                                             [REGISTER_WORKSPACE_LOW] = (uint32_t)l->workspace};
    for (int r = REGISTER_LANE; r < FIXED_REGISTERS; ++r)
      w->values[r][lane] = fixed[r];
    set_position(w, REGISTER_TID, lane, position_of(thread_of(w, lane), l->threads), l->threads);
    set_position(w, REGISTER_CTAID, lane, in_grid, l->grid);
    if (l->p->reads_cluster_registers)
      set_cluster_registers(w, lane, in_grid);
  }
}

static block *start_block(const launch *l, int64_t index, cluster *group, int rank, bool stops_at_barriers) {
  block *b = allocate_zeroed(1, sizeof(block));
  *b = (block){l, index, group, rank, .stops_at_barriers = stops_at_barriers};
  b->warp_count = b->live_warps = (int)((volume(l->threads) + LANES - 1) / LANES);
  for (int r = 0; r < l->p->routine_count; ++r) {
    const routine *own = &l->p->routines[r];
    b->local_bytes += own->frame_bytes + (r == 1 ? STACK_FOR_RECURSION : 0);
  }
  set_up_shared_memory(b);
  b->warps = allocate_zeroed((size_t)b->warp_count, sizeof(warp));
  for (int k = 0; k < b->warp_count; ++k) {
    b->warps[k].b = b;
    b->warps[k].index = k;
    set_up_warp(&b->warps[k]);
  }
  races_begin_block(b);
  tracer.work += WORK_OF_A_WARP * (uint64_t)b->warp_count +
                 WORK_OF_A_SHARED_BYTE * (b->dynamic_offset + l->dynamic_shared_bytes);
  return b;
}

// The grid's scheduler sees a cluster as its first block.
static block *start_cluster(const void *kernel, int64_t number, bool stops_at_barriers) {
  const launch *l = kernel;
  const extent size = l->cluster, at = position_of(number, divided(l->grid, size));
  if (volume(size) == 1)
    return start_block(l, number, NULL, 0, stops_at_barriers);
  cluster *group = allocate_zeroed(1, sizeof *group);
  group->size = (int)volume(size);
  for (int rank = 0; rank < group->size; ++rank) {
    const extent own = position_of(rank, size);
    const int64_t row = ((int64_t)at.z * size.z + own.z) * l->grid.y + (int64_t)at.y * size.y + own.y;
    group->members[rank] =
        start_block(l, row * l->grid.x + (int64_t)at.x * size.x + own.x, group, rank, stops_at_barriers);
  }
  return group->members[0];
}

static void release_block(block *b) {
  races_end_block(b);
  shadow_free(b->remote_accesses);
  free(b->signalling);
  for (warp *w = b->warps; w < b->warps + b->warp_count; ++w) {
    calls_free(w);
    async_free(w);
    free(w->synced);
    free(w->values);
    free(w->doubtful_lanes);
    free(w->local);
    free(w->local_doubts);
  }
  APPEND(spare_shadows, spare_count, (spare_shadow){b->accesses, b->barriers});
  free(b->warps);
  free(b->shared);
  free(b);
}

static void release_cluster(block *first) {
  cluster *group = first->group;
  for (int rank = 1; group && rank < group->size; ++rank)
    release_block(group->members[rank]);
  release_block(first);
  free(group);
}

static _Noreturn void fault_deadlocked(const block *b) {
  const warp *stuck = b->warps;
  for (const warp *w = b->warps; w < b->warps + b->warp_count; ++w)
    stuck = !stuck->live || (w->at_collective && !stuck->at_collective) ? w : stuck;
  const uint32_t lane = (uint32_t)__builtin_ctz(stuck->at_collective ? stuck->at_collective : stuck->live);
  fault(stuck, &b->l->p->code[stuck->parked_at[lane]], lane, "deadlock: %s",
        stuck->at_collective ? "a bad mask names lanes that never join the shuffle, vote or __syncwarp"
                             : "threads wait for others that never come to the barrier");
}

// Each warp runs as far ahead as it can, which is what exposes a missing barrier.
static void run_round(block *b, random_stream *order) {
  int turns[MOST_WARPS];
  bool any_ran = false;
  b->changed_memory = b->is_stalled = b->is_at_barrier = b->wants_to_yield = false;
  random_permutation(order, turns, b->warp_count);
  for (int k = 0; k < b->warp_count && !b->is_at_barrier; ++k) {
    warp *w = &b->warps[turns[k]];
    if (w->active | w->ready | w->yielded) {
      any_ran = true;
      warp_run(w, order);
    }
  }
  if (!any_ran)
    fault_deadlocked(b);
}

static block_state end_block(const block *b) {
  const instruction *visit = b->last_visit.code;
  require_bulk_stores_done(b);
  if (b->group && visit && b->last_visit.barriers == b->group->barriers)
    fault(b->warps, visit, 0,
          "missing cluster barrier: the block may exit before block %d of its cluster uses its shared memory",
          (int)b->last_visit.thread / LANES);
  return BLOCK_FINISHED;
}

static block_state run_rounds(block *b, random_stream *order) {
  for (bool progressed = false;; progressed |= b->changed_memory) {
    run_round(b, order);
    if (b->live_warps == 0)
      return end_block(b);
    if (b->is_stalled && !b->changed_memory)
      return progressed ? BLOCK_YIELDED : BLOCK_SPINNING;
    if (b->wants_to_yield || b->is_at_barrier)
      return b->wants_to_yield ? BLOCK_YIELDED : BLOCK_AT_BARRIER;
  }
}

// The blocks take turns until all have ended or wait, or one gives way to other clusters.
static block_state run_members(const cluster *group, random_stream *order) {
  for (bool progressed = false;; progressed = true) {
    int turns[LARGEST_CLUSTER], live = 0;
    bool any_moved = false, gives_way = false;
    random_permutation(order, turns, group->size);
    for (int k = 0; k < group->size; ++k) {
      block *b = group->members[turns[k]];
      if (b->live_warps == 0)
        continue;
      const block_state state = run_rounds(b, order);
      live += state != BLOCK_FINISHED;
      any_moved |= state != BLOCK_SPINNING;
      gives_way |= state == BLOCK_AT_BARRIER || b->wants_to_yield;
      group->members[0]->spins_at = b->spins_at;
    }
    if (live == 0 || gives_way || !any_moved)
      return live == 0    ? BLOCK_FINISHED
             : gives_way  ? BLOCK_AT_BARRIER
             : progressed ? BLOCK_YIELDED
                          : BLOCK_SPINNING;
  }
}

static struct {
  bool is_limited;
  int64_t blocks, steps; // of the launch's finished blocks
} pace;

void launch_abandon_if_slow(void) { pace.is_limited = true; }

// It goes by instructions and not by the clock, so that every machine abandons the same launches.
static bool is_too_slow_after(const block *b) {
  enum { MANY_BLOCKS = 1 << 14, BLOCKS_SAMPLED = 64, MOST_STEPS = 200000000 };
  const int64_t blocks = volume(b->l->grid);
  pace.steps += b->steps;
  if (!pace.is_limited || blocks < MANY_BLOCKS || ++pace.blocks != BLOCKS_SAMPLED ||
      pace.steps / BLOCKS_SAMPLED <= MOST_STEPS / blocks)
    return false;
  snprintf(fault_message, sizeof fault_message, "the %" PRId64 " blocks of %.200s " TOO_SLOW " to interpret",
           blocks, b->l->name);
  return true;
}

static block_state run_block(block *b, random_stream *order) {
  *fault_message = '\0';
  if (setjmp(on_fault) != 0)
    return BLOCK_FAILED;
  const block_state state = b->group ? run_members(b->group, order) : run_rounds(b, order);
  return state == BLOCK_FINISHED && is_too_slow_after(b) ? BLOCK_FAILED : state;
}

static const char *explain(const block *b) {
  return *fault_message ? fault_message : b->spins_at ? line_name(b->spins_at->line) : NULL;
}

static bool is_cooperative(const void *kernel) { return ((const launch *)kernel)->workspace != 0; }

static int clusters_in(const launch *l, int blocks) {
  return (int)((blocks + volume(l->cluster) - 1) / volume(l->cluster));
}

static int really_resident(const void *kernel) {
  const launch *l = kernel;
  return clusters_in(l, l->really_resident(l));
}

void launch_run(const launch *l) {
  pace.blocks = pace.steps = 0;
  note_launched(l->p);
  grid_run(&(grid){volume(l->grid) / volume(l->cluster), clusters_in(l, l->most_resident), l, start_cluster,
                   run_block, explain, release_cluster, is_cooperative, really_resident,
                   clusters_in(l, l->multiprocessors)});
  races_end_launch();
  while (spare_count > 0)
    shadow_free(spare_shadows[--spare_count].accesses);
}
