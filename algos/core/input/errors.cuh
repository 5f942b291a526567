// Reporting the bad input that only the device can see: into the caller's error word if there is one, and
// otherwise by an assertion.
#pragma once

#include "core/gpu.cuh"
#include "sortlab.h"

namespace sortlab {

struct InputErrors {
  u64 *word;

  static InputErrors of(const sortlab_buffers &b) { return {reinterpret_cast<u64 *>(b.error)}; }

  // It may return, so the caller must still stay inside its buffers.
  DEVICE void report(sortlab_input_error kind, i64 position) const {
    if (word)
      atomicMax(word, ~(u64(kind) << SORTLAB_ERROR_POSITION_BITS | u64(position)));
    else
      fail_assertion(kind == SORTLAB_BAD_OFFSET ? "sortlab: offsets must lie from 0 to n, and must not fall"
                     : kind == SORTLAB_BAD_STRING_OFFSET
                         ? "sortlab: the offsets of strings must lie within their bytes, and must not fall"
                     : kind == SORTLAB_BAD_TABLE_INDEX ? "sortlab: keys must be below the length of the table"
                                                       : "sortlab: the inputs of a merge must be sorted");
  }

  // Whether an earlier kernel has reported one. After a failed assertion no later kernel runs.
  DEVICE bool were_reported() const { return word && *word != 0; }
};

// The offsets of a problem's segments, which may be wrong.
struct SegmentOffsets {
  const void *memory; // null for rows
  bool wide;

  static SegmentOffsets of(const sortlab_problem &p, const sortlab_buffers &b) {
    return {sortlab_is_segmented(&p) ? b.offsets : nullptr, p.wide_offsets};
  }
  HOST_DEVICE i64 operator[](i64 i) const {
    return wide ? static_cast<const i64 *>(memory)[i] : static_cast<const int32_t *>(memory)[i];
  }
};

// Reports each of `count` items for which check.is_bad(i) holds. It is a kernel of its own, for calls whose
// other kernels do not look at every item.
template <class Check>
__global__ void report_bad_items(Check check, i64 count, InputErrors errors) {
  for (i64 i = i64(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += i64(gridDim.x) * blockDim.x)
    if (check.is_bad(i))
      return errors.report(Check::KIND, i);
}

template <class Check>
static void check_items(Check check, i64 count, const sortlab_buffers &b, Stream stream) {
  constexpr int THREADS = 256, BLOCKS_PER_SM = 8;
  const i64 blocks = minimum(ceil_div(count, THREADS), i64(BLOCKS_PER_SM) * multiprocessors());
  launch(report_bad_items<Check>, {blocks, THREADS}, stream, check, count, InputErrors::of(b));
}

struct OffsetCheck {
  static constexpr sortlab_input_error KIND = SORTLAB_BAD_OFFSET;
  SegmentOffsets offsets;
  i64 n;

  DEVICE bool is_bad(i64 i) const { return offsets[i] > n || offsets[i] < (i > 0 ? offsets[i - 1] : 0); }
};

} // namespace sortlab
