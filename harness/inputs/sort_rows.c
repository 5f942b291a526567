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
