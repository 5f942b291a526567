// The kernels and launches of radix_in_cache. radix_in_cache.cu gives the idea and the cost.
#pragma once

#include "block/rank.cuh"
#include "device/radix/radix_tile.cuh"
#include "primitives/staging.cuh"
#include "sort/radix/tile_counts.cuh"

namespace sortlab::in_cache {
namespace {

// A block of each kernel must fit on one multiprocessor together, so the sort is compiled as if for the
// largest block, and leaves a quarter of the registers to the count.
using Sorting = Shape<768, 12>;
using Counts = TileCounts<Sorting>;
constexpr int MOST_THREADS = 1024, COUNT_THREADS = 512;
constexpr int STEPS_AT_ONCE = 2, LEAST_TILE = STEPS_AT_ONCE * Sorting::THREADS, MOST_TILES = 288;
constexpr int64_t EDGES[] = {LEAST_TILE, 3 * LEAST_TILE, 0};

template <class Key>
struct Pass {
  struct Arrays {
    Key *keys;
    void *values;
  };

  Order<Key, sizeof(Key) == 1 ? Kind::INTEGER : Kind::EITHER> order;
  const Key *keys_in;
  ValueSource values_in;
  Arrays output, spare;
  Chunk *tile_counts, *group_counts; // the latter has a table for each pass but the first
  u32 *varying; // for each tile, a bit for each digit in which it differs from the array's first key
  u32 *wanted;  // a bit for each pass that runs; the first pass writes it
  int n, tile, first_bit, digits, index;

  DEVICE int first() const { return int(blockIdx.x) * tile; }
  DEVICE int count() const { return minimum(n - first(), tile); }
  DEVICE int group_chunks() const { return Counts::chunks_of_groups(int(gridDim.x)); }
  DEVICE Counts counts() const {
    return {tile_counts, index > 0 ? group_counts + (index - 1) * group_chunks() : nullptr};
  }
  // One-byte keys have only one pass, so their records can go through the tile as positions.
  DEVICE bool moves_records() const { return sizeof(Key) == 1 && values_in.is_record; }
  DEVICE int bit() const { return first_bit + index * RADIX_BITS; }
  DEVICE u32 digit(Key key) const { return digit_of(order, key, bit()); }

  // The passes alternate between the two sets of arrays, so that the last one writes the output.
  DEVICE bool writes_output(u32 passes) const { return __popc(passes >> index) % 2 == 1; }
  DEVICE Arrays target(u32 passes) const { return writes_output(passes) ? output : spare; }
  DEVICE Arrays source(u32 passes) const { return writes_output(passes) ? spare : output; }
};

// A bit for each of the digits that are not zero.
template <class Rank>
DEVICE u32 nonzero_digits(Rank bits) {
  u32 digits = 0;
  UNROLL
  for (int i = 0; i < int(sizeof(Rank)); ++i)
    digits |= u32(u8(bits >> i * RADIX_BITS) != 0) << i;
  return digits;
}

template <class Key, bool FIRST>
__global__ void __launch_bounds__(COUNT_THREADS, blocks_per_sm(COUNT_THREADS, 4))
    count_tiles(Pass<Key> pass) {
  SHARED(u32[RADIX], counts);
  SHARED(u32, varying);
  if (threadIdx.x < RADIX)
    counts[threadIdx.x] = 0;
  if (threadIdx.x == 0)
    varying = 0;
  __syncthreads();

  // The next kernel reads its keys without waiting, so it may start only once the pass before has ended.
  wait_for_previous_kernel();
  let_next_kernel_start();
  const u32 passes = FIRST ? 1 : *pass.wanted;
  if ((passes >> pass.index & 1) == 0)
    return;

  // Count the digit, and in the first pass note which digits vary.
  const Key *keys = FIRST ? pass.keys_in : pass.source(passes).keys;
  pass.order.settled([&](auto order) {
    const auto model = FIRST ? order.rank(keys[0]) : 0;
    auto differing = decltype(model)(0);
    for_each_key<COUNT_THREADS>(keys + pass.first(), pass.count(), [&](Key key) {
      atomicAdd(&counts[digit_of(order, key, pass.bit())], 1U);
      differing |= order.rank(key) ^ model;
    });
    if (const u32 digits = FIRST ? warp_union(nonzero_digits(differing >> pass.first_bit)) : 0;
        digits != 0 && lane_index() == 0)
      atomicOr(&varying, digits);
  });
  __syncthreads();
  pass.counts().store(counts);

  // The first pass also clears the later ones' tables of groups.
  if constexpr (FIRST) {
    if (threadIdx.x == 0)
      pass.varying[blockIdx.x] = varying;
    const u32 chunks = (pass.digits - 1) * pass.group_chunks();
    for (u32 i = blockIdx.x * COUNT_THREADS + threadIdx.x; i < chunks; i += gridDim.x * COUNT_THREADS)
      pass.group_counts[i] = {};
  }
}

// L1 may still hold what an earlier pass read here, and only a wait for the previous kernel is sure to clear
// it.
template <class T>
DEVICE T load_from_l2(const T *at) {
#ifdef __CUDA_ARCH__
  return __ldcg(at);
#else
  return *at;
#endif
}

template <class Key, class Value>
struct CachedTile {
  static constexpr bool PAIRS = !std::is_same_v<Value, NoValue>;

