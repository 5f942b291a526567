// What the two CUB partitions share: the predicate, and the choice of types.
#pragma once

#include "peers/peer.cuh"
#include "primitives/offsets.cuh"

#include <cub/device/device_partition.cuh>

#include <cstring>

namespace sortlab::cub_partitions {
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
  return BenchmarkKeys::with(p, b, [&](const auto *keys, auto *, auto named) {
    Below<typename decltype(named)::type> below = {{}, p.unbounded};
    memcpy(&below.threshold, p.threshold, sizeof *keys);
    return p.config == 1 || p.n > INT32_MAX ? visit(keys, below, p.n) : visit(keys, below, int(p.n));
  });
}

bool supports(const Problem *p) {
  return BenchmarkKeys::has(p->key) && p->value == SORTLAB_VALUE_NONE &&
         p->discard == SORTLAB_DISCARD_NOTHING;
}

constexpr char NARROW[] = "offsets32", WIDE[] = "offsets64";

template <auto CALL>
sortlab_result enqueue(const Problem &p, const Buffers &b, Stream stream) {
  return p.config == 1 || p.n > INT32_MAX ? cub_enqueue<CALL, WIDE>(p, b, stream)
                                          : cub_enqueue<CALL, NARROW>(p, b, stream);
}

} // namespace
} // namespace sortlab::cub_partitions
