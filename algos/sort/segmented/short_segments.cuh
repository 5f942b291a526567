// A warp sorts 32 neighbouring segments of up to 32 items together. It packs their items into shared memory
// without gaps, as words of segment, rank and position. Each item's place is then the number of smaller
// words. Words of other segments are smaller exactly if they lie earlier, so the count needs no bounds.
//
// Cost: for each item, one comparison for each item of the warp's longest segment, on any keys.
#pragma once

#include "primitives/ranges.cuh"
#include "primitives/wide_collectives.cuh"
#include "primitives/words.cuh"

namespace sortlab {

constexpr int LONGEST_SHORT_SEGMENT = 32;

template <class Order>
struct ShortSegments {
  using Key = typename Order::Key;
  using Word = ComparedWord<typename Order::Rank>;
  static constexpr int SLOTS = WARP * LONGEST_SHORT_SEGMENT / 2, SENTINELS = LONGEST_SHORT_SEGMENT + 2;

  struct alignas(Chunk) WordPair {
    Word first, second;
  };
  union {
    Word words[SLOTS + SENTINELS];
    WordPair pairs[(SLOTS + SENTINELS) / 2];
  };
  i64 shifts[WARP]; // for each segment, from a slot to its item's place in global memory
  u16 first_slots[WARP];
  u8 owners[SLOTS]; // the segment of each slot

  // All loads are issued before any is used. The values only start their way to L2.
  DEVICE void load(const RangeJob<Order> &job, int slots) {
    constexpr int STEPS = SLOTS / WARP;
    Key keys[STEPS];
    job.with_stored_keys([&](const auto *keys_in, auto *) {
      UNROLL
      for (int i = 0; i < STEPS && i * WARP < slots; ++i) {
        const int slot = minimum(i * WARP + lane_index(), slots - 1);
        const i64 item = shifts[owners[slot]] + slot;
        keys[i] = keys_in[item];
        if (job.values.stored)
          prefetch_line(static_cast<const char *>(job.values.stored) + item * job.values.bytes);
      }
    });
    job.order.settled([&](auto order) {
      UNROLL
      for (int i = 0; i < STEPS && i * WARP < slots; ++i)
        if (const int slot = i * WARP + lane_index(); slot < slots)
          words[slot] = Word::of(order.rank(keys[i]), slot, owners[slot]);
    });
    for (int i = lane_index(); i < SENTINELS; i += WARP)
      words[slots + i] = Word::last();
  }

  DEVICE int sorted_slot(Word word, int first_slot, int longest) const {
    const WordPair *pair = pairs + first_slot / 2;
    int slot = first_slot / 2 * 2;
    for (int i = 0; i <= longest / 2; ++i) {
      const WordPair others = pair[i];
      slot += others.first < word;
      slot += others.second < word;
    }
    return slot;
  }

  DEVICE void place(const RangeJob<Order> &job, int slots, int longest) const {
    const ValueSource &values = job.values;
    job.with_stored_keys([&](const auto *keys_in, auto *keys_out) {
      NO_UNROLL
      for (int slot = lane_index(); slot < slots; slot += WARP) {
        const Word word = words[slot];
        const i64 shift = shifts[word.group()];
        const int first_slot = first_slots[word.group()], index = slot - first_slot;

        // The key and a 4-byte value arrive while the words are compared.
        const auto key = keys_in[shift + slot];
        const u32 value = values.stored
                              ? static_cast<const u32 *>(values.stored)[values.bytes == 4 ? shift + slot : 0]
                              : values.template counted<u32>(index);
        const i64 to = shift + sorted_slot(word, first_slot, longest);
        keys_out[to] = key;
        if (values.bytes == 4)
          static_cast<u32 *>(job.values_out)[to] = value;
        else if (values.bytes > 0)
          values.move(job.values_out, to, shift + first_slot, index);
      }
    });
  }

  // Each lane brings one segment, which is empty if it has no short one.
  DEVICE void sort(const RangeJob<Order> &job, i64 begin, int own_length) {
    // If the segments do not fit at once, each half of the warp has a turn.
    const int turns = warp_total(own_length) > SLOTS ? 2 : 1;
    NO_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int length = turns == 1 || lane_index() / (WARP / 2) == turn ? own_length : 0;
      const int end_slot = warp_inclusive_sum(length), first_slot = end_slot - length;
      const int slots = __shfl_sync(ALL_LANES, end_slot, WARP - 1), longest = int(warp_most(u32(length)));
      shifts[lane_index()] = begin - first_slot;
      first_slots[lane_index()] = u16(first_slot);
      for (int slot = first_slot; slot < end_slot; ++slot)
        owners[slot] = u8(lane_index());
      __syncwarp();
      load(job, slots);
      __syncwarp();
      place(job, slots, longest);
      if (turn + 1 < turns)
        __syncwarp();
    }
  }
};

} // namespace sortlab
