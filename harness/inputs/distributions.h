// Seeded inputs, the same on every machine. docs/experiments.md describes each distribution.
#ifndef INPUTS_DISTRIBUTIONS_H
#define INPUTS_DISTRIBUTIONS_H

#include "base/memory.h"
#include "inputs/key_request.h"

array generate_keys(key_request request);

// Items of random bytes; the width is a multiple of 4.
array generate_values(int64_t count, int width, uint64_t seed);

// Makes some items all zeros and some all ones, which a variant might use to mark an empty slot.
void add_extreme_values(array values, uint64_t seed);

#endif
