// The values of --dist. docs/experiments.md describes each, and inputs/distributions.c generates it.
#ifndef CASE_DISTRIBUTION_H
#define CASE_DISTRIBUTION_H

#define DISTRIBUTIONS(X)                                                                                     \
  X(UNIFORM, "uniform")                                                                                      \
  X(NORMAL, "normal") X(AND2, "and2") X(AND3, "and3") X(AND4, "and4") X(AND5, "and5")                        \
      X(CONSTANT, "constant") X(SORTED, "sorted") X(REVERSED, "reversed") X(ALMOST_SORTED, "almost_sorted")  \
          X(FEW_UNIQUE, "few_unique") X(ZIPF, "zipf") X(ROOT_DUP, "root_dup") X(STAGGERED, "staggered")      \
              X(ORGAN_PIPE, "organ_pipe") X(EXTREMES, "extremes") X(ZERO_ONE, "zero_one")                    \
                  X(CLUSTERED, "clustered") X(SEED_BITS, "seed_bits") X(MIXED, "mixed") X(DENSE, "dense")    \
                      X(ONE_BYTE, "one_byte") X(HEAVY, "heavy") X(OUTLIER, "outlier")                        \
                          X(ONE_EXTREME, "one_extreme") X(SORTED_TIES, "sorted_ties")                        \
                              X(REVERSED_TIES, "reversed_ties") X(SORTED_BUT_FIRST, "sorted_but_first")      \
                                  X(SORTED_BUT_MIDDLE, "sorted_but_middle")                                  \
                                      X(SORTED_BUT_LAST, "sorted_but_last")                                  \
                                          X(REVERSED_BUT_FIRST, "reversed_but_first")                        \
                                              X(REVERSED_BUT_MIDDLE, "reversed_but_middle")                  \
                                                  X(REVERSED_BUT_LAST, "reversed_but_last")

#define AS_ENUMERATOR(id, name) DIST_##id,
typedef enum distribution { DISTRIBUTIONS(AS_ENUMERATOR) DIST_COUNT } distribution;
#undef AS_ENUMERATOR

#endif
