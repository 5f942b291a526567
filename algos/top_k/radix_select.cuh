// The launch of radix_select, which can also start from the levels that group_maxima builds.
#pragma once

#include "block/key_source.cuh"
#include "core/variant.cuh"

namespace sortlab {

// Keys are grouped by lines of memory. Level 0 is the input, and each further level holds the best key of
// each whole group of the level below.
constexpr int MOST_GROUP_LEVELS = 8;

struct Levels {
  const void *starts[MOST_GROUP_LEVELS]; // aligned to a group, so the input's lies `skew` keys before it
  int count, skew;

  static Levels of_input(const Problem &p, const Buffers &b) {
    const int skew_bytes = int(uintptr_t(b.keys_in) % GROUP_BYTES);
    return {{static_cast<const char *>(b.keys_in) - skew_bytes}, 1, skew_bytes / sortlab_key_bytes(p.key)};
  }
};

// Whether a block does better to start from the next level. Its k best groups must be a small part of this
// level, or reading them would cost as much as the one read that follows a sample.
HOST_DEVICE bool next_level_pays(i64 entries, i64 next_entries, i64 k) {
  constexpr i64 SCANNED_QUICKLY = 8192;
  return entries > SCANNED_QUICKLY && next_entries >= 3 * k;
}

// It skips the ranges that are shorter than `shortest`.
bool blocks_can_select(const Problem &p);
void select_in_blocks(const Problem &p, const Buffers &b, const Levels &levels, i64 shortest, Stream stream);

// From group_maxima.cu. The levels are in the scratch.
Levels build_levels(const Problem &p, const Buffers &b, Stream stream);

} // namespace sortlab
