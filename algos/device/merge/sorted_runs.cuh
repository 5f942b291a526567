// Checking that the inputs of a merge are sorted. A tile's output interleaves its two shares, so they are
// sorted if the output is, provided that each thread went on where the one before it stopped. A tile also
// compares the first key of each share with the key before it. Only if one of these fails does a warp look
// for the position.
#pragma once

#include "core/order.cuh"
#include "device/merge/merge_input.cuh"
#include "primitives/staging.cuh"

namespace sortlab {

// By a warp: reports the first key of a share that belongs before its predecessor. The count may be negative,
// for a share that runs backwards.
template <class Order>
DEVICE void report_first_descent(const MergeJob &job, bool right, i64 first, i64 count, sortlab_key type,
                                 const Order &order) {
  const auto rank = [&](i64 i) {
    return order.rank(read_key<typename Order::Key>(right ? job.right : job.left, type, i));
  };
  const i64 end = maximum(first, first + count);
  NO_UNROLL
  for (i64 next = maximum(minimum(first, first + count), 1); next < end; next += WARP) {
    const i64 i = minimum(next + lane_index(), end - 1);
    if (const u32 descents = __ballot_sync(ALL_LANES, order.less(rank(i), rank(i - 1)))) {
      if (lane_index() == __ffs(descents) - 1)
        job.errors.report(right ? SORTLAB_UNSORTED_RIGHT : SORTLAB_UNSORTED_LEFT, i);
      return;
    }
  }
}

// Whether the first key of a share may follow the key before it, which another tile has.
template <class Order>
DEVICE bool follows_in_order(const MergeInput &in, Share share, sortlab_key type, const Order &order) {
  const auto rank = [&](i64 i) { return order.rank(read_key<typename Order::Key>(in, type, i)); };
  return share.first == 0 || share.count == 0 || !order.less(rank(share.first), rank(share.first - 1));
}

// By a block: whether this thread's part of a run in shared memory is sorted.
template <int THREADS, class Key, class Order>
DEVICE bool own_keys_are_sorted(const Key *keys, int count, const Order &order) {
  const ChunkedRun<Key> run(keys, count);
  bool descends = false;
  if (const int item = run.edge_item(THREADS / WARP - 1); item > 0)
    descends = order.less(order.rank(keys[item]), order.rank(keys[item - 1]));
  NO_UNROLL
  for (int c = thread_index(); c < run.chunks; c += THREADS) {
    const int first = run.head + c * run.PER_CHUNK;
    const Chunk chunk = *reinterpret_cast<const Chunk *>(keys + first);
    const Key before = keys[maximum(first - 1, 0)];
    if constexpr (sizeof(Key) < 4) { // long runs of narrow keys mostly repeat one
      const u32 same = before * (~0U / Key(~0U));
      if (((chunk.words[0] ^ same) | (chunk.words[1] ^ same) | (chunk.words[2] ^ same) |
           (chunk.words[3] ^ same)) == 0)
        continue;
    }
    Key own[run.PER_CHUNK];
    memcpy(own, &chunk, sizeof own);
    UNROLL
    for (int i = 0; i < run.PER_CHUNK; ++i)
      descends |= order.less(order.rank(own[i]), order.rank(i > 0 ? own[i - 1] : before));
  }
  return !descends;
}

// Floats between two plain ends are sorted exactly if their bits are, which is cheaper to check.
template <int THREADS, class Key, class Order>
DEVICE bool own_part_is_sorted(const Key *keys, int count, const Order &order) {
  if constexpr (Order::IS_FLOAT)
    if (order.is_plain_like(keys[0], keys[0]) && order.is_plain_like(keys[count - 1], keys[0]))
      return own_keys_are_sorted<THREADS>(keys, count, order.for_keys_like(keys[0]));
  if constexpr (IS_NUMBER<Key>) {
    return own_keys_are_sorted<THREADS>(keys, count, order);
  } else {
    bool descends = false;
    for (int i = 1 + thread_index(); i < count; i += THREADS)
      descends |= order.less(keys[i], keys[i - 1]);
    return !descends;
  }
}

} // namespace sortlab
