// An input that is in order already, or in reverse order, is copied and not sorted. Each warp checks a
// stretch while it writes that stretch's output. If all succeed, the sort's other kernels exit immediately;
// otherwise they overwrite what was written. In a reversed input each run of ties keeps its order, so a warp
// also finds where the runs start and end.
//
// Cost: one read and write of an ordered input. Most other inputs are rejected by a sample of 32 keys, while
// the previous kernel still runs. The rest are copied until a block finds a key out of place and sets a flag,
// which stops all blocks.
#pragma once

#include "sort/msd/msd_job.cuh"

namespace sortlab::msd {
namespace {

template <class Order>
struct OrderedCopy {
  using Key = typename Order::Key;
  using Rank = typename Order::Rank;
  static constexpr int THREADS = 256, ITEMS = 8, TILE = ITEMS * WARP, STRETCH = 8 * TILE;

  Order order;
  const Key *keys_in;
  Key *keys_out;
  ValueSource values;
  void *values_out;
  u32 n;
  bool keeps_all_bits;

  DEVICE Rank rank_at(u32 i) const { return order.rank(keys_in[minimum(i, n - 1)]); }

  // By a warp: how many of the `room` keys after item i, or before it, tie with it. The lanes' stride grows
  // until it passes the end of the run, and then shrinks again.
  DEVICE u32 ties_beside(u32 i, int direction, u32 room) const {
    const Rank rank = rank_at(i);
    u64 found = 0;
    bool grows = true;
    for (u64 stride = 1; stride > 0; stride = grows ? stride * WARP : stride / WARP) {
      const u64 distance = found + stride * (lane_index() + 1);
      const u32 others =
          __ballot_sync(ALL_LANES, distance > room || rank_at(i + direction * u32(distance)) != rank);
      found += stride * (others == 0 ? WARP : __ffs(others) - 1);
      grows &= others == 0;
    }
    return u32(found);
  }

  // Turns each item's index into that of its mirror image in its run of ties. `ends` marks the last item of
  // each run. `open` is where the run of the tile's first item starts, and then where that of its last item
  // ends.
  DEVICE void mirror_runs(u32 first, const u32 (&ends)[ITEMS], Extent<u32> &open,
                          u32 (&sources)[ITEMS]) const {
    const u32 lower_lanes = (1U << lane_index()) - 1, last = first + TILE - 1;
    u32 in_all = ALL_LANES;
    UNROLL
    for (const u32 marks : ends)
      in_all &= marks;
    if (in_all == ALL_LANES && open.least == first) { // no ties
      open.least = last + 1;
      return;
    }
    if (ends[ITEMS - 1] >> (WARP - 1) == 0 && open.most <= last)
      open.most = last + ties_beside(last, 1, n - 1 - last);
    const auto start_after = [&](int j, u32 marks) {
      return marks != 0 ? first + (j + 1) * WARP - __clz(marks) : open.least;
    };
    UNROLL
    for (int j = 0; j < ITEMS; ++j) {
      sources[j] = start_after(j, ends[j] & lower_lanes) - sources[j];
      open.least = start_after(j, ends[j]);
    }
    u32 later_end = open.most;
    const auto end_among = [&](int j, u32 marks) {
      return marks != 0 ? first + j * WARP + __ffs(marks) - 1 : later_end;
    };
    UNROLL
    for (int j = ITEMS - 1; j >= 0; --j) {
      sources[j] += end_among(j, ends[j] & ~lower_lanes);
      later_end = end_among(j, ends[j]);
    }
  }

  // Writes item_of(j) for each of a lane's items, once all have been read.
  template <class Item, class ItemOf>
  DEVICE void write(Item *out, u32 first, bool falls, ItemOf item_of) const {
    Item items[ITEMS];
    UNROLL
    for (int j = 0; j < ITEMS; ++j)
      items[j] = item_of(j);
    UNROLL
    for (int j = 0; j < ITEMS; ++j)
      if (const u32 i = first + j * WARP + lane_index(); i < n)
        out[falls ? n - 1 - i : i] = items[j];
  }

  template <class Value>
  DEVICE void write_values(u32 first, bool falls, const u32 (&sources)[ITEMS]) const {
    write(static_cast<Value *>(values_out), first, falls, [&](int j) {
      return values.stored ? static_cast<const Value *>(values.stored)[minimum(sources[j], n - 1)]
                           : values.counted<Value>(sources[j]);
    });
  }

