#include "plan/axes.h"

#include "base/memory.h"
#include "inputs/distributions.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAMES(...)                                                                                           \
  .names = (const char *const[]) { __VA_ARGS__, NULL }

static const char *const KEYS[] = {"same", "i8",   "u8",  "i16",  "u16", "i32", "u32", "i64",
                                   "u64",  "i128", "f16", "bf16", "f32", "f64", NULL};
static const char *const STORED_VALUES[] = {"same", "u32", "u64", NULL};

const axis_info AXES[AXIS_COUNT] = {
    [AXIS_OP] = {"op", "op", "the operation", NAMES("sort", "merge", "partition")},
    [AXIS_KEY] = {"key", "key", "the key type", .fallback = SORTLAB_U32, .lowest = SORTLAB_I8, .names = KEYS},
    [AXIS_VALUE] = {"value", "value", "what travels with each key",
                    NAMES("none", "u32", "u64", "index", "index64", "counter", "record")},
    [AXIS_N] = {"n", "n", "items in a row", SYNTAX_COUNT, NOT_APPLICABLE, 0, MAX_ITEMS},
    [AXIS_ROWS] = {"rows", "rows", "rows sorted independently", SYNTAX_COUNT, 1, 0, MAX_ITEMS},
    [AXIS_DIST] = {"dist", "dist", "the input distribution", .names = DISTRIBUTION_NAMES},
    [AXIS_ORDER] = {"order", "order", "the direction", NAMES("asc", "desc")},
    [AXIS_BITS] = {"bits", "bits", "sort integers by bits B:E alone", SYNTAX_BITS},
    [AXIS_LEFT] = {"left", "left", "merge: per cent of the items on the left", SYNTAX_PERCENT,
                   (int64_t)50 * PERCENT},
    [AXIS_SELECT] = {"select", "select", "partition: per cent to select", SYNTAX_PERCENT,
                     (int64_t)50 * PERCENT},
    [AXIS_SEED] = {"seed", "seed", "seeds the input and the emulator's schedule", SYNTAX_COUNT, 1, 0,
                   INT64_MAX},
    [AXIS_COMPARATOR] = {"comparator", "comparator",
                         "sort: compare u32 keys, or the table entries they index", NAMES("plain", "table")},
    [AXIS_BY] = {"by", "by", "partition: what selects an item", NAMES("predicate", "flags")},
    [AXIS_DISCARD] = {"discard", "discard", "merge, partition: an output to drop",
                      NAMES("none", "keys", "values", "selected", "rejected")},
    [AXIS_LEFT_KEY] = {"left-key", "left_key", "merge: a narrower key type on the left", .names = KEYS},
    [AXIS_RIGHT_KEY] = {"right-key", "right_key", "merge: the same on the right", .names = KEYS},
    [AXIS_LEFT_VALUE] = {"left-value", "left_value", "merge into u64 values: the type on the left",
                         .names = STORED_VALUES},
    [AXIS_RIGHT_VALUE] = {"right-value", "right_value", "merge into u64 values: the type on the right",
                          .names = STORED_VALUES},
    [AXIS_START] = {"start", "start", "--value counter: the first value", SYNTAX_COUNT, 0, 0, UINT32_MAX},
    [AXIS_STEP] = {"step", "step", "--value counter: the step; 0 for a constant", SYNTAX_COUNT, 1, 0,
                   UINT32_MAX},
    [AXIS_RECORD_BYTES] = {"record-bytes", "record_bytes", "--value record: the size, a multiple of 4",
                           SYNTAX_COUNT, 64, 4, 1024},
    [AXIS_MISALIGN] = {"misalign", "misalign", "shift each buffer by this many items", SYNTAX_COUNT, 0, 0,
                       15},
    [AXIS_MODE] = {"mode", "mode", "time one launch, or many in a graph", NAMES("cold", "graph")},
};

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
  return share <= (int64_t)100 * PERCENT ? share : -1;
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
  add(p, bit_range((int)begin, (int)end));
}

static void parse_name(parser *p) {
  const char *const *names = p->info->names + p->info->lowest;
  const int found = find_name(names, p->item);
  if (found < 0)
    fail_unknown(p->where, formatted("--%s", p->info->option), p->item, names);
  add(p, p->info->lowest + found);
}

void axis_parse(const axis_info *info, const char *list, origin where, value_list *into) {
  static void (*const parsers[])(parser *) = {parse_name, parse_counts, parse_percents, parse_bits};
  char *copy = copy_string(list), *rest = copy;
  into->where = where;
  for (char *item; (item = strsep(&rest, ","));) {
    item = trim(item);
    parsers[info->syntax](&(parser){info, where, item, item, into});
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
  if (info->syntax == SYNTAX_NAME)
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
