// The emulator's C++ face: the part of CUDA that kernels may use, and the emulated half of core/.
#pragma once

#include "core/refusal.cuh"
#include "core/types.cuh"
#include "emu.h"

#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#undef __global__
#undef __device__
#undef __host__
#undef __forceinline__
#undef __launch_bounds__
#undef __grid_constant__
#undef __shared__
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
// Under g++ CUDA's headers define __shared__ as nothing, which would give each thread an array of its own.
#define __shared__                                                                                           \
  _Pragma("GCC error \"the emulator cannot run __shared__; write SHARED(type, name) instead\"")
#define threadIdx (emu_now.thread)
#define blockIdx (emu_now.block)
#define blockDim (emu_now.block_size)
#define gridDim (emu_now.grid_size)

inline emu_line line_of_call(const char *file = __builtin_FILE(), int number = __builtin_LINE()) {
  return {file, number};
}
inline void __syncthreads(emu_line at = line_of_call()) { emu_barrier(at); }
inline int __syncthreads_count(int vote, emu_line at = line_of_call()) { return emu_vote(vote != 0, at); }
inline int __syncthreads_or(int vote, emu_line at = line_of_call()) { return emu_vote(vote != 0, at) > 0; }
inline int __syncthreads_and(int vote, emu_line at = line_of_call()) { return emu_vote(vote == 0, at) == 0; }
inline void __threadfence() {} // emulated memory is sequentially consistent
inline void __trap() { emu_trap("the kernel trapped"); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return unsigned(emu_warp_collective(EMU_BALLOT, mask, vote != 0, 0));
}
inline void __syncwarp(unsigned mask = ~0U) { emu_warp_barrier(mask); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline unsigned __match_any_sync(unsigned mask, uint64_t value) {
  return unsigned(emu_warp_collective(EMU_MATCH, mask, value, 0));
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  const int lane = int(threadIdx.x % 32);
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  bits = emu_warp_collective(EMU_SHUFFLE, mask, bits, (lane & -width) | (source & (width - 1)));
  memcpy(&value, &bits, sizeof value);
  return value;
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
  const int lane = int(threadIdx.x % 32), source = lane ^ flip;
  return __shfl_sync(mask, value, source / width > lane / width ? lane : source);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, int distance, int width = 32) {
  const int lane = int(threadIdx.x) % width;
  return __shfl_sync(mask, value, lane >= distance ? lane - distance : lane, width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, int distance, int width = 32) {
  const int lane = int(threadIdx.x) % width;
  return __shfl_sync(mask, value, lane + distance < width ? lane + distance : lane, width);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(int(bits)); }
inline int __clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __clzll(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned bits) {
  return unsigned((uint64_t(high) << 32 | low) >> bits % 32);
}
// NOLINTEND(bugprone-reserved-identifier)

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
T max(T a, T b) {
  return a < b ? b : a;
}

// Fibers are never preempted, so a plain update is atomic. The race checker is told so, and sees no more.
template <class T, class Change>
__attribute__((noinline, no_sanitize("thread"))) T emu_atomic(T *at, Change change) {
  emu_access(at, sizeof(T), EMU_ATOMIC, __builtin_return_address(0));
  const T old = *at;
  *at = change(old);
  return old;
}
template <class T>
__attribute__((always_inline)) inline T atomicExch(T *at, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T) { return value; });
}
template <class T>
__attribute__((always_inline)) inline T atomicAdd(T *at, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T old) { return old + value; });
}
template <class T>
__attribute__((always_inline)) inline T atomicOr(T *at, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T old) { return old | value; });
}
template <class T>
__attribute__((always_inline)) inline T atomicAnd(T *at, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T old) { return old & value; });
}
template <class T>
__attribute__((always_inline)) inline T atomicMin(T *at, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T old) { return min(old, value); });
}
template <class T>
__attribute__((always_inline)) inline T atomicMax(T *at, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T old) { return max(old, value); });
}
template <class T>
__attribute__((always_inline)) inline T atomicCAS(T *at, sortlab::Same<T> expected, sortlab::Same<T> value) {
  return emu_atomic(at, [=](T old) { return old == expected ? value : old; });
}