  // By a block, with a stretch for each warp. Returns whether they, and the key after them, are in the order
  // that the input's ends suggest, and no other block was seen to fail.
  DEVICE bool copy_stretches(u32 *any_failed) const {
    const auto another_failed = [&] { return threadIdx.x == 0 && observe(any_failed) != 0; };
    const bool is_too_late = another_failed();
    const bool falls = rank_at(0) > rank_at(n - 1);
    const auto breaks_order = [&](Rank rank, Rank later) { return falls ? rank < later : later < rank; };
    const u32 spacing = ceil_div(n, WARP), sampled = lane_index() * spacing;
    if (__syncthreads_or(breaks_order(rank_at(sampled), rank_at(sampled + spacing)) || is_too_late))
      return false;

    const u32 begin = (blockIdx.x * (THREADS / WARP) + warp_index()) * STRETCH;
    Extent<u32> open = {falls && begin < n ? begin - ties_beside(begin, -1, begin) : 0, 0};
    NO_UNROLL
    for (u32 first = begin; first < begin + STRETCH; first += TILE) {
      Key keys[ITEMS], next_keys[ITEMS];
      u32 sources[ITEMS], ends[ITEMS];
      UNROLL
      for (int j = 0; j < ITEMS; ++j) {
        sources[j] = first + j * WARP + lane_index();
        keys[j] = keys_in[minimum(sources[j], n - 1)];
        next_keys[j] = keys_in[minimum(sources[j] + 1, n - 1)];
      }
      bool is_broken = another_failed();
      UNROLL
      for (int j = 0; j < ITEMS; ++j) {
        const Rank rank = order.rank(keys[j]), next = order.rank(next_keys[j]);
        is_broken |= breaks_order(rank, next);
        ends[j] = __ballot_sync(ALL_LANES, rank != next || sources[j] + 1 >= n);
      }
      if (__syncthreads_or(is_broken)) {
        // Read the flag again first: if every failing block stored to it, they would queue for microseconds.
        if (threadIdx.x == 0 && !another_failed())
          publish(any_failed, 1U);
        return false;
      }

      if (falls)
        mirror_runs(first, ends, open, sources);
      write(keys_out, first, falls, [&](int j) {
        const bool is_own = !falls || (keeps_all_bits && order.has_one_key(order.rank(keys[j])));
        return is_own ? keys[j] : keys_in[minimum(sources[j], n - 1)];
      });
      if (values.bytes != 0)
        values.bytes == 4 ? write_values<u32>(first, falls, sources)
                          : write_values<u64>(first, falls, sources);
    }
    return true;
  }
};

// It follows count_sample, which reads only the input, so it waits for that kernel only to overrule its
// choice. One thread always waits, so that the next kernel cannot pass count_sample.
template <class Order>
__global__ void __launch_bounds__(OrderedCopy<Order>::THREADS)
    copy_if_ordered(OrderedCopy<Order> job, State<typename Order::Rank> *state) {
  let_next_kernel_start();
  const bool is_ordered = job.copy_stretches(&state->order_failed);
  const bool is_last =
      is_ordered && threadIdx.x == 0 && atomicAdd(&state->ordered_blocks, 1U) == gridDim.x - 1;
  if (is_last || (blockIdx.x == 0 && threadIdx.x == 0))
    wait_for_previous_kernel();
  if (is_last) {
    state->way = NOT_BY_MSD | BY_COPY;
    state->was_ordered = true;
  }
}

// Below this size, one more launch would cost every other input more than 1%.
constexpr i64 CHECKS_ORDER_FROM = 1 << 23;

template <class Rank>
void enqueue_copy_if_ordered(const Problem &p, const Buffers &b, State<Rank> *state, Stream stream) {
  if (p.n < CHECKS_ORDER_FROM && p.config != AS_IF_HUGE)
    return;
  const auto enqueue = [&](auto order) {
    using Copy = OrderedCopy<decltype(order)>;
    launch(copy_if_ordered<decltype(order)>,
           {ceil_div(p.n, Copy::THREADS / WARP * Copy::STRETCH), Copy::THREADS, 0, true}, stream,
           {order, static_cast<const Rank *>(b.keys_in), static_cast<Rank *>(b.keys_out),
            ValueSource::of(p, b), b.values_out, u32(p.n), !p.has_bit_range},
           state);
  };
  sortlab_key_is_float(p.key) ? enqueue(Order<Rank, Kind::FLOAT>::of(p))
                              : enqueue(Order<Rank, Kind::INTEGER>::of(p));
}

} // namespace
} // namespace sortlab::msd
