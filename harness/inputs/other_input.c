#include "inputs/other_input.h"

#include "base/hash.h"
#include "base/random.h"
#include "data/keys.h"

#include <string.h>

static bool is_new(const input *in, map *seen) {
  uint64_t digest = 0;
  for (sortlab_role role = 0; role < SORTLAB_FIRST_OUTPUT; ++role)
    if (sortlab_about(role)->content == SORTLAB_HOLDS_KEYS || role == SORTLAB_TABLE ||
        (role >= SORTLAB_FIRST_COLUMN && in->arrays[role].width > 0))
      digest = digest_bytes(digest, in->arrays[role].data, array_bytes(in->arrays[role]));
  return ++*map_at(seen, digest) == 1;
}

// Each row loses one key and has another twice. The keys between them move by one place.
static void drop_and_repeat(array keys, int64_t length, random_stream *random) {
  const int64_t dropped = random_below(random, length), repeated = random_below(random, length);
  const int64_t low = dropped < repeated ? dropped : repeated, count = dropped + repeated - 2 * low;
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t first = low; first < keys.count; first += length)
    memmove(array_at(keys, first + (dropped > repeated)), array_at(keys, first + (dropped < repeated)),
            (size_t)(count * keys.width));
}

static int sign_of(int number) { return (number > 0) - (number < 0); }

// Adds one small number to the bits of every key, unless that changes the order of two neighbours or makes a
// NaN.
static bool shift_keys(array *keys, const ref_order *order, random_stream *random) {
  const int64_t reach = keys->width < 4 ? 1 << 15 : 1 << 23;
  const key_pattern step = (key_pattern)(random_below(random, 2 * reach) - reach);
  array shifted = array_new(keys->count, keys->width);
  bool keeps_order = true;
  for (int64_t i = 0; keeps_order && i < keys->count; ++i) {
    key_pattern key = 0;
    memcpy(&key, array_at(*keys, i), (size_t)keys->width);
    key_store(shifted, i, key + step);
    keeps_order = !ref_is_nan(order, array_at(shifted, i)) &&
                  (i == 0 || sign_of(ref_compare(order, array_at(*keys, i - 1), array_at(*keys, i))) ==
                                 sign_of(ref_compare(order, array_at(shifted, i - 1), array_at(shifted, i))));
  }
  array_free(keeps_order ? keys : &shifted);
  *keys = keeps_order ? shifted : *keys;
  return keeps_order;
}

// A variant that has no order for NaNs must be able to take all of a case's inputs or none.
static input drawn_again(const input *first, const test_case *c, uint64_t draw) {
  input other = {first->problem};
  if (c)
    case_operation(c)->generate(&(input_source){c, draw}, &other);
  if (c && (!input_has_nan(&other) || input_has_nan(first)))
    return other;
  input_free(&other);
  return input_copy(first);
}

input input_other(const input *first, const test_case *c, map *seen) {
  enum { ATTEMPTS = 24, SHIFTING_FROM = 3, FEW_KEYS = 256, STEPS = 24 };
  if (seen->count == 0)
    is_new(first, seen);
  // Cases that differ only in their mode, say, share their first two inputs, but no others.
  const uint64_t draw = seen->count == 1 || !c ? seen->count : case_digest(seen->count, c) | 2;
  input other = drawn_again(first, c, draw);
  random_stream random = {draw};
  // Among a few keys, dropping one has so few outcomes that another case would meet the same ones.
  const int first_attempt = draw > 1 && sortlab_items(&first->problem) <= FEW_KEYS ? SHIFTING_FROM : 0;
  for (int attempt = first_attempt; !is_new(&other, seen) && attempt < ATTEMPTS; ++attempt) {
    if (other.problem.column_count > 0) {
      OPERATIONS[other.problem.op]->vary(&other, random_word(&random), NULL, 0);
      continue;
    }
    for (int right = 0; right < 2; ++right) {
      array *keys = &other.arrays[keys_role(right)];
      const ref_order order = input_order(&other, sortlab_input_side(&other.problem, right).key);
      if (keys->count > 0 && (attempt < SHIFTING_FROM || attempt % 2 == 0 || order.table || order.compare))
        drop_and_repeat(*keys, keys->count / other.problem.rows, &random);
      else // near an end of the type's range, every other step would wrap around
        for (int tries = 0; keys->count > 0 && tries < STEPS && !shift_keys(keys, &order, &random);)
          ++tries;
    }
  }
  return other;
}
