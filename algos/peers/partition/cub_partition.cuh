// What the two CUB partitions share: the predicate, and the choice of types.
#pragma once

#include "peers/peer.cuh"
#include "primitives/offsets.cuh"

#include <cub/device/device_partition.cuh>

#include <cstring>

namespace sortlab {
namespace {

template <class Key>
struct Below {
  Key threshold;
  bool unbounded;
  DEVICE bool operator()(const Key &key) const { return (key < threshold) | unbounded; }
};

// Calls visit(keys, predicate, n) with n as an int, or as an i64 if it needs that or config 1 asks.
template <class Visit>
cudaError_t with_partition_types(const Problem &p, const Buffers &b, Visit visit) {
  return with_benchmark_key(p.key, [&](auto type) {
    using Key = typename decltype(type)::type;
    Below<Key> below = {{}, p.unbounded};
    memcpy(&below.threshold, p.threshold, sizeof(Key));
    const auto *keys = static_cast<const Key *>(b.keys_in);
    return p.config == 1 || p.n > INT32_MAX ? visit(keys, below, p.n) : visit(keys, below, int(p.n));
  });
}

bool supports(const Problem *p) {
  return is_benchmark_key(p->key) && p->value == SORTLAB_VALUE_NONE && p->discard == SORTLAB_DISCARD_NOTHING;
}

template <auto CALL>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  cub_enqueue<CALL>(p, b, stream);
  return took(p.config == 1 || p.n > INT32_MAX ? "offsets64" : "offsets32");
}

} // namespace
} // namespace sortlab
