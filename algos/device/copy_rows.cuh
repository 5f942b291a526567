// The "sort" of rows that are in order by definition: copies the keys and produces the values.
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

static inline sortlab_result copy_rows(const Problem &p, const Buffers &b, Stream stream) {
  copy_bytes(b.keys_out, b.keys_in, sortlab_items(&p) * sortlab_key_bytes(p.key), stream);
  if (p.value != SORTLAB_VALUE_NONE)
    materialize_values(p, b, b.values_out, stream);
  return took("none");
}

} // namespace sortlab
