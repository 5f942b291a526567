#include "inputs/second_input.h"

#include <string.h>

enum { DERIVED_FROM_ITEMS = 1 << 22 };

static bool are_equal(array a, array b) { return memcmp(a.data, b.data, array_bytes(a)) == 0; }

array rotated(array items, int64_t by) {
  if (items.width == 0)
    return items;
  const array copy = array_new(items.count, items.width), rest = array_view(items, by, items.count);
  copy_bytes(copy.data, rest.data, array_bytes(rest));
  copy_bytes(array_at(copy, rest.count), items.data, array_bytes(items) - array_bytes(rest));
  return copy;
}

// Each row loses its first item and repeats its last, which keeps a sorted row sorted.
static array moved_down(array items, int64_t row_length) {
  const array copy = rotated(items, items.count > 0);
  for (int64_t last = row_length - 1; last >= 0 && last < items.count; last += row_length)
    memcpy(array_at(copy, last), array_at(items, last), (size_t)items.width);
  return copy;
}

// If moving them down changes nothing, the keys are all one constant, and they become another.
static array other_keys(array keys, int64_t row_length) {
  const array other = moved_down(keys, row_length);
  if (!are_equal(keys, other))
    return other;
  memset(other.data, 0, array_bytes(other));
  const bool was_zero = are_equal(keys, other);
  for (int64_t i = 0; was_zero && i < other.count; ++i)
    *array_at(other, i) = 1;
  return other;
}

// The answer must change too, so the first two rows must differ, or the key that goes and the one that comes.
static derivation cheap_derivation(const input *first) {
  const sortlab_problem *p = &first->problem;
  const array keys = first->arrays[SORTLAB_KEYS_IN];
  const bool keeps_only_some = p->rows == 1 && sortlab_output_items(p) < p->n; // those might stay the same
  if (keys.count < 2 || sortlab_items(p) < DERIVED_FROM_ITEMS || sortlab_is_segmented(p) || keeps_only_some)
    return NOT_DERIVED;
  if (p->rows > 1)
    return are_equal(array_view(keys, 0, p->n), array_view(keys, p->n, 2 * p->n)) ? NOT_DERIVED
                                                                                  : ROWS_ROTATED;
  const ref_order order = input_order(first, sortlab_input_side(p, false).key);
  return ref_compare(&order, keys.data, array_at(keys, keys.count - 1)) != 0 ? MOVED_DOWN : NOT_DERIVED;
}

static input derive(const input *first, derivation how) {
  input second = {first->problem, .derivation = how};
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role) {
    const array items = first->arrays[role];
    const bool has_items = role != SORTLAB_TABLE && role != SORTLAB_OFFSETS;
    if (items.width > 0)
      second.arrays[role] = how == NOT_DERIVED || !has_items ? array_copy(items)
                            : how == ROWS_ROTATED            ? rotated(items, first->problem.n)
                                                             : moved_down(items, items.count);
  }
  return second;
}

input input_second(const input *first, const test_case *c) {
  const derivation how = cheap_derivation(first);
  if (how != NOT_DERIVED)
    return derive(first, how);
  input second = {first->problem};
  if (c)
    case_operation(c)->generate(&(input_recipe){c, .is_second = true}, &second);
  // A variant that has no order for NaNs must be able to take both inputs or neither.
  if (!c || (input_has_nan(&second) && !input_has_nan(first))) {
    input_free(&second);
    second = derive(first, NOT_DERIVED);
  }
  for (int right = 0; right < 2; ++right) {
    const array keys = first->arrays[keys_role(right)];
    if (keys.count > 0 && are_equal(keys, second.arrays[keys_role(right)])) {
      array_free(&second.arrays[keys_role(right)]);
      second.arrays[keys_role(right)] = other_keys(keys, keys.count / first->problem.rows);
    }
  }
  return second;
}
