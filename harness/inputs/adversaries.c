#include "inputs/adversaries.h"

#include "base/random.h"
#include "data/keys.h"

// Where an unseeded stratified sample looks; sample_place in algos/primitives/splitters.cuh is the same.
static int64_t sampled_place(uint32_t i, int strata_bits, int64_t count) {
  const uint32_t mixed = (i + 1) * 0x9E3779B1U, hash = (mixed ^ mixed >> 15) * 0x85EBCA6BU;
  return (int64_t)((key_pattern)count * (i << (32 - strata_bits) | hash >> strata_bits) >> 32);
}

static void zero_sampled_places(array row) {
  enum { FEWEST_BITS = 5, MOST_BITS = 12 };
  for (int bits = FEWEST_BITS; bits <= MOST_BITS && 4 << bits <= row.count; ++bits)
    for (uint32_t i = 0; i < 1U << bits; ++i)
      key_store(row, sampled_place(i, bits, row.count), 0);
}

// A fraction of 2^64, whose leading bits become the key's.
static uint64_t adverse_bits(const key_request *r, int64_t item) {
  random_stream random = {random_at(r->seed, (uint64_t)item)};
  const uint64_t word = random_word(&random);
  if (r->dist == DIST_COMB) // evenly spread in the leading 12 bits, but with the next 8 all zero
    return word & 0xFFF00FFFFFFFFFFFU;
  if (r->dist == DIST_FAR_CLUSTERS) // a cluster for each 500 keys, within which the leading bits are the same
    return random_at(r->palette_seed, (uint64_t)random_below(&random, r->n / 500 + 2)) ^
           word >> (sortlab_key_bytes(r->type) >= 8 ? 28 : 5 * sortlab_key_bytes(r->type));
  return word;
}

void fill_with_adversary(const key_request *r, array keys) {
  const int bits = 8 * keys.width;
  // Without the leading bit of its exponent, a float is finite.
  const key_pattern dropped = sortlab_key_is_float(r->type) ? (key_pattern)1 << (bits - 2) : 0;
#pragma omp parallel for if (keys.count >= PARALLEL_FROM)
  for (int64_t item = 0; item < keys.count; ++item)
    key_store(keys, item, (key_pattern)adverse_bits(r, item) << 64 >> (128 - bits) & ~dropped);
  for (int64_t row = 0; r->dist == DIST_SPIKED_SAMPLE && row < r->rows; ++row)
    zero_sampled_places(array_view(keys, row * r->n, (row + 1) * r->n));
}
