// The words of an order-by's rows, and where its row numbers go.
#pragma once

#include "device/packed_rows.cuh"

namespace sortlab {
namespace {

// Rows with strings differ in length, so their words give up the lowest bit to say whether the row goes on.
struct RowWords {
  const PackedRows *packed;
  u32 *fixed_bits; // the kernel that packs the first words stores them
  bool has_strings;

  HOST_DEVICE int bits() const { return WINDOW_BITS - has_strings; }

  DEVICE u64 of(u32 row, i64 round) const {
    const BitWindow<1> window = packed->window<1>({row}, round * bits());
    return has_strings ? (window.words[0] & ~u64(1)) | (window.at > bits()) : window.words[0];
  }

  // Whether some row may have a word for this round.
  DEVICE bool reach(i64 round) const { return has_strings || *fixed_bits > round * bits(); }
  DEVICE bool is_last(u64 word) const { return has_strings && (word & 1) == 0; }
};

struct RowNumbers {
  void *at;
  bool is_wide;

  DEVICE u32 get(u32 place) const { return static_cast<const u32 *>(at)[u64(place) << is_wide]; }
  DEVICE void put(u32 place, u32 row) const {
    if (is_wide)
      static_cast<u64 *>(at)[place] = row;
    else
      static_cast<u32 *>(at)[place] = row;
  }
};

} // namespace
} // namespace sortlab