  Key keys[Sorting::TILE];
  Value values[PAIRS ? Sorting::TILE : 1];
  BallotRanker<Sorting::THREADS> ranker;
  u32 in_row[RADIX], shifts[RADIX]; // a shift leads from a digit's slots in the tile to its places in the row
  u32 varying;

  // Puts the tile in digit order. Thread d gets the first slot of digit d. Padding sorts last.
  DEVICE u32 sort(const Pass<Key> &pass, const Key *keys_in, const Value *values_in) {
    const WarpShares<Sorting::THREADS, Sorting::ITEMS, STEPS_AT_ONCE> share(pass.count());
    Key own_keys[Sorting::ITEMS];
    Value own_values[Sorting::ITEMS];
    u32 tickets[Sorting::ITEMS]; // an item's number within its warp and digit, times RADIX, plus the digit
    share.for_each([&](int i) { own_keys[i] = load_from_l2(keys_in + pass.first() + share.real_slot(i)); });
    if constexpr (PAIRS)
      share.for_each([&](int i) {
        const int from = pass.first() + share.real_slot(i);
        own_values[i] = values_in && !pass.moves_records() ? load_from_l2(values_in + from)
                                                           : pass.values_in.template counted<Value>(from);
      });
    ranker.clear();
    share.for_each([&](int i) {
      const u32 digit = share.is_real(i) ? pass.digit(own_keys[i]) : RADIX - 1;
      tickets[i] = ranker.count_off(digit, RADIX_BITS) * RADIX + digit;
    });
    const u32 first_slot = ranker.scan(RADIX_BITS);
    share.for_each([&](int i) {
      const u32 slot = ranker.place(tickets[i] % RADIX, tickets[i] / RADIX);
      keys[slot] = own_keys[i];
      if constexpr (PAIRS)
        values[slot] = own_values[i];
    });
    return first_slot;
  }

