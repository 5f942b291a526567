#include "case/grammar.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct parser {
  const axis_info *info;
  origin where;
  const char *item, *next;
  value_list *into;
} parser;

static _Noreturn void reject(const parser *p, const char *expected) {
  fail_at(p->where, "bad value '%s' for --%s: expected %s", p->item, p->info->option, expected);
}

static _Noreturn void reject_count(const parser *p) {
  reject(p, formatted("whole numbers from %" PRId64 " to %" PRId64
                      ", such as 40 or 2^20+1, or rising ranges such as 2..128, 8..64:8 or 2^16..2^28:4",
                      p->info->lowest, p->info->highest));
}

static bool skip(parser *p, const char *token) {
  const char *at = p->next + strspn(p->next, " \t");
  if (strncmp(at, token, strlen(token)) != 0)
    return false;
  p->next = at + strlen(token);
  return true;
}

// A run of digits, or -1 if there is none or it overflows.
static int64_t read_digits(parser *p) {
  skip(p, "");
  int64_t number = isdigit((unsigned char)*p->next) ? 0 : -1;
  for (; isdigit((unsigned char)*p->next); ++p->next)
    if (__builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, *p->next - '0', &number))
      return -1;
  return number;
}

// Reads 40, 2^20 or 2^20-1. `exponent` is set for a bare power, and is otherwise -1.
static int64_t read_count(parser *p, int *exponent) {
  int64_t count = read_digits(p);
  *exponent = -1;
  if (count == 2 && skip(p, "^")) {
    const int64_t power = read_digits(p);
    const int sign = skip(p, "+") ? 1 : skip(p, "-") ? -1 : 0;
    const int64_t offset = sign ? read_digits(p) : 0;
    if (power < 0 || power > 62 || offset < 0 || offset > MAX_ITEMS)
      reject_count(p);
    count = ((int64_t)1 << power) + sign * offset;
    *exponent = sign ? -1 : (int)power;
  }
  if (count < p->info->lowest || count > p->info->highest)
    reject_count(p);
  return count;
}

static _Noreturn void reject_length(const parser *p) {
  fail_at(p->where, "'%s' gives --%s more than the limit of %d values", p->item, p->info->option,
          MAX_AXIS_VALUES);
}

static void add(parser *p, int64_t value) {
  if (p->into->count == MAX_AXIS_VALUES)
    reject_length(p);
  APPEND(p->into->values, p->into->count, value);
}

static void parse_counts(parser *p) {
  int first_exponent, last_exponent = -1;
  int64_t first = read_count(p, &first_exponent), last = first, step = 1;
  if (skip(p, "..")) {
    last = read_count(p, &last_exponent);
    step = skip(p, ":") ? read_digits(p) : 1;
  }
  if (*p->next || last < first || step < 1)
    reject_count(p);
  const bool powers = first_exponent >= 0 && last_exponent >= 0;
  if (powers) {
    first = first_exponent;
    last = last_exponent;
  }
  if ((last - first) / step >= MAX_AXIS_VALUES - p->into->count)
    reject_length(p);
  for (int64_t i = 0; i <= (last - first) / step; ++i)
    add(p, powers ? (int64_t)1 << (first + i * step) : first + i * step);
}

static int64_t read_percent(parser *p) {
  const int64_t whole = read_digits(p);
  int64_t share = whole >= 0 && whole <= 100 ? whole * PERCENT : -1;
  if (share >= 0 && p->next[0] == '.' && isdigit((unsigned char)p->next[1]))
    for (int unit = PERCENT / 10; isdigit((unsigned char)*++p->next) && unit > 0; unit /= 10)
      share += (int64_t)unit * (*p->next - '0');
  skip(p, "%");
  return share <= WHOLE_SHARE ? share : -1;
}

static void parse_percents(parser *p) {
  int64_t first = read_percent(p), last = first, step = PERCENT;
  if (skip(p, "..")) {
    last = read_percent(p);
    step = skip(p, ":") ? read_percent(p) : step;
  }
  if (*p->next || first < 0 || last < first || step < 1)
    reject(
        p,
        "a percentage from 0 to 100 with up to three decimals, such as 54.4, or a range such as 0..100:25");
  for (int64_t share = first; share <= last; share += step)
    add(p, share);
}

