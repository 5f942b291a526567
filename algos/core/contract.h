// The rules of sortlab.h as code, in C: which buffers a problem has, and which calls are valid. The variants,
// the harness and the Python peers all take them from here.
#ifndef SORTLAB_CORE_CONTRACT_H
#define SORTLAB_CORE_CONTRACT_H

#include "sortlab.h"

#include <string.h>

enum { SORTLAB_SCRATCH_ALIGNMENT = 256, SORTLAB_RECORD_ALIGNMENT = 4 };

// Copies as much of a caller's struct as both sides know, and zeroes the rest. The copy gets its own size.
static inline void sortlab_read_struct(void *to, uint32_t own_size, const void *from, uint32_t size) {
  memset(to, 0, own_size);
  memcpy(to, from, size < own_size ? size : own_size);
  memcpy(to, &own_size, sizeof own_size);
}

static inline sortlab_problem sortlab_read_problem(const sortlab_problem *given) {
  sortlab_problem problem;
  sortlab_read_struct(&problem, sizeof problem, given, given->size);
  return problem;
}

static inline sortlab_buffers sortlab_read_buffers(const sortlab_buffers *given) {
  sortlab_buffers buffers;
  sortlab_read_struct(&buffers, sizeof buffers, given, given->size);
  return buffers;
}

typedef enum sortlab_column_part {
  SORTLAB_COLUMN_DATA,
  SORTLAB_COLUMN_VALIDITY,
  SORTLAB_COLUMN_OFFSETS,
  SORTLAB_COLUMN_PARTS
} sortlab_column_part;

// The arrays of sortlab_buffers: the inputs, then the outputs.
typedef enum sortlab_role {
  SORTLAB_KEYS_IN,
  SORTLAB_VALUES_IN,
  SORTLAB_RIGHT_KEYS,
  SORTLAB_RIGHT_VALUES,
  SORTLAB_FLAGS,
  SORTLAB_TABLE,
  SORTLAB_OFFSETS,
  SORTLAB_FIRST_COLUMN, // each column has a role for each sortlab_column_part
  SORTLAB_KEYS_OUT = SORTLAB_FIRST_COLUMN + SORTLAB_COLUMN_PARTS * SORTLAB_MOST_COLUMNS,
  SORTLAB_VALUES_OUT,
  SORTLAB_REJECTED_KEYS,
  SORTLAB_REJECTED_VALUES,
  SORTLAB_SELECTED_COUNT,
  SORTLAB_ROLE_COUNT,
  SORTLAB_FIRST_OUTPUT = SORTLAB_KEYS_OUT
} sortlab_role;

static inline sortlab_role sortlab_column_role(int column, sortlab_column_part part) {
  return (sortlab_role)(SORTLAB_FIRST_COLUMN + SORTLAB_COLUMN_PARTS * column + part);
}

// For loops over the roles. It passes over those of the columns that the problem lacks.
static inline sortlab_role sortlab_next_role(const sortlab_problem *p, sortlab_role role) {
  const sortlab_role next = (sortlab_role)(role + 1);
  return next == sortlab_column_role(p->column_count, SORTLAB_COLUMN_DATA) ? SORTLAB_FIRST_OUTPUT : next;
}

typedef enum sortlab_content {
  SORTLAB_HOLDS_KEYS,
  SORTLAB_HOLDS_VALUES,
  SORTLAB_HOLDS_COLUMN,
  SORTLAB_HOLDS_INTEGERS // flags, table entries, offsets or a count
} sortlab_content;

typedef struct sortlab_role_info {
  size_t offset;             // in sortlab_buffers
  const char *field, *words; // its name in that struct, and in messages
  sortlab_content content;
} sortlab_role_info;

