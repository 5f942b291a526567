// The stable partition: count the flags of each chunk, then let each chunk fill its share of the output.
#include "compare.h"

enum { CHUNKS = 64 };

void ref_flag_below(const ref_order *order, ref_items items, const void *threshold, uint8_t *flags) {
  const ref_order own = *order; // a private copy cannot alias the flags, so it stays in registers
#pragma omp parallel for firstprivate(own) if (items.count >= REF_PARALLEL_FROM)
  for (int64_t i = 0; i < items.count; ++i)
    flags[i] = compare(&own, key_at(items, own.width, i), threshold) < 0;
}

int64_t ref_partition(int key_width, ref_items items, const uint8_t *flags, ref_items out) {
  int64_t selected_before[CHUNKS + 1] = {0};
#pragma omp parallel for if (items.count >= REF_PARALLEL_FROM)
  for (int c = 0; c < CHUNKS; ++c) {
    int64_t selected = 0;
    for (int64_t i = items.count * c / CHUNKS; i < items.count * (c + 1) / CHUNKS; ++i)
      selected += flags[i] != 0;
    selected_before[c + 1] = selected;
  }
  for (int c = 0; c < CHUNKS; ++c)
    selected_before[c + 1] += selected_before[c];

#pragma omp parallel for if (items.count >= REF_PARALLEL_FROM)
  for (int c = 0; c < CHUNKS; ++c) {
    const int64_t begin = items.count * c / CHUNKS, end = items.count * (c + 1) / CHUNKS;
    // Indexed by whether the item is selected.
    int64_t next[2] = {selected_before[CHUNKS] + begin - selected_before[c], selected_before[c]};
    for (int64_t i = begin; i < end; ++i)
      move_item(key_width, out, next[flags[i] != 0]++, items, i);
  }
  return selected_before[CHUNKS];
}
