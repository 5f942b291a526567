// Arrays of offsets whose width is chosen at run time: 32 bits if they can do, else 64.
#pragma once

#include "core/gpu.cuh"
#include "sortlab.h"

namespace sortlab {

struct Offsets {
  void *memory;
  bool wide;

  static constexpr int TAG_BITS = 2; // the low bits that a look-back uses for its status
  static constexpr sortlab_config CONFIGS[] = {{"64", 0, 0}, {}};

  // Config 1 forces 64 bits, so that their cost can be measured.
  static Offsets for_problem(const sortlab_problem &p, void *memory = nullptr) {
    return {memory, p.config == 1 || p.n >> (32 - TAG_BITS) != 0};
  }
  i64 bytes(i64 count) const { return count * (wide ? 8 : 4); }
  const char *name() const { return wide ? "offsets64" : "offsets32"; }

  DEVICE u64 get(i64 i) const { return wide ? static_cast<u64 *>(memory)[i] : static_cast<u32 *>(memory)[i]; }
  DEVICE void set(i64 i, u64 offset) const {
    if (wide)
      static_cast<u64 *>(memory)[i] = offset;
    else
      static_cast<u32 *>(memory)[i] = u32(offset);
  }
};

} // namespace sortlab
