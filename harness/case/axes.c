#include "case/axes.h"

#include "data/keys.h"

#define NAMES(...)                                                                                           \
  .names = (const char *const[]) { __VA_ARGS__, NULL }
#define LEVELS(...)                                                                                          \
  .levels = (const int64_t[]){__VA_ARGS__}, .level_count = COUNT_OF(((const int64_t[]){__VA_ARGS__}))
#define FIELD(name)                                                                                          \
  .field_offset = offsetof(sortlab_problem, name), .field_bytes = sizeof((sortlab_problem){0}.name)
#define COUNT(least, usual, most)                                                                            \
  .syntax = SYNTAX_COUNT, .lowest = (least), .fallback = (usual), .highest = (most)
#define SHARE                                                                                                \
  .syntax = SYNTAX_PERCENT, .fallback = WHOLE_SHARE / 2, LEVELS(3125, 37500, WHOLE_SHARE / 2, 96875)

#define AS_NAME(id, name) name,
static const char *const DISTRIBUTION_NAMES[] = {PATTERNS(AS_NAME) MODELS(AS_NAME) ADVERSARIES(AS_NAME) NULL};
static const name_parameter DISTRIBUTION_PARAMETERS[DIST_COUNT] = {
    [DIST_FEW_UNIQUE] = {"the number of distinct keys", 1, 20, 1e12, .is_whole = true},
    [DIST_ZIPF] = {"the exponent", 0.1, 1, 8},
    [DIST_HEAVY] = {"the per cent of keys that are equal", 0, 50, 100},
    [DIST_SPAN] = {"the greatest key less the least", 1, 65536, 1e12, .is_whole = true},
    [DIST_BELOW] = {"the limit", 1, 256, 1e12, .is_whole = true},
    [DIST_SPLATS] = {"the number of screen tiles", 1, 8160, 1e6, .is_whole = true},
    [DIST_ZIPF_IDS] = {"the number of ids", 1, 1e7, 1e12, .is_whole = true},
    [DIST_RMAT] = {"log2 of the number of vertices", 1, 22, 32, .is_whole = true},
    [DIST_TIMESTAMPS] = {"the per cent of zeros", 0, 1, 100},
    [DIST_MASKED_LOGITS] = {"the per cent that are masked", 0, 99, 100},
    [DIST_CLUSTERED_IDS] = {"the number of clusters", 1, 1000, 1e9, .is_whole = true},
    [DIST_SENTINELS] = {"the per cent of sentinels", 0, 5, 100}};
static const name_parameter LENGTH_PARAMETERS[LENGTHS_COUNT] = {
    [LENGTHS_FIXED] = {"the length", 1, 256, 1e12, .is_whole = true},
    [LENGTHS_UNIFORM] = {"the greatest length", 1, 16, 1e12, .is_whole = true},
    [LENGTHS_LOGNORMAL] = {"the mean of the length's logarithm", 0, 3, 20},
    [LENGTHS_INVERSE] = {"the greatest length", 1, 65536, 1e12, .is_whole = true},
    [LENGTHS_RMAT] = {"the mean degree", 1, 16, 1e6, .is_whole = true},
    [LENGTHS_ONE_LONG] = {"the greatest length of the short segments", 1, 64, 1e12, .is_whole = true},
    [LENGTHS_MOSTLY_EMPTY] = {"the per cent that are empty", 0, 90, 99.9}};
static const name_parameter TEXT_PARAMETERS[TEXT_COUNT] = {
    [TEXT_BYTES] = {"the greatest length", 0, 12, 1e6, .is_whole = true},
    [TEXT_PREFIX] = {"the length of the common prefix", 0, 100, 1e6, .is_whole = true},
    [TEXT_ONE_LONG] = {"the length of the long string", 1, 1e6, 1e12, .is_whole = true},
    [TEXT_WORDS] = {"the greatest length", 1, 43, 1e6, .is_whole = true}};
static const char *const STORED_VALUES[] = {"same", "u32", "u64", NULL};

static bool is_generated(const test_case *c) { return !c->data; }
static bool has_one_key_type(const test_case *c) { return !c->data || !c->data->options.order_by; }
static bool has_strings(const test_case *c) { return c->at[AXIS_STRINGS] > STRINGS_NONE; }
static bool has_one_source(const test_case *c) { return !c->data || c->data->file_count == 1; }
static bool has_wide_values(const test_case *c) { return c->at[AXIS_VALUE] == SORTLAB_VALUE_U64; }
static bool has_counter(const test_case *c) { return c->at[AXIS_VALUE] == SORTLAB_VALUE_COUNTER; }
static bool has_records(const test_case *c) { return c->at[AXIS_VALUE] == SORTLAB_VALUE_RECORD; }
static bool has_segments(const test_case *c) { return c->at[AXIS_SEGMENTS] > LENGTHS_NONE; }
static bool is_misaligned(const test_case *c) { return c->at[AXIS_MISALIGN] > 0; }

static void place_key(sortlab_problem *p, int64_t key) {
  p->key_bytes = key == SORTLAB_USER ? user_key->bytes : 0;
  p->key_alignment = key == SORTLAB_USER ? user_key->alignment : 0;
}

