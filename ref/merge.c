// The stable merge: two fingers, run on slices of the output so that all cores can help.
#include "compare.h"

enum { SLICE_ITEMS = 1 << 12 };

REF_INLINE bool right_goes_first(const ref_order *order, ref_items left, int64_t l, ref_items right,
                                 int64_t r) {
  return compare(order, key_at(right, order->width, r), key_at(left, order->width, l)) < 0;
}

REF_INLINE void merge_fingers(const ref_order *order, ref_items left, ref_items right, ref_items out) {
  int64_t l = 0, r = 0;
  while (l < left.count && r < right.count) {
    const int from_right = right_goes_first(order, left, l, right, r);
    // Picking the source by an index spares a branch that would be mispredicted half of the time.
    const ref_items heads[] = {slice(order->width, left, l, l + 1), slice(order->width, right, r, r + 1)};
    move_item(order->width, out, l + r, heads[from_right], 0);
    r += from_right;
    l += 1 - from_right;
  }
  for (; l < left.count; ++l)
    move_item(order->width, out, l + r, left, l);
  for (; r < right.count; ++r)
    move_item(order->width, out, l + r, right, r);
}

void ref_merge_plain(const ref_order *order, ref_items left, ref_items right, ref_items out) {
  WITH_CONSTANT_ORDER(order, own, merge_fingers(&own, left, right, out));
}

// How many of the first `outputs` merged items come from the left.
static int64_t left_share(const ref_order *order, ref_items left, ref_items right, int64_t outputs) {
  int64_t low = outputs > right.count ? outputs - right.count : 0;
  int64_t high = outputs < left.count ? outputs : left.count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (right_goes_first(order, left, middle, right, outputs - 1 - middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

void ref_merge(const ref_order *order, ref_items left, ref_items right, ref_items out) {
  const int64_t count = left.count + right.count;
#pragma omp parallel for schedule(dynamic, 16) if (count >= REF_PARALLEL_FROM)
  for (int64_t begin = 0; begin < count; begin += SLICE_ITEMS) {
    const int64_t end = begin + SLICE_ITEMS < count ? begin + SLICE_ITEMS : count;
    const int64_t first = left_share(order, left, right, begin), last = left_share(order, left, right, end);
    ref_merge_plain(order, slice(order->width, left, first, last),
                    slice(order->width, right, begin - first, end - last),
                    slice(order->width, out, begin, end));
  }
}
