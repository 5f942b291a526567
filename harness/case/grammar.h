// How the values of an axis are spelled, alike on the command line, in .ini files and in results.
#ifndef CASE_GRAMMAR_H
#define CASE_GRAMMAR_H

#include "base/fail.h"
#include "base/text.h"
#include "case/axes.h"

enum { MAX_AXIS_VALUES = 1000000 };

typedef struct value_list {
  int64_t *values;
  int count;
  origin where;
} value_list;

// Appends the values of `list`, such as "8,40", "2..128" or "2^16..2^28:4".
void axis_parse(const axis_info *info, const char *list, origin where, value_list *into);

int64_t axis_parse_one(const axis_info *info, const char *value, origin where);

// Adds one value, spelled so that axis_parse reads it back.
void axis_format(text *to, const axis_info *info, int64_t value);

#endif
