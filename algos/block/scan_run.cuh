// A block goes through a run of keys in global memory, and numbers those of two kinds in their order. That is
// what a stable compaction needs.
//
// Cost: one read, and one barrier for each tile.
#pragma once

#include "block/key_source.cuh"
#include "primitives/collectives.cuh"

namespace sortlab {

enum Mark { UNMARKED, TAKEN, TIED };

struct MarkCounts {
  u32 taken, tied;
};

// Calls visit(index, mark, counts before it) for each key that mark_of(key, index) marks, and returns the
// counts of the whole run. A thread reads CHUNKS neighbouring chunks of each tile, and visits their keys in
// turn.
template <int THREADS, int CHUNKS, class Key, class MarkOf, class Visit>
DEVICE MarkCounts scan_run(const Key *keys, int count, MarkOf mark_of, Visit visit) {
  constexpr int PER_CHUNK = KeyChunk<Key>::COUNT, ITEMS = CHUNKS * PER_CHUNK, TILE = THREADS * ITEMS;
  constexpr int HALF = 16, TILES_AHEAD = 2;
  static_assert(ITEMS <= 32 && TILE < 1 << HALF, "a thread's marks, and a tile's two counts, share a word");
  SHARED(u32[2][THREADS / WARP], warp_totals); // tiles alternate, so that one barrier is enough
  MarkCounts so_far = {};
  int parity = 0;
  NO_UNROLL
  for (int tile = -int(uintptr_t(keys) % sizeof(Chunk) / sizeof(Key)); tile < count; tile += TILE) {
    if (const int ahead = tile + TILES_AHEAD * TILE; threadIdx.x == 0 && ahead < count)
      prefetch(keys + ahead, minimum(TILE, count - ahead) * sizeof(Key));
    const int first = tile + thread_index() * ITEMS;
    u32 taken = 0, tied = 0;
    const auto note = [&](Key key, int i) {
      const Mark mark = mark_of(key, first + i);
      taken |= u32(mark == TAKEN) << i;
      tied |= u32(mark == TIED) << i;
    };
    if (first >= 0 && first + ITEMS <= count) {
      KeyChunk<Key> chunks[CHUNKS];
      UNROLL
      for (int c = 0; c < CHUNKS; ++c)
        chunks[c].load(keys + first + c * PER_CHUNK);
      UNROLL
      for (int i = 0; i < ITEMS; ++i)
        note(chunks[i / PER_CHUNK].keys[i % PER_CHUNK], i);
    } else {
      NO_UNROLL
      for (int i = maximum(-first, 0); i < minimum(ITEMS, count - first); ++i)
        note(keys[first + i], i);
    }

    const Sums<u32> sums = block_sums(u32(__popc(taken) | __popc(tied) << HALF), warp_totals[parity ^= 1]);
    MarkCounts before = {so_far.taken + u16(sums.before), so_far.tied + (sums.before >> HALF)};
    so_far = {so_far.taken + u16(sums.total), so_far.tied + (sums.total >> HALF)};
    NO_UNROLL
    for (u32 marked = taken | tied; marked != 0; marked &= marked - 1) {
      const int i = __ffs(marked) - 1;
      const u32 is_tied = tied >> i & 1;
      visit(first + i, is_tied ? TIED : TAKEN, before);
      before = {before.taken + 1 - is_tied, before.tied + is_tied};
    }
  }
  return so_far;
}

} // namespace sortlab
