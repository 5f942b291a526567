// CPU references: what a sort, merge or partition must produce. They share no code with the kernels.
#ifndef REF_H
#define REF_H

#include <stdbool.h>
#include <stdint.h>

typedef enum ref_type { REF_UNSIGNED, REF_SIGNED, REF_F16, REF_BF16, REF_F32, REF_F64 } ref_type;

// How keys compare. By default -0 ties with +0, and all NaNs tie above +inf.
typedef struct ref_order {
  ref_type type;
  int width; // bytes in a key
  bool descending;
  bool nans_by_bits;
  bool nans_always_last; // in descending order too
  bool has_bit_range;    // integers only
  int begin_bit, end_bit;
  const uint32_t *table; // if set, u32 keys stand for its entries
  // If set, it replaces the type: a three-way comparison for ascending order, which is given the context.
  int (*compare)(const void *context, const void *a, const void *b);
  const void *context;
} ref_order;

// Keys, and the values that travel with them.
typedef struct ref_items {
  void *keys, *values;
  int value_width; // 0 for keys alone
  int64_t count;
} ref_items;

double ref_float_value(ref_type type, const void *key);
__int128 ref_integer_value(const ref_order *order, const void *key);
bool ref_is_nan(const ref_order *order, const void *key);
bool ref_has_nan(const ref_order *order, const void *keys, int64_t count);

// Negative if a comes first, positive if b does, 0 on a tie. This function defines the order.
int ref_compare(const ref_order *order, const void *a, const void *b);

// Stable sorts of each run of n items, in place; `spare` is working memory of the same shape.
// The plain sort is the definition. The radix sort is for large inputs of numbers, and is tested against it.
void ref_sort_plain(const ref_order *order, ref_items items, ref_items spare, int64_t n);
void ref_sort_radix(const ref_order *order, ref_items items, ref_items spare, int64_t n);

// Stable merge: on a tie the left item goes first.
void ref_merge(const ref_order *order, ref_items left, ref_items right, ref_items out);

// A column of a table. One of strings has offsets, and uses only the direction of its order.
typedef struct ref_column {
  ref_order order;
  bool nulls_first;
  const uint8_t *data, *validity; // `validity` may be null
  const void *offsets;
  int offset_width; // 0 for numbers
} ref_column;

typedef struct ref_table {
  const ref_column *columns;
  int count;
} ref_table;

bool ref_is_null(const ref_column *column, int64_t row);
// Sets `length`, and returns the first byte.
const uint8_t *ref_string(const ref_column *column, int64_t row, int64_t *length);
// The order of row numbers of this width. The table must outlive it.
ref_order ref_row_order(const ref_table *table, int width);

// Converts keys to a type that holds all their values.
void ref_widen(const ref_order *from, const void *keys, const ref_order *to, void *out, int64_t count);

// Sets flags[i] to whether key i comes before the threshold.
void ref_flag_below(const ref_order *order, ref_items items, const void *threshold, uint8_t *flags);

// Writes the flagged items, then the others, each in input order. Returns how many were flagged.
int64_t ref_partition(int key_width, ref_items items, const uint8_t *flags, ref_items out);

#endif
