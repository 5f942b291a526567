// The keys among which a block selects: some groups of one level, cut to the range of a row or segment. A
// selection reads them several times, 16 bytes at a time.
#pragma once

#include "top_k/stages.cuh"

namespace sortlab {

template <class Key>
constexpr int KEYS_IN_GROUP = GROUP_BYTES / sizeof(Key);
constexpr int CHUNKS_IN_GROUP = GROUP_BYTES / sizeof(Chunk);

template <class Key>
struct alignas(Chunk) KeyChunk {
  static constexpr int COUNT = sizeof(Chunk) / sizeof(Key);
  Key keys[COUNT];

  DEVICE void load(const Key *from) {
    *reinterpret_cast<Chunk *>(this) = *reinterpret_cast<const Chunk *>(from);
  }
};

// The entries of one level that belong to a row or segment.
template <class Key>
struct Entries {
  i64 begin, end;

  // The whole groups among them, as entries of the next level.
  HOST_DEVICE Entries whole_groups() const {
    return {ceil_div(begin, KEYS_IN_GROUP<Key>), end / KEYS_IN_GROUP<Key>};
  }
  HOST_DEVICE i64 count() const { return end - begin; }
};

// The keys that one thread has loaded together. A position counts from the first of the entries.
template <class Key>
struct KeyBatch {
  static constexpr int PER_CHUNK = KeyChunk<Key>::COUNT, CHUNKS = sizeof(Key) == 1 ? 2 : 4,
                       COUNT = CHUNKS * PER_CHUNK;
  KeyChunk<Key> chunks[CHUNKS];
  u32 first_positions[CHUNKS], length;

  DEVICE Key key(int i) const { return chunks[i / PER_CHUNK].keys[i % PER_CHUNK]; }
  DEVICE u32 position(int i) const { return first_positions[i / PER_CHUNK] + i % PER_CHUNK; }
  DEVICE bool is_real(int i) const { return position(i) < length; }
};

template <class Key, int THREADS>
struct KeySource {
  const Key *first_group;
  u32 skipped, length; // the entries of the first group that lie before the range; those of the range
  const u32 *listed;   // null for all groups; or else their numbers, from the first
  u32 groups;

  DEVICE KeySource(const void *level, Entries<Key> entries)
      : skipped(u32(entries.begin % KEYS_IN_GROUP<Key>)), length(u32(entries.count())), listed(nullptr),
        groups(ceil_div(skipped + length, KEYS_IN_GROUP<Key>)) {
    first_group = static_cast<const Key *>(level) + (entries.begin - skipped);
  }

  // A chunk that reaches past either end of the range is read key by key.
  DEVICE void load(KeyChunk<Key> &chunk, u32 first_position) const {
    const Key *from = first_group + u32(first_position + skipped);
    if (first_position < length && first_position + chunk.COUNT <= length)
      return chunk.load(from);
    UNROLL
    for (int i = 0; i < chunk.COUNT; ++i)
      chunk.keys[i] = first_position + i < length ? from[i] : 0;
  }

  // Calls visit(batch) with each key in one batch.
  template <class Visit>
  DEVICE void for_each_batch(Visit visit) const {
    const u32 chunks = groups * CHUNKS_IN_GROUP;
    NO_UNROLL
    for (u32 first = threadIdx.x; first < chunks; first += KeyBatch<Key>::CHUNKS * THREADS) {
      KeyBatch<Key> batch;
      batch.length = length;
      UNROLL
      for (int i = 0; i < batch.CHUNKS; ++i) {
        const u32 chunk = first + i * THREADS, nth = minimum(chunk, chunks - 1) / CHUNKS_IN_GROUP;
        const u32 entry =
            (listed ? listed[nth] : nth) * KEYS_IN_GROUP<Key> + chunk % CHUNKS_IN_GROUP * batch.PER_CHUNK;
        batch.first_positions[i] = chunk < chunks ? entry - skipped : length;
        load(batch.chunks[i], batch.first_positions[i]);
      }
      visit(batch);
    }
  }

  // Calls visit(key, position) for each key.
  template <class Visit>
  DEVICE void for_each(Visit visit) const {
    for_each_batch([&](const KeyBatch<Key> &batch) {
      UNROLL
      for (int i = 0; i < batch.COUNT; ++i)
        if (batch.is_real(i))
          visit(batch.key(i), batch.position(i));
    });
  }
};

} // namespace sortlab
