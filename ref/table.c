// The order of a table's rows: by the first column in which they differ.
#include "compare.h"

bool ref_is_null(const ref_column *column, int64_t row) {
  return column->validity && !(column->validity[row / 8] & 1 << row % 8);
}

static int64_t offset_of(const ref_column *column, int64_t i) {
  return column->offset_width == 4 ? ((const int32_t *)column->offsets)[i]
                                   : ((const int64_t *)column->offsets)[i];
}

const uint8_t *ref_string(const ref_column *column, int64_t row, int64_t *length) {
  *length = offset_of(column, row + 1) - offset_of(column, row);
  return column->data + offset_of(column, row);
}

static int compare_strings(const ref_column *column, int64_t a, int64_t b) {
  int64_t a_length, b_length;
  const uint8_t *x = ref_string(column, a, &a_length), *y = ref_string(column, b, &b_length);
  const int by_bytes = memcmp(x, y, (size_t)(a_length < b_length ? a_length : b_length));
  return by_bytes ? by_bytes : THREE_WAY(a_length, b_length);
}

static int compare_cells(const ref_column *column, int64_t a, int64_t b) {
  const bool a_is_null = ref_is_null(column, a), b_is_null = ref_is_null(column, b);
  if (a_is_null || b_is_null)
    return column->nulls_first ? b_is_null - a_is_null : a_is_null - b_is_null;
  if (column->offset_width > 0)
    return column->order.descending ? compare_strings(column, b, a) : compare_strings(column, a, b);
  return compare(&column->order, column->data + a * column->order.width,
                 column->data + b * column->order.width);
}

static int compare_rows(const ref_table *table, int64_t a, int64_t b) {
  int sign = 0;
  for (int i = 0; i < table->count && sign == 0; ++i)
    sign = compare_cells(&table->columns[i], a, b);
  return sign;
}

static int compare_narrow(const void *table, const void *a, const void *b) {
  return compare_rows(table, *(const uint32_t *)a, *(const uint32_t *)b);
}

static int compare_wide(const void *table, const void *a, const void *b) {
  return compare_rows(table, *(const int64_t *)a, *(const int64_t *)b);
}

ref_order ref_row_order(const ref_table *table, int width) {
  return (ref_order){.width = width, .compare = width == 4 ? compare_narrow : compare_wide, .context = table};
}
