// Heavy keys are those that occur most often in a sample of the input. Each gets a class from 1 up, in sorted
// order; all other keys are light, and have class 0. A heavy key that the sample misses merely counts as
// light.
#pragma once

#include "core/digits.cuh"
#include "core/order.cuh"
#include "primitives/splitters.cuh"
#include "primitives/striped.cuh"

namespace sortlab::msd {

template <class Rank>
struct alignas(Chunk) HeavyKeys {
  static constexpr int SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS;

  u32 count;         // 0 if they are too rare to be worth setting aside
  Rank ranks[RADIX]; // by class
  u8 classes[SLOTS]; // a hash table with no probing: of two keys that collide, only one is heavy

  DEVICE static u32 slot_of(Rank rank) {
    constexpr u64 GOLDEN_RATIO = 0x9E3779B97F4A7C15;
    return u32(Rank(rank * Rank(GOLDEN_RATIO)) >> (8 * sizeof(Rank) - SLOT_BITS));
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
  static constexpr u32 CROWDING_HITS = 8;

  Rank sample[SAMPLES], chosen[RADIX];
  u32 owners[SLOTS], hits[SLOTS]; // a slot counts the copies of one sample that hashes to it
  u32 varying, warp_totals[2][THREADS / WARP];

  struct Estimate {
    float passes;       // over all keys, that the fallback would take
    bool several_crowd; // whether more than one key is so frequent that it would overflow a bucket
  };

  // Fills `heavy`, which starts as zeros.
  template <class RankAt>
  DEVICE Estimate find(u32 n, RankAt rank_at, HeavyKeys<Rank> &heavy, bool may_set_aside = true) {
    static_assert(SAMPLES == SLOTS);
    const auto for_own = [](auto visit) {
      Striped<THREADS, SLOTS / THREADS>::template for_real<true>(SLOTS, [&](int, int i) { visit(i); });
    };

    // Load the sample.
    for_own([&](int i) { sample[i] = rank_at(sample_place(i, SAMPLE_BITS, n)); });
    for_own([&](int slot) { owners[slot] = hits[slot] = 0; });
    if (threadIdx.x == 0)
      varying = 0;
    __syncthreads();

    // Give each slot of the hash table to one sample, and note which digits vary.
    Rank differences = 0;
    for_own([&](int i) {
      atomicMax(&owners[heavy.slot_of(sample[i])], u32(i));
      differences |= sample[i] ^ sample[0];
    });
    UNROLL
    for (int digit = 0; digit < int(sizeof(Rank)); ++digit)
      if (__any_sync(ALL_LANES, u8(differences >> digit * RADIX_BITS) != 0) && lane_index() == 0)
        atomicOr(&varying, 1U << digit);
    __syncthreads();

    // Count the copies of each slot's key.
    for_own([&](int i) {
      if (sample[owners[heavy.slot_of(sample[i])]] == sample[i])
        atomicAdd(&hits[heavy.slot_of(sample[i])], 1U);
    });
    __syncthreads();

    bool crowds = false;
    for_own([&](int slot) { crowds |= hits[slot] >= CROWDING_HITS; });
    const bool several_crowd = __syncthreads_count(crowds) > 1;

    // Raise the threshold until fewer keys reach it than there are classes. One scan counts both those keys,
    // in units of A_KEY, and their hits.
    constexpr u32 A_KEY = 2 * SAMPLES;
    u32 threshold = FEWEST_HITS - 1;
    Sums<u32> sums;
    do {
      u32 own = 0;
      ++threshold;
      for_own([&](int slot) { own += hits[slot] >= threshold ? A_KEY + hits[slot] : 0; });
      sums = block_sums(own, warp_totals[threshold % 2]);
    } while (sums.total / A_KEY >= RADIX);

    // Gather the chosen keys, and rank them by counting to get their classes.
    const u32 keys = sums.total / A_KEY;
    u32 next = sums.before / A_KEY;
    for_own([&](int slot) {
      if (hits[slot] >= threshold)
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

    // Setting the heavy keys aside costs about 2.5 passes over all keys, and saves one pass over the heavy
    // keys for each digit that varies. In a short array, the light keys are too few to fill the GPU.
    constexpr float TWICE_AS_SLOW_AT = 1 << 22;
    const float plain = float(__popc(varying)), light = 1 - float(sums.total % A_KEY) / SAMPLES,
                aside = 2.5F + plain * light * (1 + minimum(TWICE_AS_SLOW_AT / float(n), 1));
    if (!may_set_aside || aside >= plain)
      return {plain, several_crowd};
    if (threadIdx.x == 0)
      heavy.count = keys;
    return {aside, several_crowd};
  }
};

} // namespace sortlab::msd
