// Generating what a recipe describes.
#ifndef INPUTS_RECIPE_KEYS_H
#define INPUTS_RECIPE_KEYS_H

#include "base/memory.h"
#include "case/recipe.h"
#include "inputs/key_request.h"

// The keys start uniform, and each step then changes them. The two sides of a merge count as rows 0 and 1, so
// `first_row` is 1 for the right one. Lengths of segments are u64 keys, relative to `items`, and start at 0.
array recipe_keys(const recipe *r, key_request request, int64_t first_row);
array recipe_lengths(const recipe *r, int64_t count, int64_t items, uint64_t seed);

#endif
