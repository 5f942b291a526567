// Checking that the keys of a sort lie within the table that they index.
#pragma once

#include "core/input/errors.cuh"

namespace sortlab {

// The items outside every segment are not sorted, so they may hold anything.
struct TableKeyCheck {
  static constexpr sortlab_input_error KIND = SORTLAB_BAD_TABLE_INDEX;
  const u32 *keys;
  SegmentOffsets offsets;
  i64 entries, segments;

  DEVICE bool is_bad(i64 i) const {
    return keys[i] >= entries && (!offsets.memory || (offsets[0] <= i && i < offsets[segments]));
  }
};

// Does nothing unless the problem has a table.
inline void check_table_keys(const sortlab_problem &p, const sortlab_buffers &b, Stream stream) {
  if (p.comparator == SORTLAB_COMPARE_TABLE)
    check_items(TableKeyCheck{static_cast<const u32 *>(b.keys_in), SegmentOffsets::of(p, b), p.table_entries,
                              p.segments},
                sortlab_items(&p), b, stream);
}

} // namespace sortlab