static inline const sortlab_role_info *sortlab_about(sortlab_role role) {
#define SORTLAB_FIELD(name) offsetof(sortlab_buffers, name), #name
#define SORTLAB_PART(i, name)                                                                                \
  { SORTLAB_FIELD(columns[i].name), "the " #name " of column " #i, SORTLAB_HOLDS_COLUMN }
#define SORTLAB_COLUMN(i) SORTLAB_PART(i, data), SORTLAB_PART(i, validity), SORTLAB_PART(i, offsets)
#define SORTLAB_COLUMNS(a, b, c, d) SORTLAB_COLUMN(a), SORTLAB_COLUMN(b), SORTLAB_COLUMN(c), SORTLAB_COLUMN(d)
  static const sortlab_role_info roles[SORTLAB_ROLE_COUNT] = {
      {SORTLAB_FIELD(keys_in), "the input keys", SORTLAB_HOLDS_KEYS},
      {SORTLAB_FIELD(values_in), "the input values", SORTLAB_HOLDS_VALUES},
      {SORTLAB_FIELD(right_keys), "the right keys", SORTLAB_HOLDS_KEYS},
      {SORTLAB_FIELD(right_values), "the right values", SORTLAB_HOLDS_VALUES},
      {SORTLAB_FIELD(flags), "the flags", SORTLAB_HOLDS_INTEGERS},
      {SORTLAB_FIELD(table), "the table", SORTLAB_HOLDS_INTEGERS},
      {SORTLAB_FIELD(offsets), "the offsets", SORTLAB_HOLDS_INTEGERS},
      SORTLAB_COLUMNS(0, 1, 2, 3),
      SORTLAB_COLUMNS(4, 5, 6, 7),
      SORTLAB_COLUMNS(8, 9, 10, 11),
      SORTLAB_COLUMNS(12, 13, 14, 15),
      {SORTLAB_FIELD(keys_out), "the keys", SORTLAB_HOLDS_KEYS},
      {SORTLAB_FIELD(values_out), "the values", SORTLAB_HOLDS_VALUES},
      {SORTLAB_FIELD(rejected_keys), "the rejected keys", SORTLAB_HOLDS_KEYS},
      {SORTLAB_FIELD(rejected_values), "the rejected values", SORTLAB_HOLDS_VALUES},
      {SORTLAB_FIELD(selected_count), "the selected count", SORTLAB_HOLDS_INTEGERS}};
#undef SORTLAB_COLUMNS
#undef SORTLAB_COLUMN
#undef SORTLAB_PART
#undef SORTLAB_FIELD
  return &roles[role];
}

static inline void *sortlab_get_buffer(const sortlab_buffers *buffers, sortlab_role role) {
  void *at;
  memcpy(&at, (const char *)buffers + sortlab_about(role)->offset, sizeof at);
  return at;
}

static inline void sortlab_set_buffer(sortlab_buffers *buffers, sortlab_role role, const void *at) {
  memcpy((char *)buffers + sortlab_about(role)->offset, &at, sizeof at);
}

// One array of a call.
typedef struct sortlab_array {
  int64_t count;   // the items that it has room for
  int width;       // of an item; 0 if the call has no such array
  sortlab_key key; // the type of its items, unless they are values
} sortlab_array;

static inline sortlab_array sortlab_array_of_keys(const sortlab_problem *p, int64_t count, sortlab_key key,
                                                  bool present) {
  const sortlab_array keys = {count,
                              !present              ? 0
                              : key == SORTLAB_USER ? p->key_bytes
                                                    : sortlab_key_bytes(key),
                              key};
  return keys;
}

static inline sortlab_array sortlab_array_of_values(int64_t count, int width, bool present) {
  const sortlab_array values = {count, present ? width : 0, SORTLAB_SAME_KEY};
  return values;
}

static inline sortlab_array sortlab_describe_column(const sortlab_problem *p, sortlab_role role) {
  const int index = (role - SORTLAB_FIRST_COLUMN) / SORTLAB_COLUMN_PARTS;
  const sortlab_column *column = &p->columns[index];
  const bool exists = p->op == SORTLAB_ORDER_BY && index < p->column_count,
             has_strings = exists && column->key == SORTLAB_STRING;
  const int64_t n = sortlab_items(p);
  switch ((role - SORTLAB_FIRST_COLUMN) % SORTLAB_COLUMN_PARTS) {
  case SORTLAB_COLUMN_DATA:
    return sortlab_array_of_keys(p, has_strings ? column->bytes : n, has_strings ? SORTLAB_U8 : column->key,
                                 exists);
  case SORTLAB_COLUMN_VALIDITY:
    return sortlab_array_of_keys(p, (n + 7) / 8, SORTLAB_U8, exists && column->has_validity);
  default:
    return sortlab_array_of_keys(p, n + 1, column->wide_offsets ? SORTLAB_I64 : SORTLAB_I32, has_strings);
  }
}

static inline sortlab_array sortlab_describe(const sortlab_problem *p, sortlab_layout layout,
                                             sortlab_role role) {
  if (role >= SORTLAB_FIRST_COLUMN && role < SORTLAB_FIRST_OUTPUT)
    return sortlab_describe_column(p, role);
  const bool has_keys = p->op != SORTLAB_ORDER_BY;
  const bool merge = p->op == SORTLAB_MERGE, partition = p->op == SORTLAB_PARTITION;
  const bool has_front = layout != SORTLAB_IN_PLACE && p->discard != SORTLAB_DISCARD_SELECTED;
  const bool has_rejected =
      partition && layout == SORTLAB_TWO_OUTPUTS && p->discard != SORTLAB_DISCARD_REJECTED;
  const int64_t items = sortlab_items(p), outputs = sortlab_output_items(p);
  const sortlab_side side = sortlab_input_side(p, role == SORTLAB_RIGHT_KEYS || role == SORTLAB_RIGHT_VALUES);
  switch (role) {
  case SORTLAB_KEYS_IN: return sortlab_array_of_keys(p, side.count, side.key, has_keys);
  case SORTLAB_VALUES_IN: return sortlab_array_of_values(side.count, side.value_bytes, true);
  case SORTLAB_RIGHT_KEYS: return sortlab_array_of_keys(p, side.count, side.key, merge);
  case SORTLAB_RIGHT_VALUES: return sortlab_array_of_values(side.count, side.value_bytes, merge);
  case SORTLAB_FLAGS:
    return sortlab_array_of_keys(p, items, SORTLAB_U8, partition && p->select_by == SORTLAB_BY_FLAGS);
  case SORTLAB_TABLE:
    return sortlab_array_of_keys(p, p->table_entries, SORTLAB_U32, p->comparator == SORTLAB_COMPARE_TABLE);
  case SORTLAB_OFFSETS:
    return sortlab_array_of_keys(p, p->segments + 1, p->wide_offsets ? SORTLAB_I64 : SORTLAB_I32,
                                 sortlab_is_segmented(p));
  case SORTLAB_KEYS_OUT:
    return sortlab_array_of_keys(p, outputs, p->key,
                                 has_keys && has_front && p->discard != SORTLAB_DISCARD_KEYS);
  case SORTLAB_VALUES_OUT:
    return sortlab_array_of_values(outputs, sortlab_value_bytes(p),
                                   has_front && p->discard != SORTLAB_DISCARD_VALUES);
  case SORTLAB_REJECTED_KEYS: return sortlab_array_of_keys(p, items, p->key, has_rejected);
  case SORTLAB_REJECTED_VALUES: return sortlab_array_of_values(items, sortlab_value_bytes(p), has_rejected);
  default: return sortlab_array_of_keys(p, 1, SORTLAB_I64, partition);
  }
}

// The rows of an array that has two dimensions, or -1 if it is flat.
static inline int64_t sortlab_rows_of(const sortlab_problem *p, sortlab_role role) {
  if (p->op == SORTLAB_TOP_K && role >= SORTLAB_FIRST_OUTPUT)
    return sortlab_ranges(p);
  const bool has_rows = (p->op == SORTLAB_SORT || p->op == SORTLAB_TOP_K) && !sortlab_is_segmented(p);
  return has_rows && role != SORTLAB_TABLE ? p->rows : -1;
}

static inline int sortlab_alignment(const sortlab_problem *p, sortlab_role role, int width) {
  const sortlab_content content = sortlab_about(role)->content;
  if (p->key == SORTLAB_USER && content == SORTLAB_HOLDS_KEYS)
    return p->key_alignment;
  return p->value == SORTLAB_VALUE_RECORD && content == SORTLAB_HOLDS_VALUES ? (int)SORTLAB_RECORD_ALIGNMENT
                                                                             : width;
}

// Whether every array that the problem needs is there and aligned, and no written one overlaps another.
static inline bool sortlab_buffers_are_valid(const sortlab_problem *p, const sortlab_buffers *buffers,
                                             sortlab_layout layout, size_t scratch_bytes) {
  struct {
    uintptr_t begin, end;
    bool written;
  } used[SORTLAB_ROLE_COUNT + 1];
  used[0].begin = (uintptr_t)buffers->scratch;
  used[0].end = used[0].begin + scratch_bytes;
  used[0].written = true;
  int count = scratch_bytes > 0;
  if ((uintptr_t)buffers->error % sizeof(uint64_t) != 0 ||
      (p->comparator == SORTLAB_COMPARE_TABLE && p->table_entries <= 0))
    return false;
  for (sortlab_role role = SORTLAB_KEYS_IN; role < SORTLAB_ROLE_COUNT; role = sortlab_next_role(p, role)) {
    const sortlab_array items = sortlab_describe(p, layout, role);
    if (items.count == 0 || items.width == 0)
      continue;
    const uintptr_t begin = (uintptr_t)sortlab_get_buffer(buffers, role);
    const uintptr_t end = begin + (uintptr_t)items.count * (uintptr_t)items.width;
    const bool written =
        role >= SORTLAB_FIRST_OUTPUT || (layout == SORTLAB_IN_PLACE && role <= SORTLAB_VALUES_IN);
    if (begin == 0 || begin % (uintptr_t)sortlab_alignment(p, role, items.width) != 0)
      return false;
    // No branch tells which of two buffers lies first, or the search would depend on their addresses.
    int overlaps = 0;
    for (int other = 0; other < count; ++other)
      overlaps += (written | used[other].written) & (begin < used[other].end) & (used[other].begin < end);
    if (overlaps > 0)
      return false;
    used[count].begin = begin;
    used[count].end = end;
    used[count++].written = written;
  }
  return true;
}

// Whether there is no item to write. A problem that is not empty, but has n = 0, is a top-k of empty
// segments.
static inline bool sortlab_is_empty(const sortlab_problem *p) {
  return sortlab_ranges(p) == 0 || (p->op == SORTLAB_TOP_K ? sortlab_top_k_slots(p) : p->n) == 0;
}

static inline bool sortlab_table_is_valid(const sortlab_problem *p) {
  bool is_valid = 0 < p->column_count && p->column_count <= SORTLAB_MOST_COLUMNS &&
                  (uint32_t)p->key <= SORTLAB_F64 && !p->descending &&
                  (p->value == SORTLAB_VALUE_INDEX || p->value == SORTLAB_VALUE_INDEX64);
  for (const sortlab_column *c = p->columns; is_valid && c < p->columns + p->column_count; ++c)
    is_valid = c->key == SORTLAB_STRING ? c->bytes >= 0 : c->key >= SORTLAB_I8 && c->key <= SORTLAB_F64;
  return is_valid;
}

// Whether the types are ones that sortlab.h defines.
static inline bool sortlab_types_are_known(const sortlab_problem *p) {
  const bool is_known_key =
      p->op == SORTLAB_ORDER_BY ? sortlab_table_is_valid(p)
      : p->key == SORTLAB_USER
          ? 0 < p->key_alignment && p->key_alignment <= p->key_bytes && p->key_bytes <= SORTLAB_MOST_KEY_BYTES
          : p->key >= SORTLAB_I8 && p->key <= SORTLAB_F64;
  return is_known_key && (uint32_t)p->value <= SORTLAB_VALUE_RECORD &&
         (uint32_t)p->left_key <= SORTLAB_USER && (uint32_t)p->right_key <= SORTLAB_USER;
}

// Whether the fields of a problem that is not empty make sense together.
static inline bool sortlab_problem_is_valid(const sortlab_problem *p) {
  int64_t items = 0;
  if (!sortlab_types_are_known(p) || p->config < 0 || __builtin_mul_overflow(p->rows, p->n, &items))
    return false;
  const sortlab_side left = sortlab_input_side(p, false), right = sortlab_input_side(p, true);
  const bool sides_fit = left.count >= 0 && right.count >= 0 && sortlab_key_widens(left.key, p->key) &&
                         sortlab_key_widens(right.key, p->key);
  const bool values_fit = (p->value != SORTLAB_VALUE_INDEX || p->n <= (int64_t)1 << 32) &&
                          (p->value != SORTLAB_VALUE_RECORD ||
                           (p->record_bytes > 0 && p->record_bytes % SORTLAB_RECORD_ALIGNMENT == 0));
  const bool bits_fit =
      !p->has_bit_range || (p->key <= SORTLAB_I128 && 0 <= p->begin_bit && p->begin_bit <= p->end_bit &&
                            p->end_bit <= 8 * sortlab_key_bytes(p->key));
  const bool is_top_k = p->op == SORTLAB_TOP_K, has_rows = p->op == SORTLAB_SORT || is_top_k;
  const bool shape_fits = sortlab_is_segmented(p)
                              ? has_rows && p->rows == 1 && (p->wide_offsets || p->n <= INT32_MAX) &&
                                    p->segments < INT64_MAX &&
                                    !(is_top_k && __builtin_mul_overflow(p->segments, p->k, &items))
                              : has_rows || p->rows == 1;
  if (is_top_k && (p->has_bit_range || p->comparator != SORTLAB_COMPARE_KEYS))
    return false;
  return sides_fit && values_fit && bits_fit && shape_fits &&
         (p->comparator == SORTLAB_COMPARE_KEYS || (p->key == SORTLAB_U32 && !p->has_bit_range));
}

// The status that a valid problem's buffers deserve, if it needs so much scratch.
static inline sortlab_status sortlab_check_buffers(const sortlab_problem *p, const sortlab_buffers *buffers,
                                                   sortlab_layout layout, size_t scratch_bytes) {
  if (scratch_bytes > 0 &&
      (!buffers->scratch || (uintptr_t)buffers->scratch % SORTLAB_SCRATCH_ALIGNMENT != 0 ||
       buffers->scratch_bytes < scratch_bytes))
    return SORTLAB_BAD_SCRATCH;
  return sortlab_buffers_are_valid(p, buffers, layout, scratch_bytes) ? SORTLAB_OK : SORTLAB_BAD_BUFFERS;
}

#endif
