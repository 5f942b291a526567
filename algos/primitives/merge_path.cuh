// Merge path (Green, McColl and Bader): a binary search tells each thread where its share of a merge
// starts, and it then merges that share alone.
#pragma once

#include "core/counting.cuh"
#include "core/order.cuh"

namespace sortlab {

// Binary search: the first index of [low, high) for which `holds` is true, or `high` if there is none.
template <class Index, class Holds>
DEVICE Index first_where(Index low, Index high, Holds holds) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (holds(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// The same as a 33-ary search by a whole warp, which has less latency but more memory traffic.
template <class Holds>
DEVICE i64 warp_first_where(i64 low, i64 high, Holds holds) {
  while (low < high) {
    const i64 step = (high - low) / (WARP + 1) + 1, probe = low + (lane_index() + 1) * step - 1;
    const u32 holding = __ballot_sync(ALL_LANES, probe >= high || holds(probe));
    const int fails =
        __popc(~holding & (holding - 1)); // before the first that holds, even if later ones fail
    high = fails < WARP ? minimum(low + (fails + 1) * step - 1, high) : high;
    low += fails * step;
  }
  return low;
}

// How many of the first `outputs` merged items come from the left.
// right_first(l, r) says whether right item r goes before left item l.
template <class Index, class Search, class RightFirst>
DEVICE Index merge_split(Index outputs, Index left_count, Index right_count, Search search,
                         RightFirst right_first) {
  return search(maximum(outputs - right_count, 0), minimum(outputs, left_count),
                [&](Index left) { return right_first(left, outputs - 1 - left); });
}

// Two sorted runs in one array, the left one first.
struct Runs {
  int left, left_end, right, right_end;
};

// Calls emit(i, key, index in `keys`) for the ITEMS merged items that follow the first `skipped`. Ties take
// the left. Reads, but never compares, up to ITEMS keys past the runs. Indices from `padding` on are padding.
template <int ITEMS, class Key, class Order, class Emit>
DEVICE void merge_share(const Key *keys, Runs runs, int skipped, const Order &order, Counter &count,
                        int padding, Emit emit) {
  const auto bisect = [](int low, int high, auto holds) { return first_where(low, high, holds); };
  const int from_left =
      merge_split(skipped, runs.left_end - runs.left, runs.right_end - runs.right, bisect, [&](int l, int r) {
        return count(order.less(order.rank(keys[runs.right + r]), order.rank(keys[runs.left + l])),
                     runs.right + r >= padding);
      });
  int left = runs.left + from_left, right = runs.right + skipped - from_left;
  Key left_key = keys[left], right_key = keys[right];
  auto left_rank = order.rank(left_key), right_rank = order.rank(right_key);
  UNROLL
  for (int i = 0; i < ITEMS; ++i) {
    const bool take_right =
        right < runs.right_end &&
        (left >= runs.left_end || count(order.less(right_rank, left_rank), right >= padding));
    const int taken = take_right ? right : left;
    emit(i, take_right ? right_key : left_key, taken);
    if (i + 1 == ITEMS)
      continue; // with a `break`, the loop is unrolled too late to keep the caller's arrays in registers
    const Key next = keys[taken + 1];
    const auto next_rank = order.rank(next);
    if (take_right) {
      ++right;
      right_key = next;
      right_rank = next_rank;
    } else {
      ++left;
      left_key = next;
      left_rank = next_rank;
    }
  }
}

// The rounds of a merge sort by THREADS, each of which starts with ITEMS sorted items of the first `size`. In
// each round, share() must put all items into `keys`, between barriers, and take(i, key, index) replaces
// them. With SHARES_RESULT it ends with one more share(), which costs no second copy of that code.
template <int THREADS, int ITEMS, bool SHARES_RESULT = false, class Key, class Order, class Share, class Take>
DEVICE void merge_rounds(const Key *keys, int size, const Order &order, Counter &count, int padding,
                         Share share, Take take) {
  const int thread = int(threadIdx.x % THREADS), first = thread * ITEMS;
  NO_UNROLL
  for (int threads = 1; SHARES_RESULT || threads * ITEMS < size; threads *= 2) { // that hold one run
    share();
    if (SHARES_RESULT && threads * ITEMS >= size)
      return;
    const int left = (thread & -(2 * threads)) * ITEMS, right = minimum(left + threads * ITEMS, size);
    if (first < size)
      merge_share<ITEMS>(keys, {left, right, right, minimum(right + threads * ITEMS, size)}, first - left,
                         order, count, padding, take);
  }
}

} // namespace sortlab
