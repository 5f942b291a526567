// Reading the keys of a merge's inputs, which may be narrower than its output.
#pragma once

#include "device/merge/merge_kernels.cuh"

#include <cstring>

namespace sortlab {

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

// Key i of an input whose type is `output` or narrower.
template <class Key>
DEVICE Key read_key(const MergeInput &in, sortlab_key output, i64 i) {
  if (in.key == output)
    return static_cast<const Key *>(in.keys)[i];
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

// What a tile takes from one input.
struct Share {
  i64 first; // in the input's arrays
  int count;
};

} // namespace sortlab