// What follows mirrors core/gpu.cuh and core/launch.cuh, which document it.

#define UNROLL
#define NO_UNROLL
#define SHARED(type, name)                                                                                   \
  static char name##_declaration;                                                                            \
  auto &name = *static_cast<::sortlab::Same<type> *>(emu_shared(&name##_declaration, sizeof(type)))

namespace sortlab {

using Stream = void *;
constexpr bool COUNTING = true;
constexpr bool FAST_DOUBLES = true;
constexpr bool ROOMY_SHARED_MEMORY = true;

template <class T>
T &dynamic_shared() {
  return *static_cast<T *>(emu_dynamic_shared());
}
inline size_t shared_memory_limit() { return EMU_SHARED_BYTES; }
inline int multiprocessors() { return 4; }
inline int multiprocessors_of(Stream) { return multiprocessors(); }
inline int architecture() { return 90; } // the emulator has an H100's limits, and so takes its paths

inline bool may_enqueue() { return CallScope::first_refusal().code == 0; }

template <class... Parameters>
void launch(void (*kernel)(Parameters...), Grid grid, Stream stream, Same<Parameters>... arguments) {
  constexpr int INVALID_CONFIGURATION = 9; // as cudaError_t numbers it
  if (const char *reason = emu_check_launch(grid.blocks, grid.threads, grid.shared_bytes))
    CallScope::note({INVALID_CONFIGURATION, reason});
  if (!may_enqueue())
    return;
  emu_use_stream(stream);
  auto call = [&] { kernel(arguments...); };
  emu_launch(
      grid.blocks, grid.threads, grid.shared_bytes,
      [](void *closure) { (*static_cast<decltype(call) *>(closure))(); }, &call);
}
inline void fill_bytes(void *at, int byte, size_t bytes, Stream stream) {
  emu_use_stream(stream);
  if (may_enqueue())
    memset(at, byte, bytes);
}
inline void copy_bytes(void *to, const void *from, size_t bytes, Stream stream) {
  emu_use_stream(stream);
  if (may_enqueue())
    memcpy(to, from, bytes);
}

template <class T>
bool read_back(T &to, const T *from, Stream stream) {
  copy_bytes(&to, from, sizeof to, stream);
  return may_enqueue();
}

inline void keep_order() {}
inline u32 opaque_one() { return 1; }
inline void let_next_kernel_start() {}
inline void wait_for_previous_kernel() {}
inline void copy_async(Chunk *to, const Chunk *from) { emu_copy_async(to, from); }
template <class Item>
void copy_item_async(Item *to, const Item *from) {
  emu_copy_item_async(to, from, sizeof(Item));
}
inline void wait_for_async_copies() { emu_wait_for_copies(); }
inline void prefetch(const void *, u32) {}
inline void prefetch_line(const void *) {}
template <class T>
T *in_global_memory(T *at) {
  return at;
}

template <class Word>
void publish(Word *at, Same<Word> word) {
  emu_yield(false);
  *at = word;
}
template <class Word>
Word observe(const Word *at) {
  return *at;
}

inline void fail_assertion(const char *message) { emu_trap(message); }

struct SpinWait {
  u32 pauses = 0;

  void pause() {
    ++pauses;
    emu_yield(true);
  }
};

// And core/resident_grid.cuh.

template <class Kernel>
bool can_be_resident(Kernel, Grid grid, int = 0) {
  return grid.blocks <= emu_resident_blocks(grid.threads);
}

template <class... Parameters>
void launch_resident(void (*kernel)(Parameters...), Grid grid, Stream stream, Same<Parameters>... arguments) {
  launch(kernel, grid, stream, arguments...);
}

inline bool is_capturing(Stream) { return false; }

struct GridBarrier {
  unsigned complete_at = 0;

  GridBarrier() {
    __syncthreads();
    if (threadIdx.x == 0)
      complete_at = (emu_now.arrived_blocks++ / gridDim.x + 1) * gridDim.x;
  }
  void wait() {
    while (emu_now.arrived_blocks < complete_at)
      emu_yield(true);
    __syncthreads();
  }
};

} // namespace sortlab
