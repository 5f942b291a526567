// CUB's radix and segmented sorts take only pointers to values. So indices are written to the start of the
// scratch first, as part of the peer's work.
#pragma once

#include "peers/peer.cuh"
#include "device/copy_rows.cuh"

namespace sortlab {

inline size_t index_bytes(const Problem &p) {
  const size_t bytes = size_t(sortlab_items(&p)) * sortlab_value_bytes(&p);
  return sortlab_value_is_stored(p.value) ? 0 : round_up(bytes, SORTLAB_SCRATCH_ALIGNMENT);
}

// Writes the indices, if there are any. Returns the buffers for with_stored_values(p).
static inline Buffers store_indices(const Problem &p, Buffers b, Stream stream) {
  if (index_bytes(p) > 0) {
    materialize_values(p, b, b.scratch, stream);
    b.values_in = b.scratch;
    b.scratch = static_cast<char *>(b.scratch) + index_bytes(p);
    b.scratch_bytes -= index_bytes(p);
  }
  return b;
}

} // namespace sortlab
