// The values of --segments. docs/experiments.md describes each, and inputs/segments.c generates it.
#ifndef CASE_LENGTHS_H
#define CASE_LENGTHS_H

typedef enum length_kind {
  LENGTHS_NONE, // rows, not segments
  LENGTHS_FILE, // from --offsets
  LENGTHS_FIXED,
  LENGTHS_UNIFORM,
  LENGTHS_LOGNORMAL,
  LENGTHS_INVERSE,
  LENGTHS_RMAT,
  LENGTHS_ONE_LONG,
  LENGTHS_MOSTLY_EMPTY,
  LENGTHS_MIXED,
  LENGTHS_COUNT
} length_kind;

#endif
