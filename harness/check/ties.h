// Comparing items when ties may come in any order.
#ifndef CHECK_TIES_H
#define CHECK_TIES_H

#include "base/memory.h"
#include "ref.h"

// Keys with their values. Either array may be absent.
typedef struct item_arrays {
  array keys, values;
} item_arrays;

item_arrays items_between(item_arrays items, int64_t begin, int64_t end);

// These two compare the bits of keys and values, in the arrays that `actual` has. For the second, each item
// of the pool counts once.
bool items_are_same(item_arrays actual, item_arrays wanted);
bool items_are_among(item_arrays actual, item_arrays pool);

// The end of the run of sorted keys that tie with the one at `begin`.
int64_t end_of_ties(const ref_order *order, array keys, int64_t begin);

// A stable sort of a few items, which any thread may call.
void sort_items(const ref_order *order, item_arrays items);

#endif
