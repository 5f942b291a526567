// Moving runs of items between global and shared memory 16 bytes at a time, whatever their alignment.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

// The compiler unrolls a copy loop sixteen times. A kernel that copies several short runs is faster without.
enum class Unrolling { FULL, LIGHT };

// Whether a run of these at any address can be cut into whole chunks. Other items move a word at a time.
template <class T>
constexpr bool FILLS_CHUNKS = IS_ALIGNED_TO_ITS_SIZE<T> && sizeof(T) <= sizeof(Chunk);

// Starts copying a number, or an Opaque, from global to shared memory.
template <class T>
DEVICE void stage_item(T *to, const T *from) {
  if constexpr (!IS_NUMBER<T>) {
    UNROLL
    for (int i = 0; i < T::WORDS; ++i)
      stage_item(to->words + i, from->words + i);
  } else if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    copy_item_async(to, from);
  } else {
    *to = *from;
  }
}

// A run in global memory, as the items before its first 16-byte boundary, whole chunks, and the rest.
template <class T>
struct ChunkedRun {
  static constexpr int PER_CHUNK = sizeof(Chunk) / sizeof(T);
  int head, chunks, count;

  DEVICE ChunkedRun(const T *first, int count) : count(count) {
    head = minimum(int(-uintptr_t(first) % sizeof(Chunk) / sizeof(T)), count);
    chunks = (count - head) / PER_CHUNK;
  }

  // The lanes of one warp each take one of the items outside whole chunks. Returns this lane's index, or -1.
  DEVICE int edge_item(int warp) const {
    const int item = lane_index() < head ? lane_index() : lane_index() + chunks * PER_CHUNK;
    return PER_CHUNK > 1 && warp_index() == warp && item < count ? item : -1;
  }
};

// Starts copying a run to the first place from `to` on that is aligned as the run is, and returns that place.
// It has arrived after wait_for_async_copies() and a barrier. `edge_warp` copies the unaligned ends.
template <int THREADS, Unrolling UNROLLING = Unrolling::FULL, class T>
DEVICE std::enable_if_t<FILLS_CHUNKS<T>, T *> stage_in(T *to, const T *from, int count, int edge_warp) {
  to += (uintptr_t(from) - uintptr_t(to)) % sizeof(Chunk) / sizeof(T);
  const ChunkedRun<T> run(from, count);
  if constexpr (UNROLLING == Unrolling::LIGHT) {
    NO_UNROLL
    for (int c = int(threadIdx.x % THREADS); c < run.chunks; c += THREADS)
      copy_async(reinterpret_cast<Chunk *>(to + run.head) + c,
                 reinterpret_cast<const Chunk *>(from + run.head) + c);
  } else {
    for (int c = int(threadIdx.x % THREADS); c < run.chunks; c += THREADS)
      copy_async(reinterpret_cast<Chunk *>(to + run.head) + c,
                 reinterpret_cast<const Chunk *>(from + run.head) + c);
  }
  if (const int item = run.edge_item(edge_warp); item >= 0)
    to[item] = from[item];
  return to;
}

template <int THREADS, Unrolling = Unrolling::FULL, class T>
DEVICE std::enable_if_t<!FILLS_CHUNKS<T>, T *> stage_in(T *to, const T *from, int count, int) {
  using Word = typename T::Word;
  for (int i = int(threadIdx.x % THREADS); i < count * T::WORDS; i += THREADS)
    stage_item(reinterpret_cast<Word *>(to) + i, reinterpret_cast<const Word *>(from) + i);
  return to;
}

// The 16 bytes that start `bytes` into the first of two chunks. It shifts by 8 bytes, by 4 and then by the
// rest, since an index that is not a constant would move the array to local memory.
DEVICE Chunk straddling(Chunk first, Chunk second, unsigned bytes) {
  u32 words[8];
  UNROLL
  for (int i = 0; i < 8; ++i)
    words[i] = i < 4 ? first.words[i % 4] : second.words[i % 4];
  UNROLL
  for (int i = 0; i < 6; ++i)
    words[i] = bytes & 8 ? words[i + 2] : words[i];
  UNROLL
  for (int i = 0; i < 5; ++i)
    words[i] = bytes & 4 ? words[i + 1] : words[i];
  UNROLL
  for (int i = 0; i < 4; ++i)
    first.words[i] = __funnelshift_r(words[i], words[i + 1], bytes % 4 * 8);
  return first;
}

// Writes a run from shared memory, reading the whole of each aligned chunk that it touches there.
template <int THREADS, Unrolling UNROLLING = Unrolling::FULL, class T>
DEVICE std::enable_if_t<FILLS_CHUNKS<T>> stage_out(T *to, const T *from, int count) {
  const ChunkedRun<T> run(to, count);
  const unsigned skew = unsigned(uintptr_t(from + run.head) % sizeof(Chunk));
  const auto *source =
      reinterpret_cast<const Chunk *>(reinterpret_cast<const char *>(from + run.head) - skew);
  auto *target = reinterpret_cast<Chunk *>(to + run.head);
  if (skew == 0 && UNROLLING == Unrolling::LIGHT) {
#pragma unroll 4
    for (int c = thread_index(); c < run.chunks; c += THREADS)
      target[c] = source[c];
  } else if (skew == 0) {
    for (int c = thread_index(); c < run.chunks; c += THREADS)
      target[c] = source[c];
  } else {
    for (int c = thread_index(); c < run.chunks; c += THREADS)
      target[c] = straddling(source[c], source[c + 1], skew);
  }
  if (const int item = run.edge_item(0); item >= 0)
    to[item] = from[item];
}

template <int THREADS, Unrolling = Unrolling::FULL, class T>
DEVICE std::enable_if_t<!FILLS_CHUNKS<T>> stage_out(T *to, const T *from, int count) {
  using Word = typename T::Word;
  for (int i = thread_index(); i < count * T::WORDS; i += THREADS)
    reinterpret_cast<Word *>(to)[i] = reinterpret_cast<const Word *>(from)[i];
}

// By a whole block: calls visit(key, index) for a run in global memory, in any order, with enough loads in
// flight to fill the memory's bandwidth.
template <int THREADS, class Key, class Visit>
DEVICE void for_each_key_and_index(const Key *keys, int count, Visit visit) {
  constexpr int IN_FLIGHT = 4;
  const ChunkedRun<Key> run(keys, count);
  if (const int item = run.edge_item(0); item >= 0)
    visit(keys[item], item);
  for (int c = thread_index(); c < run.chunks; c += IN_FLIGHT * THREADS) {
    struct alignas(Chunk) {
      Key keys[sizeof(Chunk) / sizeof(Key)];
    } loaded[IN_FLIGHT];
    UNROLL
    for (int k = 0; k < IN_FLIGHT; ++k)
      reinterpret_cast<Chunk &>(loaded[k]) =
          reinterpret_cast<const Chunk *>(keys + run.head)[minimum(c + k * THREADS, run.chunks - 1)];
    UNROLL
    for (int k = 0; k < IN_FLIGHT; ++k)
      if (c + k * THREADS < run.chunks) {
        UNROLL
        for (int i = 0; i < run.PER_CHUNK; ++i)
          visit(loaded[k].keys[i], run.head + (c + k * THREADS) * run.PER_CHUNK + i);
      }
  }
}

template <int THREADS, class Key, class Visit>
DEVICE void for_each_key(const Key *keys, int count, Visit visit) {
  for_each_key_and_index<THREADS>(keys, count, [&](Key key, int) { visit(key); });
}

} // namespace sortlab
