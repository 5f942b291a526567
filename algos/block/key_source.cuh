// The keys among which a block selects: some groups of one level, cut to the range of a row or segment. A
// selection reads them several times, 16 bytes at a time.
#pragma once

#include "primitives/wide_collectives.cuh"

namespace sortlab {

constexpr int GROUP_BYTES = 128; // a line of memory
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

// The whole chunks that one thread has loaded together. A position counts from the first of the entries.
template <class Key>
struct KeyBatch {
  static constexpr int PER_CHUNK = KeyChunk<Key>::COUNT, CHUNKS = sizeof(Key) < 4 ? sizeof(Key) : 4;
  static constexpr u32 NO_CHUNK = ~0U;
  KeyChunk<Key> chunks[CHUNKS];
  u32 first_positions[CHUNKS];

  // Calls visit(i, key, first position of its chunk) for each key.
  template <class Visit>
  DEVICE void for_each(Visit visit) const {
    UNROLL
    for (int c = 0; c < CHUNKS; ++c)
      if (first_positions[c] != NO_CHUNK) {
        UNROLL
        for (int i = 0; i < PER_CHUNK; ++i)
          visit(c * PER_CHUNK + i, chunks[c].keys[i], first_positions[c]);
      }
  }

  DEVICE Extent<u32> positions() const {
    Extent<u32> all = {NO_CHUNK, 0};
    UNROLL
    for (const u32 first : first_positions)
      all = {minimum(all.least, first), maximum(all.most, first + PER_CHUNK - 1)};
    return all;
  }

  // A chain of selects, since an index that is not a constant would move the array to local memory.
  DEVICE u32 position(int i) const {
    u32 first = first_positions[0];
    UNROLL
    for (int c = 1; c < CHUNKS; ++c)
      first = i >= c * PER_CHUNK ? first_positions[c] : first;
    return first + i % PER_CHUNK;
  }
};

template <class Key, int THREADS>
struct KeySource {
  static constexpr u32 STEP = KeyBatch<Key>::CHUNKS * THREADS, AHEAD = 3 * STEP; // in chunks

  const Key *first_group;
  u32 skipped, length; // the entries of the first group that lie before the range; those of the range
  const u32 *listed;   // null for all groups; or else their numbers, from the first
  u32 groups;

  DEVICE KeySource(const void *level, Entries<Key> entries)
      : skipped(u32(entries.begin % KEYS_IN_GROUP<Key>)), length(u32(entries.count())), listed(nullptr),
        groups(ceil_div(skipped + length, KEYS_IN_GROUP<Key>)) {
    first_group = static_cast<const Key *>(level) + (entries.begin - skipped);
  }

  DEVICE Key operator[](u32 position) const { return first_group[position + skipped]; }

  // Fetches the chunks that a read would not fetch ahead of itself.
  DEVICE void prefetch_start() const {
    if (threadIdx.x == 0)
      prefetch(first_group + skipped, minimum(length, AHEAD * KeyChunk<Key>::COUNT) * sizeof(Key));
  }

  // Calls goes_on(batch) for the chunks that lie wholly in the range, until it returns false for this thread.
  template <class GoesOn>
  DEVICE void for_batches_while(GoesOn goes_on) const {
    using Batch = KeyBatch<Key>;
    const u32 chunks = groups * CHUNKS_IN_GROUP;
    NO_UNROLL
    for (u32 first = threadIdx.x; first < chunks; first += STEP) {
      if (threadIdx.x == 0 && !listed && first + AHEAD + STEP < chunks)
        prefetch(first_group + u64(first + AHEAD) * Batch::PER_CHUNK, STEP * sizeof(Chunk));
      Batch batch;
      UNROLL
      for (int i = 0; i < batch.CHUNKS; ++i) {
        const u32 chunk = first + i * THREADS, nth = minimum(chunk, chunks - 1) / CHUNKS_IN_GROUP;
        const u32 entry =
            (listed ? listed[nth] : nth) * KEYS_IN_GROUP<Key> + chunk % CHUNKS_IN_GROUP * batch.PER_CHUNK;
        const bool is_whole =
            chunk < chunks && entry >= skipped && entry - skipped + batch.PER_CHUNK <= length;
        batch.first_positions[i] = is_whole ? entry - skipped : batch.NO_CHUNK;
        batch.chunks[i] = {};
        if (is_whole)
          batch.chunks[i].load(first_group + entry);
      }
      if (!goes_on(batch))
        return;
    }
  }

  template <class Visit>
  DEVICE void for_each_batch(Visit visit) const {
    for_batches_while([&](const KeyBatch<Key> &batch) {
      visit(batch);
      return true;
    });
  }

  // Calls visit(position) for the few keys at the two ends that lie in no whole chunk. A list of groups
  // always has the groups that hold them.
  template <class Visit>
  DEVICE void for_each_loose(Visit visit) const {
    constexpr u32 PER_CHUNK = KeyChunk<Key>::COUNT;
    const u32 head = minimum(-skipped % PER_CHUNK, length), whole = (length - head) / PER_CHUNK * PER_CHUNK;
    if (const u32 position = threadIdx.x < head ? threadIdx.x : threadIdx.x + whole; position < length)
      visit(position);
  }

  // Calls visit(rank, position) for each key.
  template <class Order, class Visit>
  DEVICE void for_each(const Order &order, Visit visit) const {
    for_each_loose([&](u32 position) { visit(order.rank((*this)[position]), position); });
    for_each_batch([&](const KeyBatch<Key> &batch) {
      batch.for_each([&](int i, Key key, u32 first) { visit(order.rank(key), first + i % batch.PER_CHUNK); });
    });
  }
};

} // namespace sortlab