static void place_bits(sortlab_problem *p, int64_t range) {
  p->has_bit_range = range != ALL_BITS;
  p->begin_bit = p->has_bit_range ? bit_range_begin(range) : 0;
  p->end_bit = p->has_bit_range ? bit_range_end(range) : 0;
}

static void place_segments(sortlab_problem *p, int64_t kind) {
  p->features |= kind == LENGTHS_NONE ? 0 : SORTLAB_SEGMENTED;
}

// Every segment has k slots, however short it is, so a large k would make the output dwarf the input.
static int64_t fit_k(int64_t k, const test_case *c) {
  enum { MOST_WITH_SEGMENTS = 70 };
  return has_segments(c) && k > MOST_WITH_SEGMENTS ? k % MOST_WITH_SEGMENTS : k;
}

// The levels are for 32-bit keys. Other widths get ranges that are in the same places.
static int64_t fit_bits(int64_t range, const test_case *c) {
  const int bytes = sortlab_key_bytes((sortlab_key)c->at[AXIS_KEY]);
  return range == ALL_BITS
             ? ALL_BITS
             : BIT_RANGE(bit_range_begin(range) * bytes / 4, (bit_range_end(range) * bytes + 3) / 4);
}

const axis_info AXES[AXIS_COUNT] = {
    [AXIS_OP] = {"op", "op", "the operation", .names = OPERATION_NAMES, FIELD(op)},
    [AXIS_KEY] = {"key", "key", "the key type", .fallback = SORTLAB_U32, .lowest = SORTLAB_I8,
                  .names = KEY_NAMES, .level_count = SORTLAB_USER, .applies = has_one_key_type, FIELD(key),
                  .place = place_key, .varies_freely = true},
    [AXIS_VALUE] = {"value", "value", "what travels with each key",
                    NAMES("none", "u32", "u64", "index", "index64", "counter", "record"), FIELD(value),
                    .varies_freely = true},
    [AXIS_N] = {"n", "n", "items in a row", COUNT(0, NOT_APPLICABLE, MAX_ITEMS), FIELD(n)},
    [AXIS_ROWS] = {"rows", "rows", "rows sorted independently", COUNT(0, 1, MAX_ITEMS), FIELD(rows),
                   LEVELS(1, 2, 5)},
    [AXIS_DIST] = {"dist", "dist", "the input distribution", .names = DISTRIBUTION_NAMES,
                   .parameters = DISTRIBUTION_PARAMETERS, .applies = is_generated,
                   .level_count = DIST_FIRST_MODEL},
    [AXIS_ORDER] = {"order", "order", "the direction", NAMES("asc", "desc"), .is_optional = true,
                    .applies = has_one_key_type, FIELD(descending), .varies_freely = true},
    [AXIS_BITS] = {"bits", "bits", "sort integers by bits B:E alone", SYNTAX_BITS, .is_optional = true,
                   .place = place_bits,
                   LEVELS(ALL_BITS, BIT_RANGE(0, 32), BIT_RANGE(0, 13), BIT_RANGE(8, 32), BIT_RANGE(5, 27),
                          BIT_RANGE(31, 32)),
                   .fit = fit_bits},
    [AXIS_LEFT] = {"left", "left", "merge: per cent of the items on the left", SHARE, .is_optional = true,
                   .applies = has_one_source},
    [AXIS_SELECT] = {"select", "select", "partition: per cent to select", SHARE, .is_optional = true},
    [AXIS_SEGMENTS] = {"segments", "segments", "ragged rows with these lengths, and --total items in all",
                       NAMES("none", "file", "fixed", "uniform", "lognormal", "inverse", "rmat", "one_long",
                             "mostly_empty", "mixed"),
                       .parameters = LENGTH_PARAMETERS, .is_optional = true, .place = place_segments,
                       LEVELS(LENGTHS_NONE, LENGTHS_MIXED, LENGTHS_ONE_LONG)},
    [AXIS_OFFSET_TYPE] = {"offset-type", "offset_type", "--segments: the type of the offsets",
                          NAMES("i32", "i64"), .applies = has_segments, FIELD(wide_offsets),
                          .varies_freely = true},
    [AXIS_K] = {"k", "k", "top_k: how many items to keep of each row", COUNT(0, 8, MAX_ITEMS),
                .is_optional = true, .is_needed_by_apply = true, FIELD(k), LEVELS(1, 8, 23, 50, 300, 1500),
                .fit = fit_k, .varies_freely = true},
    [AXIS_WINNERS] = {"winners", "winners", "top_k: whether the result may come in any order",
                      NAMES("sorted", "unordered"), .is_optional = true, FIELD(unordered)},
    [AXIS_SEED] = {"seed", "seed", "seeds the input, a variant's sample and the emulator's schedule",
                   COUNT(0, 1, INT64_MAX), FIELD(seed)},
    [AXIS_COMPARATOR] = {"comparator", "comparator",
                         "sort: compare u32 keys, or the table entries they index", NAMES("plain", "table"),
                         .is_optional = true, FIELD(comparator)},
    [AXIS_BY] = {"by", "by", "partition: what selects an item", NAMES("predicate", "flags"),
                 .is_optional = true, FIELD(select_by), .varies_freely = true},
    [AXIS_DISCARD] = {"discard", "discard", "merge, partition: an output to drop",
                      NAMES("none", "keys", "values", "selected", "rejected"), .is_optional = true,
                      FIELD(discard)},
    [AXIS_LEFT_KEY] = {"left-key", "left_key", "merge: a narrower key type on the left", .names = KEY_NAMES,
                       .level_count = SORTLAB_USER, .is_optional = true, .applies = is_generated,
                       FIELD(left_key)},
    [AXIS_RIGHT_KEY] = {"right-key", "right_key", "merge: the same on the right", .names = KEY_NAMES,
                        .level_count = SORTLAB_USER, .is_optional = true, .applies = is_generated,
                        FIELD(right_key)},
    [AXIS_LEFT_VALUE] = {"left-value", "left_value", "merge into u64 values: the type on the left",
                         .names = STORED_VALUES, .is_optional = true, .applies = has_wide_values,
                         FIELD(left_value)},
    [AXIS_RIGHT_VALUE] = {"right-value", "right_value", "merge into u64 values: the type on the right",
                          .names = STORED_VALUES, .is_optional = true, .applies = has_wide_values,
                          FIELD(right_value)},
    [AXIS_START] = {"start", "start", "--value counter: the first value", COUNT(0, 0, UINT32_MAX),
                    .applies = has_counter, FIELD(counter_start), LEVELS(0, 7, UINT32_MAX),
                    .varies_freely = true},
    [AXIS_STEP] = {"step", "step", "--value counter: the step; 0 for a constant", COUNT(0, 1, UINT32_MAX),
                   .applies = has_counter, FIELD(counter_step), LEVELS(0, 1, 3, UINT32_MAX)},
    [AXIS_RECORD_BYTES] = {"record-bytes", "record_bytes", "--value record: the size, a multiple of 4",
                           COUNT(4, 64, 1024), .applies = has_records, FIELD(record_bytes),
                           LEVELS(4, 8, 12, 16, 40), .varies_freely = true},
    [AXIS_OVERLAP] = {"overlap", "overlap", "merge: whether one side comes wholly before the other",
                      NAMES("full", "left_first", "right_first"), .is_optional = true},
    [AXIS_MISALIGN] = {"misalign", "misalign", "shift each buffer by this many items", COUNT(0, 0, 15),
                       LEVELS(0, 1, 2, 7), .varies_freely = true},
    [AXIS_SHIFTED] = {"shifted", "shifted", "--misalign: the one buffer to shift",
                      NAMES("all", "keys_in", "values_in", "right_keys", "right_values", "flags", "table",
                            "offsets", "keys_out", "values_out", "rejected_keys", "rejected_values"),
                      .applies = is_misaligned, .level_count = 1},
    [AXIS_COLUMNS] = {"columns", "columns", "order_by: how many columns the table has",
                      COUNT(1, 3, SORTLAB_MOST_COLUMNS), .is_optional = true, .applies = is_generated,
                      LEVELS(1, 2, 3, 6, SORTLAB_MOST_COLUMNS), .varies_freely = true},
    [AXIS_SCHEMA] = {"schema", "schema",
                     "order_by: whether later columns are like the first, or drawn by --seed",
                     NAMES("same", "mixed", "lineitem"), .is_optional = true, .applies = is_generated,
                     LEVELS(SCHEMA_SAME, SCHEMA_MIXED), .varies_freely = true},
    [AXIS_STRINGS] = {"strings", "strings", "order_by: which columns hold strings",
                      NAMES("none", "first", "last", "all"), .is_optional = true, .applies = is_generated,
                      .varies_freely = true},
    [AXIS_TEXT] = {"text", "text", "--strings: what they are like",
                   NAMES("bytes", "prefix", "one_long", "words"), .parameters = TEXT_PARAMETERS,
                   .applies = has_strings,
                   LEVELS(TEXT_BYTES, WITH_PARAMETER(TEXT_BYTES, 2), WITH_PARAMETER(TEXT_PREFIX, 30),
                          WITH_PARAMETER(TEXT_ONE_LONG, 700), WITH_PARAMETER(TEXT_WORDS, 20)),
                   .varies_freely = true},
    [AXIS_NULLS] = {"nulls", "nulls", "order_by: per cent of the cells that are null", SYNTAX_PERCENT,
                    .is_optional = true, .applies = is_generated, LEVELS(0, 5 * PERCENT, WHOLE_SHARE / 2),
                    .varies_freely = true},
    [AXIS_TIES] = {"ties", "ties",
                   "order_by: per cent of the rows that share their leading cells with others",
                   SYNTAX_PERCENT, .is_optional = true, .applies = is_generated,
                   LEVELS(0, WHOLE_SHARE / 2, WHOLE_SHARE), .varies_freely = true},
    [AXIS_MODE] = {"mode", "mode", "time one launch, or many in a graph", NAMES("cold", "graph"),
                   LEVELS(MODE_COLD)},
};
