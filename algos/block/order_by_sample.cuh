// Orders a tile of 64-bit keys by a sample sort, whose cost does not depend on how they spread. Each key
// becomes a word that no other has: its distance from the least key, above its position. One word from each
// thread cuts the tile into small buckets, and each word then counts the smaller ones in its own. If the
// distances are too wide for a word, the caller first sorts by their lowest bits.
//
// Cost: about 9 + log2(THREADS) accesses to shared memory a key, and one for every two keys of its bucket.
// It gives up if the keys defeat the sample.
#pragma once

#include "block/tile.cuh"
#include "core/digits.cuh"
#include "primitives/splitters.cuh"
#include "primitives/striped.cuh"
#include "primitives/words.cuh"

namespace sortlab {

template <class Shape, class Order>
struct OrderBySample : Striped<Shape::THREADS, Shape::ITEMS> {
  using OrderBySample::Striped::for_real_lean;
  using Tile = BlockTile<Shape, typename Order::Key>;
  static constexpr int THREADS = Shape::THREADS, ITEMS = Shape::ITEMS,
                       LEVELS = log2_ceil(minimum(THREADS, Shape::TILE / 8) + 1) - 1, BUCKETS = 1 << LEVELS,
                       POSITION_BITS = log2_ceil(Shape::TILE);
  static constexpr u32 MOST_IN_BUCKET = 255, AHEAD = MOST_IN_BUCKET + 1, STEP = 4;

  // Words stay below this, so that they order as doubles too. Where those are fast, they compare on a pipe
  // that is otherwise idle.
  static constexpr u64 INFINITE = 0x7FFULL << 52;
  DEVICE static bool less(u64 a, u64 b) {
    return FAST_DOUBLES ? same_bits<double>(a) < same_bits<double>(b) : a < b;
  }

  DEVICE static u32 one_if_less(u64 a, u64 b) {
    return u32((FAST_DOUBLES ? same_bits<u64>(same_bits<double>(a) - same_bits<double>(b)) : a - b) >> 32) >>
           31;
  }

  // In the tile's spare words.
  struct Room {
    union {
      u64 sample[2][BUCKETS];   // the merges take turns, and the last writes a SplitterTree
      u16 reaches[Shape::TILE]; // from each seat back to the start of its bucket, and on to its end
    };
    union {
      u16 bucket_of[Shape::TILE]; // each position
      u16 order[Shape::TILE];
    };
  };

  u32 buckets[BUCKETS], warp_totals[THREADS / WARP];

  // Each thread brings a word. Warps sort theirs, and then four runs merge at a time, by binary searches.
  DEVICE static const u64 *build_tree(Room &room, u64 word) {
    const u32 own = threadIdx.x;
    const bool has_word = own < BUCKETS;
    if (has_word) {
      UNROLL
      for (int run = 2; run <= WARP; run *= 2) {
        UNROLL
        for (int half = run / 2; half > 0; half /= 2)
          if (const u64 other = shuffle_xor(word, 2 * half == run ? run - 1 : half);
              less(other, word) != bool(own & half))
            word = other;
      }
    }
    u32 place = own, turn = 0;
    UNROLL
    for (u32 run = WARP; run < BUCKETS; run *= 4, turn ^= 1) {
      if (has_word)
        room.sample[turn][place] = word;
      __syncthreads();
      if (has_word) {
        const u32 runs = minimum(4, BUCKETS / run), first = place / run * run;
        place = place / (runs * run) * (runs * run) + place % run;
        UNROLL
        for (u32 flip = 1; flip < runs; ++flip) {
          // Equal words come from one position, and the earlier run's goes first.
          const u64 *other = room.sample[turn] + (first ^ flip * run),
                    bound = word + ((first ^ flip * run) < first);
          u32 before = 0;
          UNROLL
          for (u32 half = run / 2; half > 0; half /= 2)
            before += less(other[before + half - 1], bound) ? half : 0;
          place += before + less(other[before], bound);
        }
      }
    }
    if (has_word && place > 0)
      SplitterTree<u64>{room.sample[turn], LEVELS}.splitter(place) = word;
    __syncthreads();
    return room.sample[turn];
  }

