// Writing values out in input order, and the "sort" of rows that are in order by definition.
#pragma once

#include "core/shapes.cuh"
#include "core/values.cuh"
#include "core/variant.cuh"

namespace sortlab {

using FillShape = Shape<256, 8>;

static __global__ void write_values(ValueSource values, void *out, i64 count, i64 n) {
  UNROLL
  for (int item = 0; item < FillShape::ITEMS; ++item) {
    const i64 i = i64(blockIdx.x) * FillShape::TILE + item * FillShape::THREADS + thread_index();
    if (i >= count)
      return;
    const i64 index = n == count ? i : count <= UINT32_MAX ? u32(i) % u32(n) : i % n;
    values.move(out, i, i - index, index);
  }
}

// Writes the values of a problem, in input order, to `out`.
static inline void materialize_values(const Problem &p, const Buffers &b, void *out, Stream stream) {
  const i64 count = sortlab_items(&p);
  launch(write_values, {ceil_div(count, FillShape::TILE), FillShape::THREADS}, stream, ValueSource::of(p, b),
         out, count, p.n);
}

// For a sort that takes only stored values: the scratch that generated ones need.
inline size_t generated_value_bytes(const Problem &p) {
  const size_t bytes = size_t(sortlab_items(&p)) * sortlab_value_bytes(&p);
  return sortlab_value_is_stored(p.value) ? 0 : round_up(bytes, SORTLAB_SCRATCH_ALIGNMENT);
}

// Writes them to the start of the scratch, and returns the buffers for with_stored_values(p).
static inline Buffers store_generated_values(const Problem &p, Buffers b, Stream stream) {
  if (const size_t bytes = generated_value_bytes(p); bytes > 0) {
    materialize_values(p, b, b.scratch, stream);
    b.values_in = b.scratch;
    b.scratch = static_cast<char *>(b.scratch) + bytes;
    b.scratch_bytes -= bytes;
  }
  return b;
}

static inline sortlab_result copy_rows(const Problem &p, const Buffers &b, Stream stream) {
  copy_bytes(b.keys_out, b.keys_in, sortlab_items(&p) * sortlab_key_width(&p), stream);
  if (p.value != SORTLAB_VALUE_NONE)
    materialize_values(p, b, b.values_out, stream);
  return took("none");
}

} // namespace sortlab
