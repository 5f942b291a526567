// Ragged rows, for the operations that take them.
#ifndef INPUTS_SEGMENTS_H
#define INPUTS_SEGMENTS_H

#include "inputs/input.h"

// These three do nothing for a case without segments. The number of segments follows from the case alone, so
// its two inputs have as many, at different offsets.
void segments_complete_problem(const test_case *c, sortlab_problem *p);
const char *segments_conflict(const test_case *c, const sortlab_problem *p);
void segments_generate(const input_source *from, input *in);

typedef struct item_range {
  int64_t begin, end;
} item_range;

// The items of row or segment i.
static inline item_range input_range(const input *in, int64_t i) {
  const array offsets = in->arrays[SORTLAB_OFFSETS];
  return offsets.width > 0 ? (item_range){offset_at(offsets, i), offset_at(offsets, i + 1)}
                           : (item_range){i * in->problem.n, (i + 1) * in->problem.n};
}

// Stable sort of each row or segment of the input's shape.
void sort_ranges(const input *in, const ref_order *order, array keys, array values);

// The sum of term(length, k) over the rows or segments.
double sum_over_ranges(const input *in, double (*term)(double length, double k));

#endif