  // Finds and counts the bucket of each position. A few searches run side by side, to hide their latency.
  template <class WordAt>
  DEVICE void classify(Room &room, const u64 *tree, int count, WordAt word_at) {
    constexpr int TOGETHER = 3;
    const u32 twice = 2 * opaque_one(); // a multiply-add, where the compiler would shift and mask
    NO_UNROLL
    for (int first = thread_index(); first < count; first += TOGETHER * THREADS) {
      u64 words[TOGETHER];
      u32 nodes[TOGETHER];
      UNROLL
      for (int i = 0; i < TOGETHER; ++i) {
        words[i] = word_at(minimum(first + i * THREADS, count - 1));
        nodes[i] = 1;
      }
      UNROLL
      for (int level = 0; level < LEVELS; ++level) {
        UNROLL
        for (int i = 0; i < TOGETHER; ++i)
          nodes[i] = twice * nodes[i] + one_if_less(tree[nodes[i]], words[i]);
      }
      UNROLL
      for (int i = 0; i < TOGETHER; ++i)
        if (first + i * THREADS < count) {
          room.bucket_of[first + i * THREADS] = u16(nodes[i] - BUCKETS);
          atomicAdd(&buckets[nodes[i] - BUCKETS], 1U);
        }
    }
    __syncthreads();
  }

  // Words of earlier buckets are all smaller, and those of later ones greater, so looking too far does no
  // harm.
  DEVICE static void count_smaller(Tile &tile, Room &room, int count) {
    struct alignas(Chunk) Pair {
      u64 words[2];
    };
    NO_UNROLL
    for (u32 seat = threadIdx.x; seat < u32(count); seat += THREADS) {
      const u64 own = tile.keys[seat];
      const u32 reach = room.reaches[seat], end = seat + reach / AHEAD;
      u32 place = (seat - reach % AHEAD) / STEP * STEP, next = place;
      NO_UNROLL
      do {
        UNROLL
        for (u32 i = 0; i < STEP; i += 2) {
          const Pair others = *reinterpret_cast<const Pair *>(tile.keys + next + i);
          place += one_if_less(others.words[0], own) + one_if_less(others.words[1], own);
        }
        next += STEP;
      } while (next < end);
      room.order[place] = tile.order[own % (1 << POSITION_BITS)];
    }
    __syncthreads();
  }

  // How many of the lowest bits of a distance find no room in a word.
  DEVICE static int dropped_bits(u64 span) {
    return maximum(bit_length(span / 2 + span / 2048) + 1 - (63 - POSITION_BITS), 0);
  }

  // Sorts by the other bits, stably from the tile's present order. Returns false, with the tile as it was, if
  // a bucket is too large. Ends with a barrier.
  DEVICE bool sort(Tile &tile, const Order &order, int count, Extent<u64> extent) {
    const u64 least = extent.least;
    const int shift = dropped_bits(extent.most - least);
    static_assert(sizeof(typename Order::Key) == 8 && BUCKETS >= WARP);
    static_assert(sizeof(Room) <= sizeof tile.spare && Shape::TILE % STEP == 0);
    auto &room = reinterpret_cast<Room &>(tile.spare);
    const auto word_of = [&](const auto &settled, u64 key, u32 position) {
      return (settled.rank(key) - least) >> shift << POSITION_BITS | position;
    };
    const u32 sampled = sample_place(threadIdx.x % BUCKETS, LEVELS, count);
    if (threadIdx.x < BUCKETS)
      buckets[threadIdx.x] = 0;
    const u64 *tree = build_tree(room, word_of(order, tile.key_at(sampled), sampled));
    order.settled([&](auto settled) {
      classify(room, tree, count,
               [&](int position) { return word_of(settled, tile.key_at(position), position); });
    });

    // A bucket's cell holds its next seat, above that seat's reach.
    constexpr u32 A_SEAT = 1 << 16, TO_NEXT_SEAT = A_SEAT + 1 - AHEAD;
    const u32 size = threadIdx.x < BUCKETS ? buckets[threadIdx.x] : 0;
    const u32 start = block_sums(size, warp_totals).before;
    if (threadIdx.x < BUCKETS)
      buckets[threadIdx.x] = start * A_SEAT + size * AHEAD;

    // The words take the place of the keys, which wait in registers.
    u64 keys[ITEMS] = {};
    for_real_lean(count, [&](int i, int position) { keys[i] = tile.key_at(position); });
    if (__syncthreads_or(size > MOST_IN_BUCKET))
      return false;
    order.settled([&](auto settled) {
      for_real_lean(count, [&](int i, int position) {
        const u32 cell = atomicAdd(&buckets[room.bucket_of[position]], TO_NEXT_SEAT);
        tile.keys[cell / A_SEAT] = word_of(settled, keys[i], position);
        room.reaches[cell / A_SEAT] = u16(cell);
      });
    });
    if (count + threadIdx.x < round_up(u32(count), STEP))
      tile.keys[count + threadIdx.x] = INFINITE;
    __syncthreads();
    count_smaller(tile, room, count);
    for_real_lean(count, [&](int i, int position) {
      tile.keys[tile.order[position]] = keys[i];
      tile.order[position] = room.order[position];
    });
    __syncthreads();
    return true;
  }
};

} // namespace sortlab
