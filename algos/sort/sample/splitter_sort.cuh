// The kernels and launches of splitter_sort. splitter_sort.cu gives the idea and the cost.
#pragma once

#include "block/interpolation_sort.cuh"
#include "device/splitters/plan.cuh"

namespace sortlab::by_splitters {
namespace {

template <class Order>
using Plan = SplitterPlan<LargeInterpolationSort<Order>>;

constexpr int64_t EDGES[] = {SHORTEST_SPLIT_ROW, Plan<Order<u64, Kind::EITHER>>::CAPACITY,
                             Plan<Order<u32, Kind::EITHER>>::CAPACITY, 0};

inline bool supports(const Problem *p) {
  return p->comparator == SORTLAB_COMPARE_KEYS &&
         with_order_among<u32, u64>(*p, [&](auto order) { return Plan<decltype(order)>::supports(*p); });
}

inline size_t scratch_bytes(const Problem *p) {
  return with_order_among<u32, u64>(*p, [&](auto order) { return Plan<decltype(order)>::scratch_bytes(*p); });
}

template <class AnyProblem>
sortlab_result enqueue(const AnyProblem &p, const Buffers &b, Stream stream) {
  return with_order_among<u32, u64>(p, [&](auto order) {
    return sort_by_splitters<LargeInterpolationSort<decltype(order)>>(p, b, order, stream);
  });
}

} // namespace
} // namespace sortlab::by_splitters
