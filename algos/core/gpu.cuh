// The device-side primitives that differ between GPU generations, or between a GPU and the emulator. They are
// gathered here so that no algorithm needs an #ifdef. This header also brings in `launch`.
#pragma once

#include "core/types.cuh"

#ifndef __CUDACC__
#include <sortlab_emu.h>
#else

#include "core/launch.cuh"

#include <cassert>

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// Declares shared memory, whose first contents are arbitrary: SHARED(int[32], counts).
#define SHARED(type, name) __shared__ ::sortlab::Same<type> name

namespace sortlab {

#ifdef SORTLAB_COUNTING
constexpr bool COUNTING = true;
#else
constexpr bool COUNTING = false;
#endif

// Whether doubles compare at full rate, as on the data-centre chips. For device code only.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr bool FAST_DOUBLES = true;
#else
constexpr bool FAST_DOUBLES = false;
#endif

// The shared memory that the launch asked for in Grid::shared_bytes.
template <class T>
DEVICE T &dynamic_shared() {
  extern __shared__ Chunk dynamic_chunks[];
  return *reinterpret_cast<T *>(dynamic_chunks);
}

// Programmatic dependent launch hides the gap between two kernels. Until the second has waited, it may touch
// nothing that the first reads or writes.
DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Keeps the compiler from moving a thread's loads and stores across it. It orders nothing between threads.
DEVICE void keep_order() { __syncwarp(); }

// A 1 that the compiler cannot fold away. Grids have one dimension.
DEVICE u32 opaque_one() { return gridDim.y; }

// For a pointer that a function which is not inlined reads from the kernel's arguments. The compiler would
// otherwise allow for its pointing to shared memory, and keep accesses to that in order with it.
template <class T>
DEVICE T *in_global_memory(T *at) {
  __builtin_assume(__isGlobal(at));
  return at;
}

// From global to shared memory, without passing through registers. The data has arrived once the same
// thread has waited.
DEVICE void copy_async(Chunk *to, const Chunk *from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(u32(__cvta_generic_to_shared(to))), "l"(from)
               : "memory");
#else
  *to = *from;
#endif
}
template <class Item>
DEVICE void copy_item_async(Item *to, const Item *from) {
  static_assert(sizeof(Item) == 4 || sizeof(Item) == 8);
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(u32(__cvta_generic_to_shared(to))),
               "l"(from), "n"(sizeof(Item)));
#else
  *to = *from;
#endif
}
DEVICE void wait_for_async_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// By one thread: starts bringing the whole chunks of a range into L2. Only a hint, so older chips skip it.
DEVICE void prefetch([[maybe_unused]] const void *at, [[maybe_unused]] u32 bytes) {
#if __CUDA_ARCH__ >= 900
  const u32 head = -u32(uintptr_t(at)) % sizeof(Chunk);
  if (bytes >= head + sizeof(Chunk))
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(static_cast<const char *>(at) + head),
                 "r"((bytes - head) & ~u32(sizeof(Chunk) - 1)));
#endif
}

// Starts bringing one address into L2.
DEVICE void prefetch_line(const void *at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// One word passed between running blocks. It orders no other memory, so it must carry the whole message.
DEVICE void publish(u32 *at, u32 word) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(at), "r"(word));
}
DEVICE void publish(u64 *at, u64 word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(at), "l"(word));
}
DEVICE u32 observe(const u32 *at) {
  u32 word;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(at));
  return word;
}
DEVICE u64 observe(const u64 *at) {
  u64 word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(at));
  return word;
}

// Ends the kernel as a failed assert does, whether or not NDEBUG is defined.
DEVICE void fail_assertion(const char *message) { __assert_fail(message, __FILE__, __LINE__, "a kernel"); }

// Call pause() in every loop that waits for another block. A wait of many seconds traps instead of hanging.
struct SpinWait {
  static constexpr u32 PAUSE_NS = 100, MOST_PAUSES = 1U << 25;
  u32 pauses = 0;

  DEVICE void pause() {
    if (++pauses > MOST_PAUSES)
      __trap();
    __nanosleep(PAUSE_NS);
  }
};

} // namespace sortlab

#endif

namespace sortlab {

constexpr int WARP = 32;
constexpr u32 ALL_LANES = ~0U;

DEVICE int thread_index() { return int(threadIdx.x); }
DEVICE int lane_index() { return int(threadIdx.x % WARP); }
DEVICE int warp_index() { return int(threadIdx.x / WARP); }

// How most dependent kernels start: the next may be launched, and this one waits for the one before.
DEVICE void follow_previous_kernel() {
  let_next_kernel_start();
  wait_for_previous_kernel();
}

// For __launch_bounds__: the blocks wanted on a multiprocessor, or as many as Turing's 1024 threads allow.
static constexpr int blocks_per_sm(int threads, int wanted) {
  constexpr int TURING_THREADS_PER_SM = 1024;
  return ROOMY_SHARED_MEMORY ? wanted : minimum(wanted, TURING_THREADS_PER_SM / threads);
}

} // namespace sortlab
