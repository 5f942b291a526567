#include "backends/emu/block.h"

#include "backends/cpu/tracer.h"
#include "backends/emu/fiber.h"
#include "backends/emu/memory.h"
#include "backends/emu/races.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, MAX_SHARED_ARRAYS = 32, MAX_PENDING_COPIES = 32, COPY_BYTES = 16, JUNK = 0xCD };
enum { GUARD = 0x6B, WORK_OF_A_SWITCH = 25 };

typedef struct thread {
  fiber *fiber;
  // The collective that the thread waits in.
  emu_collective kind;
  uint32_t mask;
  int source_lane;
  uint64_t value, result;
  int pending_count;
  struct {
    void *to;
    const void *from;
    size_t bytes;
  } pending[MAX_PENDING_COPIES];
} thread;

// Sets of lanes. A live lane that is not running is in exactly one of the other four.
typedef struct warp {
  uint32_t live, ready, yielded, in_collective, in_barrier;
  uint32_t syncs; // how many __syncwarp have completed
} warp;

struct block {
  const kernel_call *call;
  unsigned index;
  int warp_count, live_threads, barrier_arrivals, barrier_votes, barrier_result;
  uint32_t barriers;   // how many have completed
  emu_line barrier_at; // where the threads that have arrived wait
  bool progressed, stops_at_barriers, at_barrier;
  const char *error;
  warp warps[EMU_MAX_THREADS / LANES];
  int shared_count;
  size_t static_bytes;
  struct {
    const void *name;
    char *memory;
    size_t bytes;
    shadow *accesses;          // null until the race checker sees one
  } shared[MAX_SHARED_ARRAYS]; // the first is the dynamic array
  thread threads[];
};

emu_position emu_now;
static block *current;

static thread *this_thread(void) { return &current->threads[emu_now.thread.x]; }
static warp *this_warp(void) { return &current->warps[emu_now.thread.x / LANES]; }
static uint32_t this_lane_bit(void) { return 1U << emu_now.thread.x % LANES; }

// In a round, each lane that was ready at its start runs until it has to wait.
static struct {
  random_stream *order;
  uint32_t lanes, shuffle, turn;
} this_round;

// Runs the warp's next lane, or goes back to block_run if there is none. One warp thus runs as far ahead as
// it can, which is what exposes a missing barrier. Lanes switch straight to one another because they wait in
// the same calls, so the processor predicts their returns.
static void run_next_lane(void) {
  warp *w = this_warp();
  while (!current->error && (this_round.turn < LANES || (w->ready && !current->at_barrier))) {
    if (this_round.turn == LANES) {
      this_round.lanes = w->ready;
      this_round.shuffle = (uint32_t)random_word(this_round.order) % LANES;
      this_round.turn = 0;
    }
    const uint32_t lane = this_round.turn++ ^ this_round.shuffle;
    if (this_round.lanes >> lane & 1) {
      w->ready &= ~(1U << lane);
      emu_now.thread.x = emu_now.thread.x / LANES * LANES + lane;
      tracer.work += WORK_OF_A_SWITCH;
      fiber_switch(this_thread()->fiber);
      return;
    }
  }
  fiber_switch(NULL);
}

