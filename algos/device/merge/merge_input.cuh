// What the kernels of a merge are given, and reading its keys, which may be narrower than its output.
#pragma once

#include "core/values.cuh"
#include "core/variant.cuh"

#include <cstring>

namespace sortlab {

struct MergeInput {
  const void *keys;
  sortlab_key key; // converted if it is not the problem's
  ValueSource values;

  static MergeInput of(const Problem &p, const Buffers &b, bool right) {
    const sortlab_side side = sortlab_input_side(&p, right);
    MergeInput in = {right ? b.right_keys : b.keys_in, side.key, ValueSource::of(p, b)};
    if (side.value_bytes > 0) {
      in.values.stored = right ? b.right_values : b.values_in;
      in.values.bytes = side.value_bytes;
    }
    return in;
  }
};

// Each row is cut into pairs of runs: `run` items from the left, then up to `next_run` from the right.
struct MergeJob {
  MergeInput left, right; // the same arrays, in a merge sort
  bool right_is_apart;    // the right run starts its own arrays, and does not follow the left one
  i64 run, next_run;
  void *keys_out, *values_out; // null to discard
  bool backwards = false;      // last tile first, to start on what the previous round left in L2
  InputErrors errors = {};     // runs that are apart come from the caller, and are checked

  // The one pair of runs of a merge.
  static MergeJob of(const Problem &p, const Buffers &b) {
    MergeJob job = {MergeInput::of(p, b, false), MergeInput::of(p, b, true), true, p.left_n, p.n - p.left_n};
    job.keys_out = p.discard == SORTLAB_DISCARD_KEYS ? nullptr : b.keys_out;
    job.values_out =
        p.value == SORTLAB_VALUE_NONE || p.discard == SORTLAB_DISCARD_VALUES ? nullptr : b.values_out;
    job.errors = InputErrors::of(b);
    return job;
  }
};

enum class SplitSearch {
  OWN_KERNEL, // one thread for each tile bisects, in a kernel ahead of the merge
  FUSED       // each block finds its own two splits, with a warp for each
};

// f32 to f64 on the bits. A NaN keeps its sign and payload and turns quiet, as it does on a CPU.
DEVICE u64 widen_float(u32 bits) {
  float narrow;
  memcpy(&narrow, &bits, sizeof narrow);
  const double wide = narrow;
  u64 wide_bits;
  memcpy(&wide_bits, &wide, sizeof wide);
  constexpr u64 QUIET_NAN = u64(0xFFF) << 51;
  constexpr u32 FRACTION_MASK = 0x7FFFFF, EXTRA_FRACTION_BITS = 29;
  const u64 sign = u64(bits >> 31) << 63, payload = u64(bits & FRACTION_MASK) << EXTRA_FRACTION_BITS;
  return narrow == narrow ? wide_bits : sign | QUIET_NAN | payload;
}

template <class Key>
DEVICE Key read_narrower_key(const MergeInput &in, i64 i) {
  switch (in.key) {
  case SORTLAB_I8: return Key(static_cast<const int8_t *>(in.keys)[i]);
  case SORTLAB_U8: return Key(static_cast<const u8 *>(in.keys)[i]);
  case SORTLAB_I16: return Key(static_cast<const int16_t *>(in.keys)[i]);
  case SORTLAB_U16: return Key(static_cast<const u16 *>(in.keys)[i]);
  case SORTLAB_I32: return Key(static_cast<const int32_t *>(in.keys)[i]);
  case SORTLAB_U32: return Key(static_cast<const u32 *>(in.keys)[i]);
  case SORTLAB_I64: return Key(static_cast<const i64 *>(in.keys)[i]);
  case SORTLAB_U64: return Key(static_cast<const u64 *>(in.keys)[i]);
  default: return Key(widen_float(static_cast<const u32 *>(in.keys)[i]));
  }
}

// Key i of an input whose type is `output` or narrower.
template <class Key>
DEVICE Key read_key(const MergeInput &in, sortlab_key output, i64 i) {
  if constexpr (IS_NUMBER<Key>)
    if (in.key != output)
      return read_narrower_key<Key>(in, i);
  return static_cast<const Key *>(in.keys)[i];
}

// What a tile takes from one input.
struct Share {
  i64 first; // in the input's arrays
  int count;
};

} // namespace sortlab