  DEVICE void store(const Pass<Key> &pass, typename Pass<Key>::Arrays to) const {
    pass.order.settled([&](auto order) {
      for (int slot = thread_index(); slot < pass.count(); slot += Sorting::THREADS) {
        const Key key = keys[slot];
        const u32 place = shifts[digit_of(order, key, pass.bit())] + slot;
        if constexpr (PAIRS) {
          if (pass.moves_records())
            pass.values_in.move(to.values, place, 0, values[slot]);
          else
            static_cast<Value *>(to.values)[place] = values[slot];
        }
        to.keys[place] = key;
      }
    });
  }
};

template <class Key, class Value>
__global__ void __launch_bounds__(MOST_THREADS) sort_tiles(Pass<Key> pass) {
  auto &tile = dynamic_shared<CachedTile<Key, Value>>();
  let_next_kernel_start();
  const bool is_first = pass.index == 0;
  u32 passes = is_first ? 1 : load_from_l2(pass.wanted);
  if ((passes >> pass.index & 1) == 0)
    return wait_for_previous_kernel(); // or the call could end while count_tiles still reads the scratch

  // Sort the tile in shared memory, while count_tiles may still be running.
  const int digit = thread_index();
  if (digit < RADIX)
    tile.in_row[digit] = tile.shifts[digit] = 0;
  if (digit == 0)
    tile.varying = 0;
  const u32 first_slot =
      tile.sort(pass, is_first ? pass.keys_in : pass.source(passes).keys,
                static_cast<const Value *>(is_first ? pass.values_in.stored : pass.source(passes).values));

  // Add up all tiles' histograms, to find where each digit of this tile goes.
  wait_for_previous_kernel();
  const u32 varying = is_first && threadIdx.x < gridDim.x ? pass.varying[threadIdx.x] : 0;
  pass.counts().add_up(tile.in_row, tile.shifts);
  if (const u32 digits = warp_union(varying); lane_index() == 0 && digits != 0)
    atomicOr(&tile.varying, digits);
  __syncthreads();
  const u32 start = block_sums(digit < RADIX ? tile.in_row[digit] : 0, tile.ranker.warp_totals).before;
  if (digit < RADIX)
    tile.shifts[digit] += start - first_slot;
  __syncthreads();

  // Write the tile. Only now does the first pass know how many follow, and so where to write.
  passes |= tile.varying;
  if (is_first && blockIdx.x == 0 && threadIdx.x == 0)
    *pass.wanted = passes;
  tile.store(pass, pass.target(passes));
}

// Calls visit(order, value), with a value of the right type.
template <class AnyProblem, class Visit>
auto with_types(const AnyProblem &p, Visit visit) {
  return with_order_among<u8, u16, u32, u64>(
      p, [&](auto order) { return with_carried_value(p, [&](auto value) { return visit(order, value); }); });
}

// The tiles fill the GPU a whole number of times, unless that makes them too small or too many.
inline int tile_size(const Problem &p) {
  const i64 tiles = minimum(round_up(ceil_div(p.n, Sorting::TILE), multiprocessors()), MOST_TILES);
  return int(maximum(round_up(ceil_div(p.n, tiles), WARP), LEAST_TILE));
}

template <class Key>
Pass<Key> first_pass(const Problem &p, const Buffers &b, ScratchCutter &cutter) {
  const int tile = tile_size(p), tiles = ceil_div(int(p.n), tile), digits = maximum(radix_passes(p), 1);
  const i64 spare = digits > 1 ? p.n : 0;
  return {.order = decltype(Pass<Key>::order)::of(p),
          .keys_in = static_cast<const Key *>(b.keys_in),
          .values_in = ValueSource::of(p, b),
          .output = {static_cast<Key *>(b.keys_out), b.values_out},
          .spare = {cutter.take<Key>(spare), cutter.take<char>(spare * sortlab_value_bytes(&p))},
          .tile_counts = cutter.take<Chunk>(Counts::chunks_of_tiles(tiles)),
          .group_counts = cutter.take<Chunk>(i64(digits - 1) * Counts::chunks_of_groups(tiles)),
          .varying = cutter.take<u32>(tiles),
          .wanted = cutter.take<u32>(1),
          .n = int(p.n),
          .tile = tile,
          .first_bit = first_sorted_bit(p),
          .digits = digits};
}

inline bool supports(const Problem *p) {
  const int key_bytes = sortlab_key_bytes(p->key);
  const auto fits = [](auto order, auto value) {
    return sizeof(CachedTile<typename decltype(order)::Key, decltype(value)>) <= shared_memory_limit();
  };
  return p->config == 0 && p->rows <= 1 && p->n <= i64(MOST_TILES) * Sorting::TILE && key_bytes <= 8 &&
         p->comparator == SORTLAB_COMPARE_KEYS &&
         (key_bytes == 1 || (radix_passes(*p) > 0 && p->value != SORTLAB_VALUE_RECORD)) &&
         with_types(*p, fits);
}

inline size_t scratch_bytes(const Problem *p) {
  return supports(p) ? with_types(*p,
                                  [&](auto order, auto) {
                                    return scratch_taken_by<first_pass<typename decltype(order)::Key>>(p);
                                  })
                     : 0;
}

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  const i64 tiles = ceil_div(p.n, tile_size(p));
  ScratchCutter cutter = {b.scratch};
  return with_types(p, [&](auto order, auto value) {
    using Key = typename decltype(order)::Key;
    using Value = decltype(value);
    for (Pass<Key> pass = first_pass<Key>(p, b, cutter); pass.index < pass.digits; ++pass.index) {
      launch(pass.index == 0 ? count_tiles<Key, true> : count_tiles<Key, sizeof(Key) == 1>,
             {tiles, COUNT_THREADS, 0, pass.index > 0}, stream, pass);
      launch(sort_tiles<Key, Value>, {tiles, Sorting::THREADS, sizeof(CachedTile<Key, Value>), true}, stream,
             pass);
    }
    return took("tile_counts");
  });
}

} // namespace
} // namespace sortlab::in_cache