#define FOR_EACH_LANE(lane, set)                                                                             \
  for (uint32_t rest_##lane = (set), lane; rest_##lane && ((lane) = __builtin_ctz(rest_##lane), true);       \
       rest_##lane &= rest_##lane - 1)

static void *required(void *memory) {
  if (!memory) {
    fputs("sortlab: out of memory for an emulated block\n", stderr);
    exit(2);
  }
  return memory;
}

bool block_is_running(void) { return current != NULL; }

void emu_trap(const char *why) {
  current->error = why;
  run_next_lane();
}

static void release_barrier_if_full(void) {
  if (current->barrier_arrivals < current->live_threads)
    return;
  current->barriers++;
  current->at_barrier = current->stops_at_barriers && current->live_threads > 0;
  current->barrier_result = current->barrier_votes;
  current->barrier_arrivals = current->barrier_votes = 0;
  for (warp *w = current->warps; w < current->warps + current->warp_count; ++w) {
    w->ready |= w->in_barrier;
    w->in_barrier = 0;
  }
}

static const char *describe_barrier(const char *problem, emu_line first, const char *joint, emu_line second) {
  static char message[256];
  const int length =
      snprintf(message, sizeof message, "%s %s:%d %s", problem, basename(first.file), first.number, joint);
  if (second.file && length < (int)sizeof message)
    snprintf(message + length, sizeof message - (size_t)length, " %s:%d", basename(second.file),
             second.number);
  return message;
}

int emu_vote(bool vote, emu_line at) {
  const emu_line others = current->barrier_at;
  if (current->barrier_arrivals > 0 &&
      (others.number != at.number || (others.file != at.file && strcmp(others.file, at.file) != 0)))
    emu_trap(describe_barrier("divergent barrier: some threads wait at", others, "and others at", at));
  current->barrier_at = at;
  this_warp()->in_barrier |= this_lane_bit();
  current->barrier_arrivals++;
  current->barrier_votes += vote;
  release_barrier_if_full();
  run_next_lane();
  return current->barrier_result;
}

void emu_barrier(emu_line at) { emu_vote(false, at); }

// Completes the collective of `mask` in this warp, if all of its live lanes have arrived.
static void resolve_collective_if_full(uint32_t mask) {
  warp *w = this_warp();
  thread *lanes = &current->threads[(w - current->warps) * LANES];
  const uint32_t members = mask & w->live;
  if ((w->in_collective & members) != members)
    return;
  uint32_t ballot = 0;
  FOR_EACH_LANE (lane, members) {
    if (lanes[lane].mask != mask)
      return; // that lane is still in an earlier collective of another group
    ballot |= (uint32_t)(lanes[lane].value != 0) << lane;
  }
  FOR_EACH_LANE (lane, members) {
    thread *t = &lanes[lane];
    if (t->kind != lanes[__builtin_ctz(members)].kind)
      current->error = "the lanes of a warp met in different collectives";
    if (t->kind == EMU_SHUFFLE) {
      t->result = members >> t->source_lane & 1 ? lanes[t->source_lane].value : 0x0101010101010101U * JUNK;
    } else if (t->kind != EMU_MATCH) {
      t->result = ballot;
    } else {
      t->result = 0;
      FOR_EACH_LANE (other, members) {
        t->result |= (uint64_t)(lanes[other].value == t->value) << other;
      }
    }
  }
  w->syncs += lanes[__builtin_ctz(members)].kind == EMU_SYNC;
  w->in_collective &= ~members;
  w->ready |= members;
}

uint64_t emu_warp_collective(emu_collective kind, uint32_t mask, uint64_t value, int source_lane) {
  thread *self = this_thread();
  if (!(mask & this_lane_bit()))
    emu_trap("a lane joined a warp collective whose mask leaves it out");
  self->kind = kind;
  self->mask = mask;
  self->value = value;
  self->source_lane = source_lane;
  this_warp()->in_collective |= this_lane_bit();
  resolve_collective_if_full(mask);
  run_next_lane();
  return self->result;
}

void emu_warp_barrier(uint32_t mask) { emu_warp_collective(EMU_SYNC, mask, 0, 0); }

void emu_yield(bool spinning) {
  current->progressed |= !spinning;
  current->stops_at_barriers &= !spinning; // or a barrier in the waiting loop would pass for progress
  this_warp()->yielded |= this_lane_bit();
  run_next_lane();
}

// Each array is an allocation of its own, between guards.
static void *add_shared(block *owner, const void *name, size_t bytes) {
  const int i = owner->shared_count++;
  owner->shared[i].name = name;
  owner->shared[i].bytes = bytes;
  if (bytes == 0)
    return NULL;
  char *memory = (char *)required(device_memory_allocate(GUARD_BYTES + bytes + GUARD_BYTES)) + GUARD_BYTES;
  memset(memory - GUARD_BYTES, GUARD, GUARD_BYTES);
  memset(memory + bytes, GUARD, GUARD_BYTES);
  return owner->shared[i].memory =
             memset(memory, grid_hindrance()->has_junk ? grid_hindrance()->junk : JUNK, bytes);
}

static const char *find_overrun(const block *owner) {
  static char message[128];
  for (int i = 0; i < owner->shared_count; ++i) {
    const char *memory = owner->shared[i].memory;
    const size_t bytes = owner->shared[i].bytes;
    for (int offset = 0; memory && offset < GUARD_BYTES; ++offset)
      if (memory[bytes + offset] != GUARD || memory[-1 - offset] != GUARD) {
        snprintf(message, sizeof message, "the kernel wrote %s of a shared array of %zu bytes",
                 memory[bytes + offset] != GUARD ? "past the end" : "before the start", bytes);
        return message;
      }
  }
  return NULL;
}

void *emu_shared(const void *name, size_t bytes) {
  for (int i = 0; i < current->shared_count; ++i)
    if (current->shared[i].name == name)
      return current->shared[i].memory;
  current->static_bytes += bytes;
  if (current->shared_count == MAX_SHARED_ARRAYS || current->static_bytes > EMU_STATIC_SHARED_BYTES ||
      current->static_bytes + current->call->shared_bytes > EMU_SHARED_BYTES)
    emu_trap("the kernel uses too much shared memory");
  return add_shared(current, name, bytes);
}

void *emu_dynamic_shared(void) { return current->shared[0].memory; }

void emu_access(const void *at, size_t bytes, emu_access_kind kind, const void *code) {
#ifdef CHECK_RACES
  for (int i = 0; current && i < current->shared_count; ++i) {
    const size_t offset = (uintptr_t)at - (uintptr_t)current->shared[i].memory,
                 size = current->shared[i].bytes;
    if (offset >= size || bytes > size - offset)
      continue;
    if (!current->shared[i].accesses)
      current->shared[i].accesses = shadow_new(size);
    const shared_access now = {code, current->barriers, this_warp()->syncs, (uint16_t)emu_now.thread.x};
    const shared_race *found =
        shadow_record(current->shared[i].accesses, offset, bytes, (access_kind)kind, now, NULL);
    if (found) {
      char lines[2][160];
      for (int k = 0; k < 2; ++k)
        find_source_line(found->accesses[k].code, lines[k], sizeof lines[k]);
      emu_trap(shadow_describe(found, lines[0], lines[1]));
    }
  }
#else
  (void)at, (void)bytes, (void)kind, (void)code;
#endif
}

void emu_wait_for_copies(void) {
  thread *self = this_thread();
  for (int i = 0; i < self->pending_count; ++i) {
    emu_access(self->pending[i].to, self->pending[i].bytes, EMU_WRITE, __builtin_return_address(0));
    memcpy(self->pending[i].to, self->pending[i].from, self->pending[i].bytes);
  }
  self->pending_count = 0;
}

void emu_copy_item_async(void *to, const void *from, size_t bytes) {
  thread *self = this_thread();
  if (((uintptr_t)to | (uintptr_t)from) % bytes != 0)
    emu_trap("an asynchronous copy is misaligned");
  if (self->pending_count == MAX_PENDING_COPIES)
    emu_wait_for_copies();
  self->pending[self->pending_count].to = to;
  self->pending[self->pending_count].bytes = bytes;
  self->pending[self->pending_count++].from = from;
}

void emu_copy_async(void *to, const void *from) { emu_copy_item_async(to, from, COPY_BYTES); }

static void thread_main(void) {
  current->call->kernel(current->call->arguments);
  // As on the GPU, nobody waits for a thread that has exited.
  warp *w = this_warp();
  w->live &= ~this_lane_bit();
  current->live_threads--;
  current->progressed = true;
  release_barrier_if_full();
  FOR_EACH_LANE (lane, w->in_collective) {
    resolve_collective_if_full(current->threads[(w - current->warps) * LANES + lane].mask);
  }
  run_next_lane();
}

block *block_start(const void *kernel, int64_t index, bool stops_at_barriers) {
  const kernel_call *call = kernel;
  block *fresh = required(malloc(sizeof(block) + (size_t)call->threads * sizeof(thread)));
  *fresh = (block){.call = call,
                   .index = (unsigned)index,
                   .warp_count = (call->threads + LANES - 1) / LANES,
                   .live_threads = call->threads,
                   .stops_at_barriers = stops_at_barriers};
  add_shared(fresh, NULL, call->shared_bytes);
  for (int i = 0; i < call->threads; ++i) {
    fresh->threads[i].fiber = fiber_new(thread_main);
    fresh->threads[i].pending_count = 0;
    fresh->warps[i / LANES].ready = fresh->warps[i / LANES].live |= 1U << i % LANES;
  }
  return fresh;
}

block_state block_run(block *resident, random_stream *order) {
  current = resident;
  this_round.order = order;
  this_round.turn = LANES;
  emu_now.block.x = resident->index;
  resident->progressed = resident->at_barrier = false;
  for (bool ran = true; ran && !resident->error && !resident->at_barrier;) {
    int turns[EMU_MAX_THREADS / LANES];
    random_permutation(order, turns, resident->warp_count);
    ran = false;
    for (int i = 0; i < resident->warp_count; ++i) {
      if (!resident->warps[turns[i]].ready)
        continue;
      ran = true;
      emu_now.thread.x = (unsigned)turns[i] * LANES;
      run_next_lane();
    }
  }
  current = NULL;
  if (resident->at_barrier && !resident->error)
    return BLOCK_AT_BARRIER;
  bool any_yielded = false;
  for (warp *w = resident->warps; w < resident->warps + resident->warp_count; ++w) {
    any_yielded |= w->yielded != 0;
    w->ready = w->yielded;
    w->yielded = 0;
  }
  if (!resident->error && resident->live_threads > 0 && !any_yielded)
    resident->error = resident->barrier_arrivals == 0
                          ? "deadlock: lanes wait in a warp collective that the others never reach"
                          : describe_barrier("deadlock: threads wait at", resident->barrier_at,
                                             "for others that never come", (emu_line){0});
  if (!resident->error && resident->live_threads == 0)
    resident->error = find_overrun(resident);
  if (resident->error)
    return BLOCK_FAILED;
  if (resident->live_threads == 0)
    return BLOCK_FINISHED;
  return resident->progressed ? BLOCK_YIELDED : BLOCK_SPINNING;
}

const char *block_error(const block *resident) { return resident->error; }

void block_free(block *resident) {
  for (int i = 0; i < resident->call->threads; ++i)
    fiber_free(resident->threads[i].fiber);
  for (int i = 0; i < resident->shared_count; ++i) {
    if (resident->shared[i].memory)
      device_memory_release(resident->shared[i].memory - GUARD_BYTES);
    shadow_free(resident->shared[i].accesses);
  }
  free(resident);
}
