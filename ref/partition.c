// The stable partition: count the flags of each chunk, then let each chunk fill its share of the output.
#include "compare.h"

enum { CHUNKS = 64 };

REF_INLINE void flag_below(const ref_order *order, ref_items items, const void *threshold,
                           uint8_t *restrict flags) {
  for (int64_t i = 0; i < items.count; ++i)
    flags[i] = compare(order, key_at(items, order->width, i), threshold) < 0;
}

void ref_flag_below(const ref_order *order, ref_items items, const void *threshold, uint8_t *flags) {
#pragma omp parallel for if (items.count >= REF_PARALLEL_FROM)
  for (int c = 0; c < CHUNKS; ++c) {
    const int64_t begin = items.count * c / CHUNKS, end = items.count * (c + 1) / CHUNKS;
    WITH_CONSTANT_ORDER(order, own,
                        flag_below(&own, slice(own.width, items, begin, end), threshold, flags + begin));
  }
}

// Chooses each item's place without a branch, which would be mispredicted half of the time.
REF_INLINE void deal(int key_width, ref_items items, const uint8_t *flags, ref_items out,
                     int64_t next_selected, int64_t next_rejected) {
  for (int64_t i = 0; i < items.count; ++i) {
    const int64_t selected = flags[i] != 0;
    move_item(key_width, out, next_rejected + selected * (next_selected - next_rejected), items, i);
    next_selected += selected;
    next_rejected += 1 - selected;
  }
}

int64_t ref_partition(int key_width, ref_items items, const uint8_t *flags, ref_items out) {
  int64_t selected_before[CHUNKS + 1] = {0};
#pragma omp parallel for if (items.count >= REF_PARALLEL_FROM)
  for (int c = 0; c < CHUNKS; ++c) {
    int64_t selected = 0;
    const int64_t begin = items.count * c / CHUNKS, end = items.count * (c + 1) / CHUNKS;
#pragma omp simd reduction(+ : selected)
    for (int64_t i = begin; i < end; ++i)
      selected += flags[i] != 0;
    selected_before[c + 1] = selected;
  }
  for (int c = 0; c < CHUNKS; ++c)
    selected_before[c + 1] += selected_before[c];

#pragma omp parallel for if (items.count >= REF_PARALLEL_FROM)
  for (int c = 0; c < CHUNKS; ++c) {
    const int64_t begin = items.count * c / CHUNKS, end = items.count * (c + 1) / CHUNKS;
    deal(key_width, slice(key_width, items, begin, end), flags + begin, out, selected_before[c],
         selected_before[CHUNKS] + begin - selected_before[c]);
  }
  return selected_before[CHUNKS];
}
