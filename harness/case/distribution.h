// The values of --dist. docs/experiments.md describes each, and inputs/ generates it.
#ifndef CASE_DISTRIBUTION_H
#define CASE_DISTRIBUTION_H

#include <stdbool.h>
#include <stdint.h>

// clang-format off
#define PATTERNS(X) \
  X(UNIFORM, "uniform") X(NORMAL, "normal") X(AND2, "and2") X(AND3, "and3") X(AND4, "and4") X(AND5, "and5") \
  X(CONSTANT, "constant") X(SORTED, "sorted") X(REVERSED, "reversed") X(ALMOST_SORTED, "almost_sorted") \
  X(FEW_UNIQUE, "few_unique") X(ZIPF, "zipf") X(ROOT_DUP, "root_dup") X(STAGGERED, "staggered") \
  X(ORGAN_PIPE, "organ_pipe") X(EXTREMES, "extremes") X(ZERO_ONE, "zero_one") X(CLUSTERED, "clustered") \
  X(SEED_BITS, "seed_bits") X(MIXED, "mixed") X(DENSE, "dense") X(ONE_BYTE, "one_byte") X(HEAVY, "heavy") \
  X(OUTLIER, "outlier") X(ONE_EXTREME, "one_extreme") X(SORTED_TIES, "sorted_ties") \
  X(REVERSED_TIES, "reversed_ties") X(SORTED_BUT_FIRST, "sorted_but_first") \
  X(SORTED_BUT_MIDDLE, "sorted_but_middle") X(SORTED_BUT_LAST, "sorted_but_last") \
  X(REVERSED_BUT_FIRST, "reversed_but_first") X(REVERSED_BUT_MIDDLE, "reversed_but_middle") \
  X(REVERSED_BUT_LAST, "reversed_but_last") X(SORTED_BUT_EXTREME, "sorted_but_extreme") \
  X(FIRST_ROW_SORTED, "first_row_sorted") X(LATE_OUTLIER, "late_outlier") X(OUTER_BYTES, "outer_bytes") \
  X(LOW_HALF, "low_half") X(SPAN, "span")

// Synthetic models of the keys that applications sort.
#define MODELS(X) \
  X(BELOW, "below") X(SPLATS, "splats") X(MORTON, "morton") X(ZIPF_IDS, "zipf_ids") X(RMAT, "rmat") \
  X(PRICES, "prices") X(TIMESTAMPS, "timestamps") X(RELU, "relu") X(LOGITS, "logits") \
  X(MASKED_LOGITS, "masked_logits") X(CLUSTERED_IDS, "clustered_ids") X(SENTINELS, "sentinels")

// Inputs that are built against the heuristics of our own sorts.
#define ADVERSARIES(X) X(SPIKED_SAMPLE, "spiked_sample") X(COMB, "comb") X(FAR_CLUSTERS, "far_clusters")
// clang-format on

#define AS_ENUMERATOR(id, name) DIST_##id,
typedef enum distribution {
  PATTERNS(AS_ENUMERATOR) MODELS(AS_ENUMERATOR) ADVERSARIES(AS_ENUMERATOR) DIST_COUNT
} distribution;
#undef AS_ENUMERATOR

enum { DIST_FIRST_MODEL = DIST_BELOW, DIST_FIRST_ADVERSARY = DIST_SPIKED_SAMPLE };

static inline bool distribution_is_presorted(distribution d) {
  return d == DIST_SORTED || d == DIST_REVERSED || (d >= DIST_SORTED_TIES && d <= DIST_FIRST_ROW_SORTED);
}

// As float keys.
static inline bool distribution_has_nans(distribution d) {
  return d == DIST_EXTREMES || d == DIST_ONE_EXTREME || d == DIST_SORTED_BUT_EXTREME;
}

#endif
