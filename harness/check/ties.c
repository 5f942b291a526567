#include "check/ties.h"

#include <stdlib.h>
#include <string.h>

static array part_of(array items, int64_t begin, int64_t end) {
  return items.width > 0 ? array_view(items, begin, end) : (array){NULL, end - begin, 0};
}

item_arrays items_between(item_arrays items, int64_t begin, int64_t end) {
  return (item_arrays){part_of(items.keys, begin, end), part_of(items.values, begin, end)};
}

static bool same_bytes(array actual, array wanted) {
  return array_bytes(actual) == 0 || memcmp(actual.data, wanted.data, array_bytes(actual)) == 0;
}

bool items_are_same(item_arrays actual, item_arrays wanted) {
  return same_bytes(actual.keys, wanted.keys) && same_bytes(actual.values, wanted.values);
}

static int compare_bytes(array a, int64_t i, array b, int64_t j) {
  return a.width > 0 ? memcmp(array_at(a, i), array_at(b, j), (size_t)a.width) : 0;
}

static int compare_items(const item_arrays *a, int64_t i, const item_arrays *b, int64_t j) {
  const int by_value = compare_bytes(a->values, i, b->values, j);
  return by_value ? by_value : compare_bytes(a->keys, i, b->keys, j);
}

static int compare_indexed(const void *i, const void *j, void *items) {
  return compare_items(items, *(const int64_t *)i, items, *(const int64_t *)j);
}

// The actual items are sorted by their bits. Each item of the pool then claims an equal one, if any is left.
bool items_are_among(item_arrays actual, item_arrays pool) {
  if (items_are_same(actual, pool))
    return true;
  const int64_t count = actual.keys.count;
  int64_t *sorted = allocate_zeroed(2 * (size_t)count, sizeof(int64_t)), *claimed = sorted + count, found = 0;
  for (int64_t i = 0; i < count; ++i)
    sorted[i] = i;
  qsort_r(sorted, (size_t)count, sizeof(int64_t), compare_indexed, &actual);
  for (int64_t j = 0; j < pool.keys.count && found < count; ++j) {
    int64_t first = 0;
    for (int64_t end = count; first < end;) {
      const int64_t middle = (first + end) / 2;
      if (compare_items(&actual, sorted[middle], &pool, j) < 0)
        first = middle + 1;
      else
        end = middle;
    }
    const int64_t next = first < count ? first + claimed[first] : count;
    if (next < count && compare_items(&actual, sorted[next], &pool, j) == 0) {
      ++claimed[first];
      ++found;
    }
  }
  free(sorted);
  return found == count;
}

// Gallops, since a run may be most of a long row.
int64_t end_of_ties(const ref_order *order, array keys, int64_t begin) {
  int64_t last = begin;
  for (int64_t step = 1; step > 0;)
    if (last + step < keys.count &&
        ref_compare(order, array_at(keys, begin), array_at(keys, last + step)) == 0) {
      last += step;
      step *= 2;
    } else {
      step /= 2;
    }
  return last + 1;
}

void sort_items(const ref_order *order, item_arrays items) {
  const int64_t count = items.keys.count;
  const ref_items spare = {allocate_zeroed((size_t)count + 1, (size_t)items.keys.width),
                           allocate_zeroed((size_t)count + 1, (size_t)items.values.width + 1),
                           items.values.width, count};
  ref_sort_plain(order, (ref_items){items.keys.data, items.values.data, items.values.width, count}, spare,
                 count);
  free(spare.keys);
  free(spare.values);
}