static void parse_bits(parser *p) {
  if (strcasecmp(p->item, "all") == 0) {
    add(p, ALL_BITS);
    return;
  }
  const int64_t begin = read_digits(p), end = skip(p, ":") ? read_digits(p) : -1;
  if (*p->next || begin < 0 || end < begin || end > 128)
    reject(p, "'all', or B:E with 0 <= B <= E <= the bits in a key, such as 8:32");
  add(p, BIT_RANGE(begin, end));
}

// The usual number is the same case as none at all.
static int64_t read_parameter(parser *p, int name, const char *digits) {
  const name_parameter *taken = &p->info->parameters[name];
  if (!taken->meaning)
    reject(p, formatted("%s alone, since it takes no parameter", p->info->names[name]));
  char *end;
  const double number = strtod(digits, &end);
  if (end == digits || *end || !(number >= taken->lowest && number <= taken->highest) ||
      (taken->is_whole && number != floor(number)) ||
      axis_parameter(p->info, WITH_PARAMETER(name, number)) != number)
    reject(p, formatted("%s after the colon: a %s from %g to %g", taken->meaning,
                        taken->is_whole ? "whole number" : "number with up to three decimals", taken->lowest,
                        taken->highest));
  return number == taken->usual ? name : WITH_PARAMETER(name, number);
}

static void parse_recipe(parser *p) {
  recipe r;
  const char *expected = recipe_parse(p->item, &r);
  if (expected)
    reject(p, expected);
  add(p, recipe_value(&r));
}

static void parse_name(parser *p) {
  const char *const *names = p->info->names + p->info->lowest;
  const char *colon = p->info->parameters ? strchr(p->item, ':') : NULL;
  char *name = formatted("%.*s", (int)(colon ? (size_t)(colon - p->item) : strlen(p->item)), p->item);
  const int found = find_name(names, trim(name));
  if (found < 0)
    fail_unknown(p->where, formatted("--%s", p->info->option), name, names);
  free(name);
  add(p, colon ? read_parameter(p, found, colon + 1) : p->info->lowest + found);
}

void axis_parse(const axis_info *info, const char *list, origin where, value_list *into) {
  static void (*const parsers[])(parser *) = {parse_name, parse_counts, parse_percents, parse_bits};
  char *copy = copy_string(list), *rest = copy;
  into->where = where;
  for (char *item; (item = strsep(&rest, ","));) {
    item = trim(item);
    (info->parameters && spells_recipe(item) ? parse_recipe : parsers[info->syntax])(
        &(parser){info, where, item, item, into});
  }
  free(copy);
}

int64_t axis_parse_one(const axis_info *info, const char *value, origin where) {
  value_list parsed = {0};
  axis_parse(info, value, where, &parsed);
  if (parsed.count != 1)
    fail_at(where, "expected one value for %s, not '%s'", info->option, value);
  const int64_t only = parsed.values[0];
  free(parsed.values);
  return only;
}

void axis_format(text *to, const axis_info *info, int64_t value) {
  if (info->parameters && is_recipe(value))
    recipe_format(to, (recipe[]){recipe_of(value)});
  else if (info->syntax == SYNTAX_NAME && value >> NAME_BITS)
    text_add(to, "%s:%.15g", info->names[name_in(value)], axis_parameter(info, value));
  else if (info->syntax == SYNTAX_NAME)
    text_add(to, "%s", info->names[value]);
  else if (info->syntax == SYNTAX_COUNT)
    text_add(to, "%" PRId64, value);
  else if (info->syntax == SYNTAX_PERCENT)
    text_add(to, "%g", (double)value / PERCENT);
  else if (value == ALL_BITS)
    text_add(to, "all");
  else
    text_add(to, "%d:%d", bit_range_begin(value), bit_range_end(value));
}
