// 32-bit keys and values side by side, as a radix sort keeps them between its passes. A tile then writes
// one run of 256 bytes for each digit where it would write two of 128, and DRAM takes that a fifth faster.
#pragma once

#include "core/gpu.cuh"

namespace sortlab {

// An array of pairs in up to three pieces, so that the two outputs can serve as one.
struct Interleaved {
  static constexpr int MOST_SPILLED = 2;

  u64 *pieces[3]; // all null if the keys and values are in separate arrays
  i64 ends[2];

  static Interleaved in_one_buffer(void *buffer, i64 count) {
    return {{static_cast<u64 *>(buffer)}, {count, count}};
  }

  // Each array of `count` words holds half of the pairs. If an array is not aligned to 8 bytes, one of its
  // pairs goes to `spill`.
  static Interleaved in_two_arrays(void *first, void *second, i64 count, u64 *spill) {
    const auto start = [](void *array) { return static_cast<u32 *>(array) + uintptr_t(array) / 4 % 2; };
    const auto room = [&](void *array) { return (static_cast<u32 *>(array) + count - start(array)) / 2; };
    return {{reinterpret_cast<u64 *>(start(first)), reinterpret_cast<u64 *>(start(second)), spill},
            {room(first), room(first) + room(second)}};
  }

  DEVICE explicit operator bool() const { return pieces[0] != nullptr; }

  DEVICE bool is_contiguous(i64 first, int count) const {
    return first + count <= ends[0] || (first >= ends[0] && first + count <= ends[1]);
  }

  DEVICE u64 &operator[](i64 i) const {
    return *(i < ends[0]   ? pieces[0] + i
             : i < ends[1] ? pieces[1] + (i - ends[0])
                           : pieces[2] + (i - ends[1]));
  }
};

} // namespace sortlab
