// What CUB's two segmented sorts share. Rows are given to them as segments.
#pragma once

#include "device/copy_rows.cuh"
#include "peers/peer.cuh"
#include "primitives/ranges.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace sortlab::cub_segments {
namespace {

using Keys = KeyTypes<SORTLAB_I32, SORTLAB_U32, SORTLAB_F32, SORTLAB_BF16, SORTLAB_I64>;

struct RangeStart {
  Ranges ranges;
  HOST_DEVICE int operator()(int i) const { return int(ranges.start(i)); }
};

// Calls visit(keys_in, keys_out, starts) with the keys' type, and an iterator over the starts of the
// segments.
template <class Visit>
cudaError_t with_segments(const Problem &p, const Buffers &b, Visit visit) {
  const auto starts =
      thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RangeStart{Ranges::of(p, b)});
  return Keys::with(p, b,
                    [&](const auto *keys, auto *keys_out, auto) { return visit(keys, keys_out, starts); });
}

constexpr char SERVES[] =
    "fewer than 2^31 i32, u32, f32, bf16 or i64 keys, alone or with u32 values; in rows, index too";

bool supports(const Problem *p) {
  const bool has_values = sortlab_is_segmented(p) ? p->value == SORTLAB_VALUE_U32 : has_32_bit_values(*p);
  return Keys::has(p->key) && has_plain_order(*p) && sortlab_items(p) < INT32_MAX &&
         p->segments < INT32_MAX && (p->value == SORTLAB_VALUE_NONE || has_values);
}

template <auto CALL>
size_t scratch_bytes(const Problem *p) {
  return generated_value_bytes(*p) + cub_scratch_bytes<CALL>(p);
}

template <auto CALL, const char *PATH>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return cub_enqueue<CALL, PATH>(p, store_generated_values(p, b, stream), stream);
}

} // namespace
} // namespace sortlab::cub_segments
