// What the direct tests of block/ and device/ share. They run on the emulator, or on a GPU if nvcc built
// them.
#pragma once

#include "core/order.cuh"
#include "core/variant.cuh"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

namespace sortlab {

#define EXPECT(condition) ((condition) ? void() : fail_test(#condition, __PRETTY_FUNCTION__))

[[noreturn]] inline void fail_test(const char *what, const char *where) {
  fprintf(stderr, "%s\n  in %s\n", what, where);
  exit(EXIT_FAILURE);
}

#ifdef __CUDACC__
inline Stream test_stream() { return nullptr; }
inline void *allocate(size_t bytes) {
  void *memory = nullptr;
  EXPECT(cudaMalloc(&memory, bytes) == cudaSuccess);
  return memory;
}
inline void release(void *memory) { cudaFree(memory); }
inline void transfer(void *to, const void *from, size_t bytes) {
  EXPECT(cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess);
}
#else
inline Stream test_stream() { return emu_stream(); }
inline void *allocate(size_t bytes) { return aligned_alloc(256, round_up(bytes + 1, 256)); }
inline void release(void *memory) { free(memory); }
inline void transfer(void *to, const void *from, size_t bytes) {
  if (const char *error = emu_take_error())
    fail_test(error, "a kernel");
  std::copy_n(static_cast<const char *>(from), bytes, static_cast<char *>(to));
}
#endif

template <class T>
struct OnDevice {
  size_t count;
  T *at = static_cast<T *>(allocate(count * sizeof(T)));

  explicit OnDevice(const std::vector<T> &items) : count(items.size()) {
    transfer(at, items.data(), count * sizeof(T));
  }
  explicit OnDevice(size_t zeros) : OnDevice(std::vector<T>(zeros)) {}
  OnDevice(const OnDevice &) = delete;
  ~OnDevice() { release(at); }

  std::vector<T> read() const {
    std::vector<T> items(count);
    transfer(items.data(), at, count * sizeof(T));
    return items;
  }
};

// Uniform bits, a few distinct keys, tight clusters that lie far apart, and one key.
enum Spread { UNIFORM, FEW, CLUSTERS, SAME };
constexpr Spread SPREADS[] = {UNIFORM, FEW, CLUSTERS, SAME};

template <class Key>
std::vector<Key> random_keys(size_t count, Spread spread) {
  std::mt19937_64 random(count * 4 + spread);
  const Key centres[] = {Key(random()), Key(random()), Key(random())};
  std::vector<Key> keys(count);
  for (Key &key : keys)
    key = spread == UNIFORM
              ? Key(random())
              : Key(centres[spread == SAME ? 0 : random() % 3] + (spread == CLUSTERS ? random() % 999 : 0));
  return keys;
}

template <class Key, class Less = std::less<Key>>
std::vector<u32> stable_order(const std::vector<Key> &keys, Less less = {}) {
  std::vector<u32> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](u32 a, u32 b) { return less(keys[a], keys[b]); });
  return order;
}

// An ascending sort of one row of unsigned keys, with indices.
template <class Key>
Problem problem_of(size_t n) {
  return {.size = sizeof(Problem),
          .op = SORTLAB_SORT,
          .key = sizeof(Key) == 4 ? SORTLAB_U32 : SORTLAB_U64,
          .value = SORTLAB_VALUE_INDEX,
          .rows = 1,
          .n = i64(n)};
}

} // namespace sortlab
