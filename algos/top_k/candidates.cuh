// How a warp of sample_filter reads its stretch of a row, or its list of the candidates in that stretch.
#pragma once

#include "block/key_source.cuh"
#include "primitives/collectives.cuh"

namespace sortlab::filter {

constexpr int PREFETCHED_BYTES = 4096;

// Without a list of positions, the candidates are all items of the stretch.
template <class Key>
struct Candidates {
  const Key *keys;
  const u32 *positions;
  int count, first_position;

  DEVICE void prefetch_from(int first, int most) const {
    if (lane_index() == 0 && first < count)
      prefetch(keys + first, minimum(count - first, most) * sizeof(Key));
  }

  // By a warp: calls visit(key, position, whether there is such an item) for 32 neighbours at a time, with
  // ITEMS loads in flight.
  template <int ITEMS, class Visit>
  DEVICE void for_each(Visit visit) const {
    NO_UNROLL
    for (int first = 0; first < count; first += ITEMS * WARP) {
      prefetch_from(first + PREFETCHED_BYTES / int(sizeof(Key)), ITEMS * WARP);
      const int own = first + lane_index();
      Key own_keys[ITEMS] = {};
      u32 own_positions[ITEMS];
      UNROLL
      for (int i = 0; i < ITEMS; ++i) {
        if (i * WARP < count - own)
          own_keys[i] = (keys + own)[i * WARP];
        own_positions[i] = positions && i * WARP < count - own ? (positions + own)[i * WARP]
                                                               : u32(first_position + own + i * WARP);
      }
      UNROLL
      for (int i = 0; i < ITEMS && i * WARP < count - first; ++i)
        visit(own_keys[i], own_positions[i], i * WARP < count - own);
    }
  }

  // By a warp, for a whole stretch: numbers the keys that admits(key, position), and calls visit(number,
  // index) for each. A tile has a row of chunks for each load, and one scan serves all its rows.
  template <class Admits, class Visit>
  DEVICE void for_each_admitted(Admits admits, u32 &so_far, Visit visit) const {
    constexpr int PER_CHUNK = KeyChunk<Key>::COUNT, ROWS = sizeof(Key) == 1 ? 2 : 4, ROW = PER_CHUNK * WARP;
    constexpr int FIELD_BITS = 16;
    constexpr u64 EACH_FIELD = 0x0001000100010001;
    NO_UNROLL
    for (int tile = -int(uintptr_t(keys) % sizeof(Chunk) / sizeof(Key)); tile < count; tile += ROWS * ROW) {
      prefetch_from(tile + PREFETCHED_BYTES / int(sizeof(Key)), ROWS * ROW);
      const auto first_in = [&](int row) { return tile + row * ROW + lane_index() * PER_CHUNK; };
      const auto is_whole = [&](int row) { return first_in(row) >= 0 && first_in(row) + PER_CHUNK <= count; };
      KeyChunk<Key> chunks[ROWS] = {};
      UNROLL
      for (int row = 0; row < ROWS; ++row)
        if (is_whole(row))
          chunks[row].load(keys + first_in(row));
      u32 admitted = 0;
      u64 counts = 0; // a field for each row
      UNROLL
      for (int row = 0; row < ROWS; ++row) {
        const int first = first_in(row);
        u32 own = 0;
        if (is_whole(row)) {
          UNROLL
          for (int i = 0; i < PER_CHUNK; ++i)
            if (admits(chunks[row].keys[i], first_position + first + i))
              own |= 1U << i;
        } else {
          NO_UNROLL
          for (int i = maximum(-first, 0); i < minimum(PER_CHUNK, count - first); ++i)
            own |= u32(admits(keys[first + i], first_position + first + i)) << i;
        }
        admitted |= own << row * PER_CHUNK;
        counts |= u64(__popc(own)) << row * FIELD_BITS;
      }
      const u64 through_lane = warp_inclusive_sum(counts),
                through_row = __shfl_sync(ALL_LANES, through_lane, WARP - 1) * EACH_FIELD;
      NO_UNROLL
      for (u64 before = through_lane - counts + (through_row << FIELD_BITS); admitted != 0;
           admitted &= admitted - 1) {
        const int bit = __ffs(admitted) - 1, row = bit / PER_CHUNK;
        visit(so_far + u16(before >> row * FIELD_BITS), first_in(row) + bit % PER_CHUNK);
        before += u64(1) << row * FIELD_BITS;
      }
      so_far += u32(through_row >> 3 * FIELD_BITS);
    }
  }
};

} // namespace sortlab::filter
