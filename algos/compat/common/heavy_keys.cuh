// The keys that fill much of an input, as a sample shows them. Each gets a class from 1 up, in sorted order;
// all other keys are light, and have class 0. A heavy key that the sample misses merely counts as light.
#pragma once

#include "common/order.cuh"
#include "common/splitters.cuh"

template <class Rank>
struct alignas(Chunk) HeavyKeys {
  static constexpr int SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS;

  u32 count;         // 0 if they are too rare to be worth setting aside
  Rank ranks[RADIX]; // by class
  u8 classes[SLOTS]; // a hash table with no probing: of two keys that collide, only one is heavy

  DEVICE static u32 slot_of(Rank rank) {
    return u32(Rank(rank * Rank(0x9E3779B97F4A7C15)) >> (8 * sizeof(Rank) - SLOT_BITS));
  }

  DEVICE u32 class_of(Rank rank) const {
    const u32 candidate = classes[slot_of(rank)];
    return ranks[candidate] == rank ? candidate : 0;
  }

  // By a whole block; a barrier must follow.
  DEVICE void copy_from(const HeavyKeys &other) {
    for (u32 c = threadIdx.x; c < sizeof other / sizeof(Chunk); c += blockDim.x)
      reinterpret_cast<Chunk *>(this)[c] = reinterpret_cast<const Chunk *>(&other)[c];
  }
};

// For a radix pass whose digit is the class.
template <class Order>
struct ByClass {
  using Key = typename Order::Key;

  Order keys;
  const HeavyKeys<typename Order::Rank> *heavy;

  DEVICE u32 rank(Key key) const { return heavy->class_of(keys.rank(key)); }
};

// The shared memory of a block that looks for heavy keys.
template <class Rank>
struct HeavyKeyFinder {
  static constexpr int THREADS = 1024, SLOTS = HeavyKeys<Rank>::SLOTS, SAMPLE_BITS = 12,
                       SAMPLES = 1 << SAMPLE_BITS;
  static constexpr u32 FEWEST_HITS = 3; // fewer may be chance

  Rank sample[SAMPLES], chosen[RADIX];
  u32 owners[SLOTS], hits[SLOTS]; // a slot counts the copies of one sample that hashes to it
  u32 varying, warp_totals[2][THREADS / WARP];

  template <int COUNT, class Visit>
  DEVICE static void for_own(Visit visit) {
    UNROLL
    for (int i = 0; i < COUNT; i += THREADS)
      visit(i + thread_index());
  }

  // Fills `heavy`, which starts as zeros.
  template <class RankAt>
  DEVICE void find(u32 n, RankAt rank_at, HeavyKeys<Rank> &heavy) {
    for_own<SAMPLES>([&](int i) { sample[i] = rank_at(sample_place(i, SAMPLE_BITS, n)); });
    for_own<SLOTS>([&](int slot) { owners[slot] = hits[slot] = 0; });
    if (threadIdx.x == 0)
      varying = 0;
    __syncthreads();
    Rank differences = 0;
    for_own<SAMPLES>([&](int i) {
      atomicMax(&owners[heavy.slot_of(sample[i])], u32(i));
      differences |= sample[i] ^ sample[0];
    });
    UNROLL
    for (int digit = 0; digit < int(sizeof(Rank)); ++digit)
      if (__any_sync(ALL_LANES, u8(differences >> digit * RADIX_BITS) != 0) && lane_index() == 0)
        atomicOr(&varying, 1U << digit);
    __syncthreads();
    for_own<SAMPLES>([&](int i) {
      if (sample[owners[heavy.slot_of(sample[i])]] == sample[i])
        atomicAdd(&hits[heavy.slot_of(sample[i])], 1U);
    });
    __syncthreads();

    // Raises the bar until the keys above it fit the classes. One sum holds their hits and their number.
    constexpr u32 A_KEY = 2 * SAMPLES;
    u32 bar = FEWEST_HITS - 1;
    Sums<u32> sums;
    do {
      u32 own = 0;
      ++bar;
      for_own<SLOTS>([&](int slot) { own += hits[slot] >= bar ? A_KEY + hits[slot] : 0; });
      sums = wide_block_sums(own, warp_totals[bar % 2]);
    } while (sums.total / A_KEY >= RADIX);
    const u32 keys = sums.total / A_KEY;
    u32 next = sums.before / A_KEY;
    for_own<SLOTS>([&](int slot) {
      if (hits[slot] >= bar)
        chosen[next++] = sample[owners[slot]];
    });
    __syncthreads();
    if (threadIdx.x < keys) {
      const Rank own = chosen[threadIdx.x];
      u32 own_class = 1;
      for (u32 other = 0; other < keys; ++other)
        own_class += chosen[other] < own;
      heavy.ranks[own_class] = own;
      heavy.classes[heavy.slot_of(own)] = u8(own_class);
    }
    // Setting them aside costs over two passes, and spares them one for each digit that varies.
    if (threadIdx.x == 0 && 2 * (sums.total % A_KEY) * __popc(varying) > 5 * SAMPLES)
      heavy.count = keys;
  }
};
