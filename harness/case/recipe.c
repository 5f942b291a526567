#include "case/recipe.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { RECIPE_MARK = 0xFF }; // in the low byte of a value, where others have the number of their name
static const char PREFIX[] = "recipe";

const term_info TERMS[TERM_COUNT] = {[FILL_SPAN] = {"span", {A_WIDTH, AN_ANCHOR}},
                                     [FILL_RANGE] = {"range", {A_COUNT, AN_ANCHOR}},
                                     [FILL_CLUSTERS] = {"clusters", {A_COUNT, A_WIDTH}},
                                     [FILL_FIELD] = {"field", {A_WIDTH, A_WIDTH}},
                                     [FILL_SPARSE] = {"sparse"},
                                     [FILL_SCALES] = {"scales", {AN_ANCHOR}},
                                     [FILL_NANS] = {"nans"},
                                     [FILL_ZEROS] = {"zeros"},
                                     [FILL_BYTES] = {"bytes", {A_BYTE}},
                                     [FILL_BITS] = {"bits", {A_PATTERN}},
                                     [FILL_COPY] = {"copy", {A_LENGTH}},
                                     [FILL_LENGTH] = {"length", {AN_OFFSET, AN_OFFSET}},
                                     [MOVE_SORT] = {"sort", {A_LENGTH}},
                                     [MOVE_REVERSE] = {"reverse", {A_LENGTH}},
                                     [MOVE_ROTATE] = {"rotate", {A_LENGTH, AN_OFFSET}},
                                     [MOVE_DEAL] = {"deal", {A_LENGTH, A_LENGTH}},
                                     [STATE_JUNK] = {"junk", {A_BYTE}},
                                     [STATE_STALE] = {"stale"},
                                     [STATE_STARVE] = {"starve", {A_COUNT}},
                                     [STATE_RESIDENT] = {"resident", {A_COUNT}},
                                     [SEGMENT_COUNT] = {"count", {A_LENGTH}},
                                     [PLACE_ALL] = {"all"},
                                     [PLACE_EVERY] = {"every", {A_LENGTH, A_LENGTH, AN_OFFSET}},
                                     [PLACE_SHARE] = {"share", {A_COUNT, A_COUNT}},
                                     [PLACE_AT] = {"at", {AN_OFFSET, A_LENGTH}},
                                     [PLACE_TAIL] = {"tail", {A_LENGTH}},
                                     [PLACE_ROWS] = {"rows", {A_COUNT, AN_OFFSET}}};

static recipe *known;
static int known_count;
static map places; // of each value, 1 + its place among the known

int64_t recipe_value(const recipe *r) {
  text spelled = {0};
  recipe_format(&spelled, r);
  const int64_t value = (int64_t)(digest_string(0, spelled.chars) >> 1) | RECIPE_MARK;
  text_free(&spelled);
  if (!map_get(&places, (uint64_t)value)) {
    APPEND(known, known_count, *r);
    *map_at(&places, (uint64_t)value) = (uint64_t)known_count;
  }
  return value;
}

bool is_recipe(int64_t value) { return value >= 0 && (value & RECIPE_MARK) == RECIPE_MARK; }

recipe recipe_of(int64_t value) {
  const uint64_t place = map_get(&places, (uint64_t)value);
  return place ? known[place - 1] : (recipe){0};
}

const recipe_term *recipe_find(const recipe *r, term_name action) {
  for (int i = r->count - 1; i >= 0; --i)
    if (r->steps[i].action.name == action)
      return &r->steps[i].action;
  return NULL;
}

void recipe_drop_step(recipe *r, int index) {
  memmove(r->steps + index, r->steps + index + 1, (size_t)(--r->count - index) * sizeof(recipe_step));
}

bool spells_recipe(const char *item) { return strncasecmp(item, PREFIX, strlen(PREFIX)) == 0; }

static bool is_in_range(number_kind kind, int64_t number) {
  const int64_t most = (int64_t)1 << 40;
  const int64_t lowest[] = {[A_LENGTH] = -most, [AN_OFFSET] = -most, [A_COUNT] = 1, [A_PATTERN] = INT64_MIN};
  return number >= lowest[kind] && number <= (kind == A_PATTERN ? INT64_MAX
                                              : kind == A_BYTE  ? UINT8_MAX
                                              : kind == A_WIDTH ? 128
                                                                : most);
}

// Reads a term whose name lies in [first, end), and moves on past it.
static const char *parse_term(const char **next, term_name first, term_name end, recipe_term *t) {
  static const char *const meanings[] = {
      "",       "a length",     "an offset", "a count from 1", "a width from 0 to 128", "an anchor from 0",
      "a byte", "a bit pattern"};
  const size_t length = strcspn(*next, ":@+");
  for (t->name = first; t->name < end && (strlen(TERMS[t->name].name) != length ||
                                          strncasecmp(*next, TERMS[t->name].name, length) != 0);)
    ++t->name;
  text expected = {0};
  for (term_name name = first; t->name == end && name < end; ++name)
    text_add(&expected, "%s %s", name == first ? "one of these in a recipe:" : "", TERMS[name].name);
  *next += length;
  for (int i = 0; !expected.chars && i < MOST_NUMBERS && TERMS[t->name].numbers[i]; ++i) {
    char *after = NULL;
    errno = 0;
    t->numbers[i] = **next == ':' ? strtoll(*next + 1, &after, 10) : 0;
    if (!after || after == *next + 1 || errno || !is_in_range(TERMS[t->name].numbers[i], t->numbers[i]))
      text_add(&expected, "a colon and %s as number %d of '%s'", meanings[TERMS[t->name].numbers[i]], i + 1,
               TERMS[t->name].name);
    *next = after ? after : *next;
  }
  return expected.chars;
}

const char *recipe_parse(const char *item, recipe *r) {
  const char *next = item + strlen(PREFIX), *expected = NULL;
  for (*r = (recipe){0}; !expected && *next;) {
    if (*next++ != '+' || r->count == MOST_STEPS)
      return "a recipe of up to 8 steps, each after a +, such as recipe+span:20:2+zeros@every:32:1:5";
    recipe_step *s = &r->steps[r->count++];
    s->place.name = PLACE_ALL;
    expected = parse_term(&next, FILL_SPAN, PLACE_ALL, &s->action);
    if (!expected && *next == '@') {
      ++next;
      expected = parse_term(&next, PLACE_ALL, TERM_COUNT, &s->place);
    }
  }
  return expected;
}

static void format_term(text *to, char sign, const recipe_term *t) {
  text_add(to, "%c%s", sign, TERMS[t->name].name);
  for (int i = 0; i < MOST_NUMBERS && TERMS[t->name].numbers[i]; ++i)
    text_add(to, ":%" PRId64, t->numbers[i]);
}

void recipe_format(text *to, const recipe *r) {
  text_add(to, "%s", PREFIX);
  for (const recipe_step *s = r->steps; s < r->steps + r->count; ++s) {
    format_term(to, '+', &s->action);
    if (s->place.name != PLACE_ALL)
      format_term(to, '@', &s->place);
  }
}
