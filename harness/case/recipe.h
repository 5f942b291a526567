// A recipe: an input written as a short list of steps, such as recipe+span:20:2+zeros@every:32:1:5+sort:1024.
// It is a value of --dist or --segments, and works at any size. docs/search.md describes each step.
#ifndef CASE_RECIPE_H
#define CASE_RECIPE_H

#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

// What a number of a term means, which tells its range, and how the search draws it.
typedef enum number_kind {
  NO_NUMBER,
  A_LENGTH,  // of a part of the row; -d stands for n / d, and 0 for the whole row
  AN_OFFSET, // the same, but 0 is 0
  A_COUNT,
  A_WIDTH,   // in bits
  AN_ANCHOR, // 0 is the least key, 1 the greatest, 2 zero, 3 one, and any other a seeded key
  A_BYTE,
  A_PATTERN
} number_kind;

// clang-format off
typedef enum term_name {
  // Values for the chosen places.
  FILL_SPAN, FILL_RANGE, FILL_CLUSTERS, FILL_FIELD, FILL_SPARSE, FILL_SCALES, FILL_NANS, FILL_ZEROS,
  FILL_BYTES, FILL_BITS, FILL_COPY, FILL_LENGTH,
  // Moves within the chosen runs.
  MOVE_SORT, MOVE_REVERSE, MOVE_ROTATE, MOVE_DEAL,
  // The state in which the call is made, and the number of segments.
  STATE_JUNK, STATE_STALE, STATE_STARVE, STATE_RESIDENT, SEGMENT_COUNT,
  // Places.
  PLACE_ALL, PLACE_EVERY, PLACE_SHARE, PLACE_AT, PLACE_TAIL, PLACE_ROWS,
  TERM_COUNT
} term_name;
// clang-format on

enum { MOST_NUMBERS = 3, MOST_STEPS = 8 };

typedef struct term_info {
  const char *name;
  number_kind numbers[MOST_NUMBERS];
} term_info;

extern const term_info TERMS[TERM_COUNT];

typedef struct recipe_term {
  term_name name;
  int64_t numbers[MOST_NUMBERS];
} recipe_term;

typedef struct recipe_step {
  recipe_term action, place;
} recipe_step;

typedef struct recipe {
  recipe_step steps[MOST_STEPS];
  int count;
} recipe;

// The value that stands for a recipe on an axis. It is the same in every process, but only one that has
// called this can look it up.
int64_t recipe_value(const recipe *r);
bool is_recipe(int64_t value);
// Empty if the value is a plain name.
recipe recipe_of(int64_t value);

// The last step with this action, or null.
const recipe_term *recipe_find(const recipe *r, term_name action);
void recipe_drop_step(recipe *r, int index);

// The items that a length or an offset stands for in a row of n.
static inline int64_t offset_in(int64_t number, int64_t n) { return number < 0 ? n / -number : number; }
static inline int64_t length_in(int64_t number, int64_t n) {
  const int64_t length = number == 0 ? n : offset_in(number, n);
  return length > 0 ? length : 1;
}

bool spells_recipe(const char *item);
// Returns null, or what was expected where the text is wrong.
const char *recipe_parse(const char *item, recipe *r);
void recipe_format(text *to, const recipe *r);

#endif
