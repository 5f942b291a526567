// Checking unstable output. If each run of ties in the stable answer holds the same multiset of
// (key bits, value) as the output does at those positions, the output is ordered and complete.
#include "check/answer.h"

#include <stdlib.h>
#include <string.h>

static int compare_records(const void *a, const void *b, void *width) {
  return memcmp(a, b, *(size_t *)width);
}

static array sorted_records(array keys, array values, int64_t begin, int64_t end) {
  const array records = array_new(end - begin, keys.width + values.width);
  for (int64_t i = begin; i < end; ++i) {
    if (keys.width > 0)
      memcpy(array_at(records, i - begin), array_at(keys, i), (size_t)keys.width);
    if (values.width > 0)
      memcpy(array_at(records, i - begin) + keys.width, array_at(values, i), (size_t)values.width);
  }
  size_t width = (size_t)records.width;
  qsort_r(records.data, (size_t)records.count, width, compare_records, &width);
  return records;
}

static bool same_bytes(array actual, array wanted, int64_t begin, int64_t end) {
  return actual.width == 0 || memcmp(array_at(actual, begin), array_at(wanted, begin),
                                     (size_t)((end - begin) * actual.width)) == 0;
}

static bool same_multiset(const answer *right, array keys, array values, int64_t begin, int64_t end) {
  const array right_keys = keys.width ? right->arrays[SORTLAB_KEYS_OUT] : keys;
  const array right_values = values.width ? right->arrays[SORTLAB_VALUES_OUT] : values;
  if (same_bytes(keys, right_keys, begin, end) && same_bytes(values, right_values, begin, end))
    return true;
  array actual = sorted_records(keys, values, begin, end);
  array wanted = sorted_records(right_keys, right_values, begin, end);
  const bool same = same_bytes(actual, wanted, 0, actual.count);
  array_free(&actual);
  array_free(&wanted);
  return same;
}

static bool starts_run(const answer *right, int64_t n, int64_t i) {
  const array keys = right->arrays[SORTLAB_KEYS_OUT];
  return i % n == 0 || ref_compare(&right->order, array_at(keys, i - 1), array_at(keys, i)) != 0;
}

int64_t answer_first_wrong_run(const answer *right, int64_t n, array keys, array values) {
  const int64_t count = right->arrays[SORTLAB_KEYS_OUT].count;
  int64_t first = INT64_MAX;
#pragma omp parallel for reduction(min : first) if (count >= PARALLEL_FROM)
  for (int64_t begin = 0; begin < count; ++begin) {
    if (begin > first || !starts_run(right, n, begin))
      continue;
    int64_t end = begin + 1;
    while (!starts_run(right, n, end))
      ++end;
    if (!same_multiset(right, keys, values, begin, end))
      first = begin;
  }
  return first == INT64_MAX ? -1 : first;
}
