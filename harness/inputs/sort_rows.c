#include "inputs/sort_rows.h"

void sort_rows(const ref_order *order, array keys, array values, int64_t n) {
  enum { PLAIN_UP_TO = 1 << 13 };
  array spare_keys = array_new(keys.count, keys.width), spare_values = array_new(values.count, values.width);
  const ref_items items = {keys.data, values.data, values.width, keys.count};
  const ref_items spare = {spare_keys.data, spare_values.data, values.width, keys.count};
  (keys.count <= PLAIN_UP_TO || order->compare ? ref_sort_plain : ref_sort_radix)(order, items, spare, n);
  array_free(&spare_keys);
  array_free(&spare_values);
}

enum { PIECES = 64 }; // a power of four, so that the last round of merges writes to the keys' own array

static ref_items pieces(array keys, int first, int end) {
  const array own = array_view(keys, keys.count * first / PIECES, keys.count * end / PIECES);
  return (ref_items){.keys = own.data, .count = own.count};
}

void sort_by_parallel_merges(const ref_order *order, array keys) {
  array spare = array_new(keys.count, keys.width), from = keys, to = spare;
#pragma omp parallel for schedule(dynamic) if (keys.count >= PARALLEL_FROM)
  for (int i = 0; i < PIECES; ++i)
    ref_sort_plain(order, pieces(keys, i, i + 1), pieces(spare, i, i + 1), pieces(keys, i, i + 1).count);
  for (int width = 1; width < PIECES; width *= 2) {
    for (int i = 0; i < PIECES; i += 2 * width)
      ref_merge(order, pieces(from, i, i + width), pieces(from, i + width, i + 2 * width),
                pieces(to, i, i + 2 * width));
    const array merged = to;
    to = from;
    from = merged;
  }
  array_free(&spare);
}
