#include "inputs/spoiled_input.h"

#include "base/random.h"
#include "data/keys.h"

#include <string.h>

static bool has_table(const input *in) { return in->problem.comparator == SORTLAB_COMPARE_TABLE; }

bool input_can_be_spoiled(const input *in) {
  return sortlab_is_segmented(&in->problem) || has_table(in) || sortlab_has_strings(&in->problem) ||
         OPERATIONS[in->problem.op]->takes_sorted;
}

// Bad places lie at the ends, or next to a multiple of a likely tile, as often as anywhere else.
static int64_t any_place(random_stream *random, int64_t count) {
  const int64_t anywhere = random_below(random, count), tile = (int64_t)32 << random_below(random, 5);
  const int64_t places[] = {0, count - 1, anywhere, anywhere / tile * tile};
  return places[random_below(random, COUNT_OF(places))];
}

// Calls `spoil` for one item, for a few, or for all.
static void spoil_items(array items, int64_t limit, random_stream *random,
                        void (*spoil)(array, int64_t, int64_t, random_stream *)) {
  const int64_t counts[] = {1, 1, 5, items.count}, count = counts[random_below(random, COUNT_OF(counts))];
  for (int64_t i = 0; i < count && items.count > 0; ++i)
    spoil(items, count == items.count ? i : any_place(random, items.count), limit, random);
}

// Numbers within the limit make segments overlap, which can overflow a list of them.
static void spoil_number(array numbers, int64_t i, int64_t limit, random_stream *random) {
  const int64_t extreme = numbers.width == 4 ? INT32_MAX : INT64_MAX;
  const int64_t within = random_below(random, limit + 1), any = (int64_t)random_word(random);
  const int64_t choices[] = {0,         limit, within,  within,       within % 700,
                             limit + 1, -1,    extreme, -extreme - 1, any};
  memcpy(array_at(numbers, i), &choices[random_below(random, COUNT_OF(choices))], (size_t)numbers.width);
}

// Any spoiled offset may begin a segment that covers all items, and a right variant may work through each of
// those. So in a large input only a stretch of the offsets is spoiled.
static void spoil_offsets(array offsets, int64_t limit, random_stream *random) {
  enum { MOST_COVERED = 1 << 30, SHORTEST_STRETCH = 16 };
  const int64_t stretch = SHORTEST_STRETCH + MOST_COVERED / (limit + 1);
  if (offsets.count > stretch) {
    const int64_t first = any_place(random, offsets.count - stretch + 1);
    offsets = array_view(offsets, first, first + stretch);
  }
  spoil_items(offsets, limit, random, spoil_number);
}

static void swap_keys(array keys, int64_t i, int64_t limit, random_stream *random) {
  const int64_t other = random_below(random, 2) ? (i + 1) % limit : random_below(random, limit);
  char held[SORTLAB_MOST_KEY_BYTES];
  memcpy(held, array_at(keys, other), (size_t)keys.width);
  memmove(array_at(keys, other), array_at(keys, i), (size_t)keys.width);
  memcpy(array_at(keys, i), held, (size_t)keys.width);
}

// A number takes any bits, all ones, which is a NaN among floats, or the place of another. A user's
// comparator may not be able to take any bits, so its keys are only swapped.
static void spoil_key(array keys, int64_t i, int64_t limit, random_stream *random) {
  const int64_t kind = random_below(random, 4);
  if (kind > 1)
    swap_keys(keys, i, limit, random);
  else
    key_store(keys, i,
              kind == 0 ? (key_pattern)random_word(random) << 64 | random_word(random) : ~(key_pattern)0);
}

// A wholly reversed or rotated input passes most local checks, but sends a search the wrong way.
static void spoil_order(array keys, bool are_numbers, random_stream *random) {
  const int64_t kind = random_below(random, 6), turn = keys.count > 0 ? any_place(random, keys.count) : 0;
  if (kind < 2)
    array_reverse(keys);
  if (kind == 1) {
    array_reverse(array_view(keys, 0, turn));
    array_reverse(array_view(keys, turn, keys.count));
  }
  if (kind > 1)
    spoil_items(keys, keys.count, random, are_numbers ? spoil_key : swap_keys);
}

input input_spoiled(const input *valid, uint64_t seed) {
  random_stream random = {seed};
  const input in = input_copy(valid);
  const int64_t which = random_below(&random, 3); // the first thing that can be spoiled, the second, or both
  if (sortlab_is_segmented(&in.problem) && (which != 1 || !has_table(&in)))
    spoil_offsets(in.arrays[SORTLAB_OFFSETS], in.problem.n, &random);
  if (has_table(&in) && (which != 0 || !sortlab_is_segmented(&in.problem)))
    spoil_items(in.arrays[SORTLAB_KEYS_IN], in.problem.table_entries, &random, spoil_number);
  for (int right = 0; OPERATIONS[in.problem.op]->takes_sorted && right < 2; ++right)
    if (which != !right)
      spoil_order(in.arrays[keys_role(right)], in.problem.key != SORTLAB_USER, &random);
  for (int i = 0; i < in.problem.column_count; ++i)
    if (in.problem.columns[i].key == SORTLAB_STRING && (which == 0 || random_below(&random, 3) > 0))
      spoil_offsets(in.arrays[sortlab_column_role(i, SORTLAB_COLUMN_OFFSETS)], in.problem.columns[i].bytes,
                    &random);
  return in;
}

static uint64_t error_word(sortlab_input_error kind, int64_t position) {
  return ~((uint64_t)kind << SORTLAB_ERROR_POSITION_BITS | (uint64_t)position);
}

// -1 if there is none.
static int64_t first_bad_offset(array offsets, int64_t limit) {
  for (int64_t i = 0; i < offsets.count; ++i)
    if (offset_at(offsets, i) < (i > 0 ? offset_at(offsets, i - 1) : 0) || offset_at(offsets, i) > limit)
      return i;
  return -1;
}

uint64_t input_first_error(const input *in) {
  const array offsets = in->arrays[SORTLAB_OFFSETS], keys = in->arrays[SORTLAB_KEYS_IN];
  if (first_bad_offset(offsets, in->problem.n) >= 0)
    return error_word(SORTLAB_BAD_OFFSET, first_bad_offset(offsets, in->problem.n));
  for (int i = 0; i < in->problem.column_count && in->problem.n > 0; ++i) {
    const int64_t bad = first_bad_offset(in->arrays[sortlab_column_role(i, SORTLAB_COLUMN_OFFSETS)],
                                         in->problem.columns[i].bytes);
    if (bad >= 0)
      return error_word(SORTLAB_BAD_STRING_OFFSET, (int64_t)i << SORTLAB_ERROR_COLUMN_SHIFT | bad);
  }
  for (int right = 0; OPERATIONS[in->problem.op]->takes_sorted && right < 2; ++right) {
    const ref_order order = input_order(in, sortlab_input_side(&in->problem, right).key);
    const array side = in->arrays[keys_role(right)];
    for (int64_t i = 1; i < side.count; ++i)
      if (ref_compare(&order, array_at(side, i - 1), array_at(side, i)) > 0)
        return error_word(right ? SORTLAB_UNSORTED_RIGHT : SORTLAB_UNSORTED_LEFT, i);
  }
  const int64_t first = offsets.count > 0 ? offset_at(offsets, 0) : 0,
                end = offsets.count > 0 ? last_offset(offsets) : keys.count;
  for (int64_t i = first; has_table(in) && i < end; ++i)
    if (((const uint32_t *)keys.data)[i] >= in->problem.table_entries)
      return error_word(SORTLAB_BAD_TABLE_INDEX, i);
  return 0;
}
